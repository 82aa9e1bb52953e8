#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/evaluate/evaluate.hpp>
#include <satl/label/problem.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl::detail {

/// The types that one run withholds.
struct Split {
    Indices masked{};
    Indices absent{};
    Indices novel{};
    bool keeps_masked_cells = false; ///< The paper removes those that are not test cells.
};

inline bool contains_type(const Indices& types, Index type) {
    return std::ranges::contains(types, type);
}

inline Indices list_types(const Codes& cell_types, Code type_count) {
    const Codes types = find_shared_types(cell_types, type_count);
    return {types.begin(), types.end()};
}

inline Indices subtract_types(Indices types, const Indices& removed) {
    std::erase_if(types, [&](Index type) { return contains_type(removed, type); });
    return types;
}

/// Masks each combination of `options.mask` among the source types that have test cells.
inline std::vector<Split> choose_masked_types(const Codes& test_types, Code source_count,
                                              const EvaluateOptions& options,
                                              const Context& context) {
    const Indices types = list_types(test_types, source_count);
    if (types.empty() || std::ssize(types) < options.mask + options.absent) {
        throw InputError("only {} can be tested, too few for `mask` {} and `absent` {}; lower "
                         "them, or label more test cells",
                         format_count(types.size(), "source type"), options.mask, options.absent);
    }
    std::vector<Split> splits;
    for (const Indices& masked :
         sample_combinations(types, options.mask, options.max_splits, context.seed)) {
        Random random(context.seed, "split", std::ssize(splits));
        splits.push_back({masked, random.sample(subtract_types(types, masked), options.absent),
                          random.sample(masked, options.novel)});
    }
    return splits;
}

/// Keeps the labels of each combination of `labelled_count` among the shared types that have
/// training cells, and masks the other `target_types`.
inline std::vector<Split> choose_labelled_types(const Indices& shared_types,
                                                const Indices& target_types, Code source_count,
                                                Index labelled_count,
                                                const EvaluateOptions& options,
                                                const Context& context) {
    const Index max_count = std::ssize(shared_types) - options.absent - options.novel;
    if (labelled_count > max_count) {
        throw InputError("`labelled_types` must be in [2, {}], the number of shared types less "
                         "`absent` and `novel`, got {}",
                         max_count, labelled_count);
    }
    std::vector<Split> splits;
    for (const Indices& labelled :
         sample_combinations(shared_types, labelled_count, options.max_splits, context.seed)) {
        Random random(context.seed, "split", std::ssize(splits));
        const Indices unlabelled = subtract_types(shared_types, labelled);
        Split split{.absent = random.sample(unlabelled, options.absent),
                    .keeps_masked_cells = true};
        split.novel = random.sample(subtract_types(unlabelled, split.absent), options.novel);
        split.masked = subtract_types(subtract_types(target_types, labelled), split.absent);
        for (const Index type : split.masked) {
            if (type >= source_count) {
                split.novel.push_back(type);
            }
        }
        splits.push_back(std::move(split));
    }
    return splits;
}

/// The problem without the label of any test cell or masked type. `is_test` has an entry per row.
inline LabelProblem apply_split(const LabelProblem& problem, const std::vector<bool>& is_test,
                                const Split& split) {
    const Codes& types = problem.target_types;
    const Indices source_rows = indices_where(problem.source.rows(), [&](Index row) {
        return !contains_type(split.novel, problem.source_types[row]);
    });
    const Indices target_rows = indices_where(problem.target.rows(), [&](Index row) {
        return !contains_type(split.absent, types[row]) &&
               (is_test[row] || split.keeps_masked_cells ||
                !contains_type(split.masked, types[row]));
    });
    LabelProblem subset = select_rows(problem, source_rows, target_rows);
    for (std::size_t i = 0; i < target_rows.size(); ++i) {
        if (is_test[target_rows[i]] || contains_type(split.masked, subset.target_types[i])) {
            subset.target_types[i] = no_code;
        }
    }
    return subset;
}

} // namespace satl::detail
