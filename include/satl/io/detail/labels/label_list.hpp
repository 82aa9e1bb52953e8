#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/labels/label_table.hpp>
#include <satl/io/text_table.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace satl::detail {

/// Reads a list with one line per cell, where an empty line is an unlabelled cell. It may have a
/// header that is conventional or one of the `column_names`.
[[nodiscard]] inline Labels read_label_list(const TextTable& list, std::string_view origin,
                                            const Names& column_names, const Dataset& data) {
    std::span<const TextRow> rows = list.rows;
    const auto is_unique = [&](std::string_view value) {
        return std::ranges::count_if(list.rows,
                                     [&](const TextRow& row) { return row[0] == value; }) == 1;
    };
    const auto leading_rows = rows.first(std::min(rows.size(), max_title_row_count));
    const auto header = std::ranges::find_if(leading_rows, [&](const TextRow& row) {
        // R names an unnamed vector "x".
        return (is_cell_annotation_header(row[0]) || is_cell_id_header(row[0]) ||
                find_column(column_names, row[0]) || (row.line == 1 && row[0] == "x")) &&
               is_unique(row[0]);
    });
    const bool has_header = header != leading_rows.end();
    const Index first_line = has_header ? header->line + 1 : 1;
    rows = rows.subspan(has_header ? header - leading_rows.begin() + 1 : 0);
    if (rows.empty()) {
        throw InputError("{} has no labels; give a table of cell and label", origin);
    }
    const Index cell_count = data.cell_count();
    // Surplus blank lines are ignored, unless the first row could be an unrecognised header.
    const bool starts_with_label = has_header || !is_unique(rows.front()[0]);
    const bool has_row_per_cell = std::ssize(rows) == cell_count && starts_with_label;
    const Index line_count = list.line_count - first_line + 1;
    const bool has_line_per_cell =
        rows.back().line < first_line + cell_count &&
        (line_count == cell_count || (line_count > cell_count && starts_with_label)) &&
        std::ranges::none_of(rows, [](const TextRow& row) { return row[0].contains('\n'); });
    if (!has_row_per_cell && !has_line_per_cell) {
        throw InputError("{} has {} on {} but {} has {}; give the header 'label' and one line per "
                         "cell, or two columns: cell and label",
                         origin, format_count(rows.size(), "label"),
                         format_count(line_count, "line"), data.info().origin,
                         format_count(cell_count, "cell"));
    }
    Labels labels(cell_count);
    for (Index row = 0; row < std::ssize(rows); ++row) {
        labels[has_row_per_cell ? row : rows[row].line - first_line] = rows[row][0];
    }
    if (labels == data.info().cells) {
        throw InputError("{} names the cells but gives no labels; add a column 'label'", origin);
    }
    return labels;
}

} // namespace satl::detail
