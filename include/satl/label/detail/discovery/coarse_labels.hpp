#pragma once

#include <satl/label/detail/discovery/match_model.hpp>
#include <satl/label/detail/discovery/target_sample.hpp>
#include <satl/numeric/neighbours.hpp>

#include <algorithm>
#include <cmath>

// The evidence of coarse labels: a cell with one counts against every option outside its set.
namespace satl::detail::discovery {

/// Sets the counts to zero in each stratum where their density is far below their usual one, since
/// those labels are probably errors. `counts` has one row per sampled cell, and one column.
inline void remove_sparse_counts(Matrix& counts, const TargetSample& sample) {
    constexpr double min_relative_density = 0.1;
    const Code stratum_count = count_groups(sample.strata);
    const Vector sums = sum_by_group(counts, sample.strata, stratum_count);
    const Vector sizes = sum_by_group(Matrix(sample.weights), sample.strata, stratum_count);
    const Vector densities = sums.array() / sizes.array().max(1);
    const double usual_density = sums.dot(densities) / std::max(1.0, sums.sum());
    for (Index cell = 0; cell < sample.size(); ++cell) {
        const Code stratum = sample.strata[cell];
        if (stratum != no_code && densities(stratum) < min_relative_density * usual_density) {
            counts(cell, 0) = 0;
        }
    }
}

/// Sampled cells × coarse sets. Each label counts at the nearest sampled cell, so that a few labels
/// in a large target are not lost to the sampling.
[[nodiscard]] inline Matrix count_coarse_labels(const LabelProblem& problem,
                                                const TargetSample& sample,
                                                const Context& context) {
    constexpr Index max_cells_per_set = 1000;
    const CoarseTypes& coarse = problem.coarse_types;
    const auto members = group_indices(coarse.set_of_cell, static_cast<Code>(coarse.sets.size()));
    Matrix counts = Matrix::Zero(sample.size(), std::ssize(members));
    for (Index set = 0; set < counts.cols(); ++set) {
        if (members[set].empty() || coarse.sets[set].empty()) {
            continue;
        }
        const Indices rows =
            Random(context.seed, "coarse labels", set).sample(members[set], max_cells_per_set);
        Matrix set_counts = Matrix::Zero(sample.size(), 1);
        const Neighbours nearest = find_nearest_neighbours(
            take_rows(problem.target, rows), sample.features, 1, context.without_callbacks());
        for (Index i = 0; i < nearest.indices.rows(); ++i) {
            ++set_counts(nearest.indices(i, 0), 0);
        }
        remove_sparse_counts(set_counts, sample);
        counts.col(set) = set_counts.col(0);
    }
    return counts;
}

/// Fills in MatchModel::coarse_labels. `counts` are those of count_coarse_labels, and `units` has
/// each sampled cell's unit. The terms add up over leaves, so that they favour no cut by
/// themselves.
inline void add_coarse_label_terms(MatchModel& model, const Codes& units, const CoarseTypes& coarse,
                                   const Matrix& counts) {
    constexpr double label_error_rate = 0.05;
    // Labels of neighbouring cells are not independent.
    constexpr double max_count_per_leaf = 10;
    const ClusterTree& tree = model.tree;
    if (counts.cols() == 0 || tree.leaf_count == 0) {
        return;
    }
    Matrix unit_counts =
        sum_by_group(counts, units, std::max<Index>(tree.leaf_count, count_groups(units)));
    for (auto row : unit_counts.rowwise()) {
        row /= std::max(1.0, row.sum() / max_count_per_leaf);
    }
    const Matrix node_counts = tree.sum_over_leaves(unit_counts);
    model.coarse_labels.setZero(tree.node_count(), model.option_count());
    for (Index node = 0; node < tree.node_count(); ++node) {
        for (Index set = 0; set < counts.cols(); ++set) {
            const double term = node_counts(node, set) * std::log(label_error_rate);
            for (Index option = 0; term < 0 && option < model.option_count(); ++option) {
                if (!std::ranges::contains(coarse.sets[set], model.get_type(node, option))) {
                    model.coarse_labels(node, option) += term;
                }
            }
        }
    }
}

} // namespace satl::detail::discovery
