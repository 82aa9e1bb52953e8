#pragma once

#include <satl/label/detail/discovery/geometry.hpp>
#include <satl/label/detail/discovery/weights.hpp>
#include <satl/numeric/quantile.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace satl::detail::discovery {

/// The terms of the log odds that two groups of a partition are different types. The prior odds are
/// proportional to the smaller group's size.
class SplitTerms {
public:
    SplitTerms(const Partition& partition, const TargetSample& sample, const Geometry& target,
               const Geometry& source)
        : partition_(partition), target_(target),
          members_(group_indices(partition.units, partition.unit_count)),
          means_(scale_rows(partition.sum_by_groups(partition.points),
                            target.sample_sizes.cwiseInverse())),
          novelty_sums_(partition.sum_by_groups(Matrix(partition.novelty))),
          resolution_(measure_resolution(source)),
          absence_bits_(-sample.label_scatter.uniformity *
                        std::log2(1 - sample.label_scatter.fraction)),
          has_user_clusters_(sample.has_user_clusters) {
        const Index cell_count = partition.points.rows();
        for (Code unit = 0; unit < partition.unit_count; ++unit) {
            const Index group = unit < partition.tree.leaf_count
                                    ? unit
                                    : unit + std::ssize(partition.tree.children);
            variance_ += target.sample_sizes(group) * (1 - means_.row(group).squaredNorm());
        }
        variance_ = std::max(1e-6, variance_ / static_cast<double>(std::max<Index>(
                                                   1, cell_count - partition.unit_count)));
        if (!sample.batches.empty()) {
            constexpr Code max_batch_count = 256; // Further batches are pooled.
            Matrix counts = Matrix::Zero(partition.unit_count,
                                         std::min(max_batch_count, count_groups(sample.batches)));
            for (Index cell = 0; cell < cell_count; ++cell) {
                if (sample.batches[cell] != no_code) {
                    ++counts(partition.units[cell], sample.batches[cell] % max_batch_count);
                }
            }
            batch_counts_ = partition.tree.sum_over_leaves(counts);
        }
    }

    /// For the two children of a node.
    [[nodiscard]] TermVector compare_siblings(Index first, Index second) const {
        TermVector terms = compare_groups(first, second);
        terms(Term::split) = 1;
        terms(Term::split_gap_with_genes) =
            target_.log_detected.size() > 0 ? terms(Term::split_gap) : 0;
        terms(Term::log_probability) =
            std::log(std::min(target_.sample_sizes(first), target_.sample_sizes(second)) / 10);
        return terms;
    }

    /// For a node and the group of its nearest seen type.
    [[nodiscard]] TermVector compare_with_seen_type(Index node, Index group) const {
        TermVector terms = compare_groups(node, group);
        const double excess = novelty_sums_(node) - baseline_novelty * target_.sample_sizes(node);
        // Where labels are scattered over all cells of a type, their absence is no batch effect.
        const double size = target_.sample_sizes(node);
        terms(Term::split_label_absence) =
            absence_bits_ * std::min(2.0, excess / size - 0.5) * std::log1p(size);
        terms(Term::split_novelty) = std::copysign(std::log1p(std::abs(excess)), excess);
        terms(Term::log_probability) = std::log(target_.sample_sizes(node) / 10);
        return terms;
    }

private:
    static constexpr double min_distance = 1e-5;

    /// The median distance from a source type to its nearest one: how fine the source's types are.
    static double measure_resolution(const Geometry& source) {
        std::vector<double> nearest;
        for (Index type = 0; type < source.metric_distances.rows(); ++type) {
            RowVector distances = source.metric_distances.row(type);
            distances(type) = 4; // The maximum for unit vectors.
            nearest.push_back(std::max(min_distance, distances.minCoeff()));
        }
        return compute_quantile(nearest, 0.5);
    }

    [[nodiscard]] TermVector compare_groups(Index first, Index second) const {
        TermVector terms = TermVector::Zero();
        terms(Term::split_gap) = std::log(measure_gap(first, second) / 4);
        terms(Term::split_distance) =
            std::log(std::max(min_distance, target_.metric_distances(first, second)) / resolution_);
        terms(Term::split_batches) = measure_batch_segregation(first, second);
        terms(Term::split_clusters) = has_user_clusters_ ? 1 : 0;
        return terms;
    }

    /// The distance between two groups, in standard deviations along the line between them.
    [[nodiscard]] double measure_gap(Index first, Index second) const {
        constexpr double prior_variance_fraction = 0.08; // Steadies the deviation of a few cells.
        const RowVector difference = means_.row(first) - means_.row(second);
        const RowVector axis = difference.normalized();
        double squared_distance = difference.squaredNorm();
        double deviations = 0;
        for (const Index group : {first, second}) {
            const double centre = means_.row(group).dot(axis);
            double squares = prior_variance_fraction * variance_;
            for (const Index cell : concatenate_groups(members_, partition_.list_units(group))) {
                squares += std::pow(partition_.points.row(cell).dot(axis) - centre, 2);
            }
            deviations += std::sqrt(squares / (target_.sample_sizes(group) + 1));
            squared_distance -= variance_ / target_.sample_sizes(group);
        }
        return 2 * std::sqrt(std::max(squared_distance, 0.05 * difference.squaredNorm()) + 1e-12) /
               deviations;
    }

    /// From 0, if both groups have the same mix of batches, to 1, if they share none.
    [[nodiscard]] double measure_batch_segregation(Index first, Index second) const {
        if (batch_counts_.size() == 0) {
            return 0;
        }
        // The pooled mix counts as a few cells of each group, so that chance segregates none.
        constexpr double prior_cell_count = 3;
        RowVector prior = batch_counts_.row(first) + batch_counts_.row(second);
        prior *= prior_cell_count / std::max(1.0, prior.sum());
        const RowVector a = batch_counts_.row(first) + prior;
        const RowVector b = batch_counts_.row(second) + prior;
        return 1 - a.cwiseProduct(b).cwiseSqrt().sum() / std::sqrt(a.sum() * b.sum() + 1e-12);
    }

    const Partition& partition_;
    const Geometry& target_;
    std::vector<Indices> members_; ///< Per unit.
    Matrix means_;                 ///< Per group, of the points.
    Vector novelty_sums_;
    Matrix batch_counts_;
    double resolution_;
    double variance_ = 0; ///< Within units, summed over the axes.
    double absence_bits_; ///< The evidence in one cell's lack of a label.
    bool has_user_clusters_;
};

} // namespace satl::detail::discovery
