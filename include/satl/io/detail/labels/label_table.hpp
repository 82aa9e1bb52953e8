#pragma once

#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/text_table.hpp>

#include <algorithm>
#include <cstddef>
#include <format>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// The number of leading rows that are searched for a header.
inline constexpr std::size_t max_title_row_count = 20;

/// A text table with an optional header.
class LabelTable {
public:
    /// The header is the first row with a conventional column name or one of the `column_names`.
    LabelTable(TextTable table, std::string origin, const Names& column_names)
        : table_(std::move(table)), origin_(std::move(origin)) {
        const auto is_column_name = [&](const std::string& field) {
            return is_listed_column_name(
                       " cellid cellname barcode cellbarcode label celltype cluster ", field) ||
                   find_column(column_names, field);
        };
        const auto leading_rows = rows().first(std::min(rows().size(), max_title_row_count));
        const auto header_row = std::ranges::find_if(leading_rows, [&](const TextRow& row) {
            return std::ranges::any_of(row.fields, [&](const std::string& field) {
                return is_column_name(field) && !is_repeated_value(row, &field - row.fields.data());
            });
        });
        if (header_row != leading_rows.end()) {
            set_header_row(header_row - leading_rows.begin());
        }
    }

    [[nodiscard]] const std::string& origin() const { return origin_; }
    [[nodiscard]] Index width() const { return table_.width; }
    [[nodiscard]] std::span<const TextRow> rows() const { return table_.rows; }
    [[nodiscard]] const Names& header() const { return header_.fields; }
    [[nodiscard]] std::string_view get_column_name(Index column) const { return header_[column]; }

    /// Whether another row has this field too, so that it is a value and not a column name.
    [[nodiscard]] bool is_repeated_value(const TextRow& row, Index column) const {
        return !row[column].empty() && std::ranges::any_of(rows(), [&](const TextRow& other) {
            return other[column] == row[column] && other.fields != row.fields;
        });
    }

    /// Also drops the rows above it.
    void set_header_row(Index row) {
        header_ = std::move(table_.rows[row]);
        // The Single Cell Portal declares the column types in a second header row.
        const bool has_type_row = row + 1 < std::ssize(rows()) &&
                                  make_column_key(header_[0]) == "name" &&
                                  make_column_key(rows()[row + 1][0]) == "type";
        table_.rows.erase(table_.rows.begin(), table_.rows.begin() + row + (has_type_row ? 2 : 1));
        // R's write.table omits the header of the row names.
        const auto has_last_field = [](const TextRow& other) {
            return !other.fields.back().empty();
        };
        if (std::ssize(header()) + 1 == width() && std::ranges::any_of(rows(), has_last_field)) {
            header_.fields.insert(header_.fields.begin(), "");
        }
    }

    /// The column of the first of the `names` that the header has.
    [[nodiscard]] std::optional<Index> find_named_column(const Names& names) const {
        for (const std::string& name : names) {
            if (const auto column = find_column(header(), name)) {
                if (std::ranges::count(header(), header()[*column]) > 1) {
                    throw_error(" has two columns named '{}'; remove or rename one", name);
                }
                return column;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_empty_column(Index column) const {
        return std::ranges::all_of(rows(), [&](const TextRow& row) { return row[column].empty(); });
    }

    /// Detects an unquoted separator, which shifts the fields of its row.
    void require_field_count(const TextRow& row) const {
        const Index expected = header().empty() ? width() : std::ssize(header());
        const Index count = std::ssize(row.fields);
        if (count > expected ? !std::all_of(row.fields.begin() + expected, row.fields.end(),
                                            std::mem_fn(&std::string::empty))
                             : count < std::min(expected, width()) - 1) {
            throw_error(", line {} has {} where the table has {}; put quotes around a label that "
                        "contains '{}'",
                        row.line, format_count(count, "field"), expected, table_.separator);
        }
    }

    /// The message starts with the table's path.
    template <class... Arguments>
    [[noreturn]] void throw_error(std::format_string<const Arguments&...> format,
                                  const Arguments&... arguments) const {
        throw InputError(origin_ +
                         format_message(format.get(), std::make_format_args(arguments...)));
    }

private:
    TextTable table_;
    std::string origin_;
    TextRow header_;
};

} // namespace satl::detail
