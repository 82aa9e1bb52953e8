#include <satl/align/choose_alpha.hpp>

namespace satl {
namespace detail {

/// The split of the target's rows for one fit of the cross-validation.
struct HoldoutSplit {
    Codes training_types{};
    Indices test_cells{};
};

/// Adds to `scores`, per alpha, the summed recall that the test cells of `split` contribute.
inline void score_split(const TrainingSet& source, const TrainingSet& target,
                        const HoldoutSplit& split, Aligner aligner, TrainingSet& training,
                        Vector& scores) {
    training.relabel(split.training_types);
    if (split.test_cells.empty() ||
        find_shared_types(source.moments(), training.moments()).empty()) {
        return;
    }
    for (Index i = 0; i < scores.size(); ++i) {
        aligner.alpha = alpha_grid.at(i);
        AlignmentFit fit = align(source, training, aligner);
        Matrix test_points(fit.target_points.rows(), std::ssize(split.test_cells));
        for (Index axis = 0; axis < test_points.rows(); ++axis) {
            for (Index k = 0; k < test_points.cols(); ++k) {
                test_points(axis, k) = fit.target_points(axis, split.test_cells[k]);
            }
        }
        fit.target_points = std::move(test_points);
        const Codes predicted = fit.find_nearest_centres({0, fit.target_points.cols()}).types;
        for (std::size_t k = 0; k < predicted.size(); ++k) {
            const Code type = target.types()[split.test_cells[k]];
            scores(i) += predicted[k] == type ? 1 / target.moments().counts(type) : 0;
        }
    }
}

/// Without `fold_of_cell`, the fit has all cells of the other types, and all held-out cells are
/// tested.
inline HoldoutSplit make_holdout_split(const Codes& types, const std::vector<bool>& is_held_out,
                                       const Indices& fold_of_cell, Index fold) {
    HoldoutSplit split{types};
    for (Index cell = 0; cell < std::ssize(types); ++cell) {
        const bool has_held_out_type = types[cell] != no_code && is_held_out[types[cell]];
        const bool is_in_fold =
            fold_of_cell.empty() ? has_held_out_type : fold_of_cell[cell] == fold;
        if (has_held_out_type || is_in_fold) {
            split.training_types[cell] = no_code;
        }
        if (has_held_out_type && is_in_fold) {
            split.test_cells.push_back(cell);
        }
    }
    return split;
}

inline Indices assign_stratified_folds(const Codes& types, Index fold_count, std::uint64_t seed) {
    const Indices order =
        argsort_by(Random(seed, "folds").shuffle(make_index_range(std::ssize(types))),
                   [&](Index cell) { return types[cell]; });
    Indices fold_of_cell(types.size());
    for (Index i = 0; i < std::ssize(order); ++i) {
        fold_of_cell[order[i]] = i % fold_count;
    }
    return fold_of_cell;
}

} // namespace detail

SATL_INLINE Vector compute_alpha_scores(const TrainingSet& source, const TrainingSet& target,
                                        const Aligner& aligner, const Context& context) {
    const Indices shared_types = find_shared_types(source.moments(), target.moments());
    const Index shared_count = std::ssize(shared_types);
    const bool uses_folds = shared_count <= max_single_holdout_types;
    const Index group_count = uses_folds ? shared_count : 10;
    const Index fold_count = uses_folds ? 5 : 1;
    const Indices fold_of_cell =
        uses_folds ? detail::assign_stratified_folds(target.types(), fold_count, context.seed)
                   : Indices{};

    const auto score_group = [&](Index group) {
        std::vector<bool> is_held_out(target.moments().classes());
        for (Index i = group; i < shared_count; i += group_count) {
            is_held_out[shared_types[i]] = true;
        }
        TrainingSet training = target;
        Vector recall_sums = Vector::Zero(alpha_grid.size());
        for (Index fold = 0; fold < fold_count; ++fold) {
            detail::score_split(
                source, target,
                detail::make_holdout_split(target.types(), is_held_out, fold_of_cell, fold),
                aligner, training, recall_sums);
        }
        return recall_sums;
    };
    Vector scores = Vector::Zero(alpha_grid.size());
    parallel_fold(context, "choosing alpha", group_count, score_group,
                  [&](const Vector& part) { scores += part / static_cast<double>(shared_count); });
    return scores;
}

SATL_INLINE double choose_alpha(const TrainingSet& source, const TrainingSet& target,
                                const Aligner& aligner, const Context& context) {
    const Vector scores = compute_alpha_scores(source, target, aligner, context);
    const double* const best = std::max_element(scores.data(), scores.data() + scores.size());
    return alpha_grid.at(best - scores.data());
}

} // namespace satl
