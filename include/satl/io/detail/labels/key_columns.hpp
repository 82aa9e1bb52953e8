#pragma once

#include <satl/core/labels.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/labels/cell_matcher.hpp>
#include <satl/io/detail/labels/label_table.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <unordered_set>

namespace satl::detail {

/// Finds a cluster by name: exactly, else by label key, so that "2.0" is cluster "2".
class ClusterMatcher {
public:
    explicit ClusterMatcher(const Labels& clusters)
        : clusters_(
              encode_categories(clusters, [](std::string_view name) { return name.empty(); })) {
        for (Code code = 0; code < clusters_.count(); ++code) {
            const auto [entry, is_new] = by_key_.emplace(make_label_key(names()[code]), code);
            entry->second = is_new ? code : no_code;
        }
    }

    [[nodiscard]] const Names& names() const { return clusters_.names; }
    [[nodiscard]] const Codes& codes() const { return clusters_.codes; }

    [[nodiscard]] Code find_cluster(std::string_view name) const {
        if (name.empty() || names().empty()) {
            return no_code;
        }
        if (const auto exact = std::ranges::lower_bound(names(), name);
            exact != names().end() && *exact == name) {
            return static_cast<Code>(exact - names().begin());
        }
        const auto match = by_key_.find(make_label_key(normalize_unicode(name).value_or("")));
        return match == by_key_.end() ? no_code : match->second;
    }

private:
    Categories clusters_;
    std::map<std::string, Code> by_key_;
};

struct KeyColumn {
    Index index = 0;
    Index match_count = 0; ///< Distinct keys among the sampled rows.
};

inline constexpr Index max_sampled_row_count = 1000;

using KeyPredicate = std::function<bool(std::string_view)>;

/// Counts the distinct values that satisfy `is_key`, in evenly spaced rows.
[[nodiscard]] inline Index count_keys(const LabelTable& table, Index column,
                                      const KeyPredicate& is_key) {
    const Index row_count = std::ssize(table.rows());
    const Index sample_size = std::min(row_count, max_sampled_row_count);
    std::unordered_set<std::string_view> keys;
    for (Index sample_index = 0; sample_index < sample_size; ++sample_index) {
        if (const auto value = table.rows()[sample_index * row_count / sample_size][column];
            is_key(value)) {
            keys.insert(value);
        }
    }
    return std::ssize(keys);
}

/// Whether the first values of some column are mostly distinct, as those of cell names are.
[[nodiscard]] inline bool has_distinct_column(const TextTable& table) {
    for (Index column = 0; column < table.width; ++column) {
        Names values;
        for (const TextRow& row : table.rows | std::views::take(max_sampled_row_count)) {
            values.emplace_back(row[column]);
        }
        if (are_mostly_distinct(values)) {
            return true;
        }
    }
    return false;
}

/// The column with the most keys. A header that satisfies `is_key_header` doubles its score.
[[nodiscard]] inline KeyColumn find_key_column(const LabelTable& table,
                                               std::optional<Index> value_column,
                                               const KeyPredicate& is_key,
                                               const KeyPredicate& is_key_header) {
    KeyColumn best;
    Index best_score = 0;
    for (Index column = 0; column < table.width(); ++column) {
        const Index count = column == value_column ? 0 : count_keys(table, column, is_key);
        const Index score = is_key_header(table.get_column_name(column)) ? 2 * count : count;
        if (score > best_score) {
            best = {column, count};
            best_score = score;
        }
    }
    return best;
}

/// For a table in which no field equals a cell name: the column with a cell id header, else the
/// first of mostly distinct text, else the first.
[[nodiscard]] inline Index infer_cell_column(const LabelTable& table,
                                             std::optional<Index> value_column) {
    for (Index column = 0; column < table.width(); ++column) {
        if (is_cell_id_header(table.get_column_name(column))) {
            return column;
        }
    }
    const auto has_letter = [](std::string_view value) {
        return std::ranges::any_of(value, is_name_letter);
    };
    for (Index column = 0; column < table.width(); ++column) {
        if (column != value_column.value_or(table.width() - 1) &&
            2 * count_keys(table, column, has_letter) >
                std::min(std::ssize(table.rows()), max_sampled_row_count)) {
            return column;
        }
    }
    return value_column == 0 ? 1 : 0;
}

} // namespace satl::detail
