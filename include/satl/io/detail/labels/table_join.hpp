#pragma once

#include <satl/core/context.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/parallel.hpp>
#include <satl/io/cell_file.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/labels/cell_matcher.hpp>
#include <satl/io/detail/labels/key_columns.hpp>
#include <satl/io/detail/labels/label_table.hpp>

#include <algorithm>
#include <format>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace satl::detail {

/// Attaches the rows of a table to cells. A row names a cell or a cluster, and a cell's own row
/// takes precedence over that of its cluster.
class TableJoin {
public:
    /// Finds the key columns, and the header if `table` has an unconventional one.
    TableJoin(LabelTable& table, std::optional<Index> value_column, const CellFile& file,
              const Labels& clusters)
        : table_(table), data_(file.data), cells_(file), clusters_(clusters),
          clusters_have_cell_names_(std::ranges::any_of(
              clusters_.names(), [&](const auto& name) { return cells_.has_exact_name(name); })) {
        select_key_columns(value_column);
        if (table.header().empty() && table.rows().size() > 1 && is_first_row_header()) {
            table.set_header_row(0);
        }
        if (cell_column_) {
            is_positional_ = has_rows_in_cell_order(*cell_column_);
        }
    }

    [[nodiscard]] bool has_matches() const { return is_positional_ || has_matches_; }

    [[nodiscard]] bool is_key_column(Index column) const {
        return column == cell_column_ || column == cluster_column_;
    }

    /// One value per cell, empty for a cell without a row.
    [[nodiscard]] Labels read_values(Index value_column, const Context& context) {
        std::vector<const TextRow*> cell_rows(data_.cell_count());
        std::vector<const TextRow*> cluster_rows(clusters_.names().size());
        std::vector<const TextRow*> unmatched_rows;
        const std::vector<std::optional<Index>> known_cells = find_unambiguous_cells(context);
        for (const auto& [row, known_cell] : std::views::zip(table_.rows(), known_cells)) {
            if (const auto cell = known_cell ? known_cell : find_cell(row)) {
                assign_row(cell_rows[*cell], row, value_column);
            } else if (const Code cluster = find_cluster(row); cluster != no_code) {
                assign_row(cluster_rows[cluster], row, value_column);
            } else {
                unmatched_rows.push_back(&row);
            }
        }
        Index covered_count = 0;
        Labels values;
        values.reserve(cell_rows.size());
        for (std::size_t cell = 0; cell < cell_rows.size(); ++cell) {
            const Code cluster = cluster_rows.empty() ? no_code : clusters_.codes()[cell];
            const TextRow* const row = cell_rows[cell] != nullptr || cluster == no_code
                                           ? cell_rows[cell]
                                           : cluster_rows[cluster];
            values.emplace_back(row != nullptr ? (*row)[value_column] : std::string_view{});
            covered_count += static_cast<Index>(row != nullptr);
        }
        report_matches(unmatched_rows, covered_count, context);
        return values;
    }

private:
    [[nodiscard]] Names get_keys(Index column) const {
        Names keys;
        keys.reserve(table_.rows().size());
        for (const TextRow& row : table_.rows()) {
            keys.emplace_back(row[column]);
        }
        return keys;
    }

    [[nodiscard]] std::string_view get_cell_key(const TextRow& row) const {
        return cell_column_ ? row[*cell_column_] : std::string_view{};
    }

    [[nodiscard]] std::string_view get_key(const TextRow& row) const {
        return get_cell_key(row).empty() && cluster_column_ ? row[*cluster_column_]
                                                            : get_cell_key(row);
    }

    void select_key_columns(std::optional<Index> value_column) {
        const KeyColumn cluster = find_key_column(
            table_, value_column,
            [&](std::string_view name) { return clusters_.find_cluster(name) != no_code; },
            is_cluster_header);
        const KeyColumn exact = find_key_column(
            table_, value_column,
            [&](std::string_view name) { return cells_.has_exact_name(name); }, is_cell_id_header);
        const Index column =
            exact.match_count > 0 ? exact.index : infer_cell_column(table_, value_column);
        const Index row_count = std::ssize(table_.rows());
        const auto count_cell_rows = [&] {
            return std::ranges::count_if(table_.rows(), [&](const TextRow& row) {
                return !cells_.find_cells(row[column]).empty();
            });
        };
        // If most of the sampled rows match, a count of all rows would decide the same.
        const bool is_sample_conclusive =
            2 * exact.match_count > std::min(row_count, max_sampled_row_count) &&
            exact.match_count > cluster.match_count;
        Index cell_row_count = is_sample_conclusive ? exact.match_count : count_cell_rows();
        if (!is_sample_conclusive &&
            (!exceeds_chance(cell_row_count, std::min(row_count, data_.cell_count())) ||
             cell_row_count <= cluster.match_count)) {
            cells_.match_affixes(get_keys(column));
            cell_row_count = count_cell_rows();
        }
        has_matches_ = cell_row_count > 0 || cluster.match_count > 0;
        cell_column_ = column;
        // Beside cell keys, a separate column of cluster keys needs a header.
        for (Index other = table_.width() - 1; other >= 0 && table_.width() > 2; --other) {
            if (!clusters_.names().empty() && is_cluster_header(table_.get_column_name(other))) {
                cluster_column_ = other;
            }
        }
        // Cells and clusters may both be numbered. `cells` after the cluster column is a count.
        const std::string_view header = table_.get_column_name(column);
        const bool has_cell_header =
            is_cell_id_header(header) &&
            (column <= cluster.index || make_column_key(header) != "cells");
        const bool keys_are_clusters =
            cell_row_count == 0 ||
            (clusters_have_cell_names_ &&
             (cluster.match_count >= cell_row_count || is_cluster_header(header)));
        if (cluster.match_count > 0 && keys_are_clusters && !has_cell_header &&
            row_count <= 2 * cluster.match_count + 1) {
            cell_column_.reset();
            cluster_column_ = cluster.index;
        }
    }

    /// Otherwise an unmatched first row is data for a cell that was filtered out.
    [[nodiscard]] bool is_first_row_header() {
        const TextRow& first = table_.rows().front();
        const std::string_view key = get_key(first);
        if (key.empty()) {
            return true;
        }
        return std::ranges::any_of(key, is_name_letter) && find_cluster(first) == no_code &&
               cells_.find_cells(key).empty() &&
               !table_.is_repeated_value(first, is_key_column(0) ? 1 : 0);
    }

    /// True if the keys repeat the cell names, or are the row numbers of a table of all cells.
    [[nodiscard]] bool has_rows_in_cell_order(Index column) const {
        if (std::ssize(table_.rows()) != data_.cell_count()) {
            return false;
        }
        const auto has_name = [column](const TextRow& row, const std::string& name) {
            return row[column] == name || make_cell_key(row[column]) == make_cell_key(name);
        };
        if (std::ranges::equal(table_.rows(), data_.info().cells, has_name)) {
            return true;
        }
        const auto keys = table_.rows() | std::views::transform(
                                              [column](const TextRow& row) { return row[column]; });
        return are_row_numbers(keys) && !std::ranges::all_of(keys, [&](std::string_view key) {
                   return cells_.has_exact_name(key);
               });
    }

    /// Per row, the cell that its position or its exact name identifies.
    [[nodiscard]] std::vector<std::optional<Index>>
    find_unambiguous_cells(const Context& context) const {
        std::vector<std::optional<Index>> cells(table_.rows().size());
        parallel_for(
            context.without_callbacks(), "", Blocks{std::ssize(cells), 4096}, [&](RowRange range) {
                for (Index row = range.first; row < range.end(); ++row) {
                    cells[row] = is_positional_
                                     ? row
                                     : cells_.find_unique_cell(get_cell_key(table_.rows()[row]));
                }
            });
        return cells;
    }

    [[nodiscard]] std::optional<Index> find_cell(const TextRow& row) {
        const Indices cells = cells_.find_cells(get_cell_key(row));
        if (cells.empty()) {
            return std::nullopt;
        }
        return cells.size() == 1 ? cells.front() : resolve_duplicate_name(row, cells);
    }

    [[nodiscard]] Code find_cluster(const TextRow& row) const {
        const bool may_be_filtered_cell = clusters_have_cell_names_ && !get_cell_key(row).empty();
        return may_be_filtered_cell ? no_code : clusters_.find_cluster(get_key(row));
    }

    [[nodiscard]] Index resolve_duplicate_name(const TextRow& row, const Indices& cells) const {
        Indices selected = cells;
        if (const auto column = find_column(table_.header(), "sample")) {
            std::erase_if(selected,
                          [&](Index cell) { return cells_.get_sample(cell) != row[*column]; });
        }
        if (selected.size() == 1) {
            return selected.front();
        }
        const std::string_view sample = cells_.get_sample(cells.front());
        table_.throw_error(
            ", line {}: the name '{}' matches {} cells{}, or give one row per cell in the order of "
            "the cells",
            row.line, get_key(row), cells.size(),
            sample == cells_.get_sample(cells.back())
                ? "; make the names unique"
                : std::format(
                      " in more than one file; add a column 'sample' with values such as {}",
                      sample));
    }

    void assign_row(const TextRow*& assigned, const TextRow& row, Index value_column) const {
        table_.require_field_count(row);
        if (assigned == nullptr || is_unlabelled((*assigned)[value_column])) {
            assigned = &row;
            return;
        }
        const std::string_view first = (*assigned)[value_column];
        const std::string_view second = row[value_column];
        if (make_label_key(first) != make_label_key(second) && !is_unlabelled(second)) {
            table_.throw_error(
                ": '{}' is '{}' on line {} and '{}' on line {}; keep one of the rows", get_key(row),
                first, assigned->line, second, row.line);
        }
    }

    void report_matches(const std::vector<const TextRow*>& unmatched_rows, Index covered_count,
                        const Context& context) const {
        const Index row_count = std::ssize(table_.rows());
        const Index match_count = row_count - std::ssize(unmatched_rows);
        const std::string& origin = data_.info().origin;
        const std::string summary =
            std::format("{} of {} match, and cover {} of the {} of {}", match_count,
                        format_count(row_count, "row"), covered_count,
                        format_count(data_.cell_count(), "cell"), origin);
        if (unmatched_rows.empty()) {
            context.note("{}: {}.", table_.origin(), summary);
            return;
        }
        const TextRow& example = *unmatched_rows.front();
        const Names& known_names = cell_column_ ? data_.info().cells : clusters_.names();
        const std::string_view noun = cell_column_ ? "cell" : "cluster";
        // Consecutively numbered cells were not filtered, so an unknown number is an offset.
        const bool has_offset = cell_column_ && are_row_numbers(known_names) &&
                                std::ranges::any_of(unmatched_rows, [&](const TextRow* row) {
                                    return !get_key(*row).empty() &&
                                           std::ranges::none_of(get_key(*row), is_name_letter);
                                });
        if (has_offset || !exceeds_chance(match_count, std::min(row_count, data_.cell_count()))) {
            table_.throw_error(", line {}: {} has no unique {} '{}'; its {}s are {}. {} of {} "
                               "match; give the table that belongs to this file",
                               example.line, origin, noun, get_key(example), noun,
                               format_list(known_names, 3), match_count,
                               format_count(row_count, "row"));
        }
        context.note("{}: {}. Skipped {} without a unique {}, such as '{}' on line {}.",
                     table_.origin(), summary, format_count(unmatched_rows.size(), "row"), noun,
                     get_key(example), example.line);
    }

    const LabelTable& table_;
    const Dataset& data_;
    CellMatcher cells_;
    ClusterMatcher clusters_;
    bool clusters_have_cell_names_;
    std::optional<Index> cell_column_;
    std::optional<Index> cluster_column_;
    bool has_matches_ = false;
    bool is_positional_ = false;
};

} // namespace satl::detail
