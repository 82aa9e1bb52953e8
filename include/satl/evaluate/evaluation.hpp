#pragma once

#include <satl/core/table.hpp>
#include <satl/core/types.hpp>
#include <satl/metrics/scores.hpp>

#include <string>
#include <vector>

namespace satl {

struct SplitScores {
    Names masked{};
    Names absent{}; ///< Removed from the target.
    Names novel{};  ///< Masked, and removed from the source: the correct prediction is "unknown".
    Scores scores{};
};

/// A type's mean recall over the splits in which it was seen, and masked; H is that of the two.
struct TypeScores {
    std::string type{};
    Index test_cells = 0;
    Scores scores{};
};

struct Evaluation {
    Scores mean{}; ///< Over the splits; H is computed per split.
    std::vector<SplitScores> splits{};
    std::vector<TypeScores> types{};
    /// Rows are the true types in the order of `types`. Columns are `answers`. Cells are summed
    /// over the splits in which their type was seen, or masked.
    Matrix seen_confusion{};
    Matrix masked_confusion{};
    Names answers{}; ///< Every type, then "unknown".
};

namespace detail {

template <std::copyable Row> void add_score_columns(Table& table, const std::vector<Row>& rows) {
    table.add("S", rows, [](const Row& row) { return row.scores.seen; });
    table.add("U", rows, [](const Row& row) { return row.scores.unseen; });
    table.add("H", rows, [](const Row& row) { return row.scores.h; });
}

} // namespace detail

/// splits.csv.
[[nodiscard]] inline Table make_split_table(const Evaluation& evaluation) {
    Table table;
    for (const auto& [name, member] : {std::pair{"masked", &SplitScores::masked},
                                       {"absent", &SplitScores::absent},
                                       {"novel", &SplitScores::novel}}) {
        table.add(name, evaluation.splits, [types = member](const SplitScores& split) {
            return format_list(split.*types, (split.*types).size());
        });
    }
    detail::add_score_columns(table, evaluation.splits);
    return table;
}

/// type_scores.csv.
[[nodiscard]] inline Table make_type_score_table(const Evaluation& evaluation) {
    Table table;
    table.add("type", evaluation.types, [](const TypeScores& row) { return row.type; });
    table.add("test_cells", evaluation.types, [](const TypeScores& row) { return row.test_cells; });
    detail::add_score_columns(table, evaluation.types);
    return table;
}

} // namespace satl
