#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/eigensolver.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sphere.hpp>
#include <satl/orthologs/detail/expression_sample.hpp>
#include <satl/orthologs/detail/weighted_pairs.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace satl::detail {

/// Source types and target clusters as profiles over the most variable pairs of homologs.
class ProfileComparison {
public:
    static constexpr Index max_pairs = 2000;
    /// An axis with the share v of the variance between source types is scaled by
    /// 1 / sqrt(1 + whitening_strength × v), so that lineages do not mask the types within them.
    static constexpr double whitening_strength = 5;
    /// A pair's weight within its gene family is multiplied by exp(agreement_gain × concordance).
    static constexpr double agreement_gain = 3;

    ProfileComparison(const WeightedPairs& all_pairs, const GroupExpressionSummary& source,
                      const GroupExpressionSummary& target)
        : pairs_(select_variable_pairs(all_pairs, source, target)),
          source_scaling_(make_scaling(source, pairs_.source_genes)),
          target_scaling_(make_scaling(target, pairs_.target_genes)),
          cluster_weights_(target.group_weights) {
        const Matrix types = scale_profiles(source, source_scaling_, pairs_.source_genes);
        fit_whitening(types, source.group_weights);
        types_ = whiten_profiles(types);
        clusters_ = project_target_groups(target);
        fit_agreement_weights(source.group_weights);
    }

    [[nodiscard]] const WeightedPairs& pairs() const { return pairs_; }
    [[nodiscard]] const Matrix& type_profiles() const { return types_; }
    [[nodiscard]] const Matrix& cluster_profiles() const { return clusters_; }
    /// Types × pairs; they multiply the terms of that type's cosines.
    [[nodiscard]] const Matrix& agreement_weights() const { return agreement_weights_; }

    /// Affine in the groups' means, with the centre and scales of the clusters.
    [[nodiscard]] Matrix project_target_groups(const GroupExpressionSummary& groups) const {
        return whiten_profiles(scale_profiles(groups, target_scaling_, pairs_.target_genes));
    }

    /// Target profiles × types.
    [[nodiscard]] Matrix compute_cosines(const Matrix& profiles) const {
        const Matrix weighted_types = types_.cwiseProduct(agreement_weights_);
        const Vector type_norms = weighted_types.cwiseProduct(types_).rowwise().sum();
        const Matrix squared_norms =
            multiply_by_transpose(profiles.cwiseAbs2(), agreement_weights_) *
            type_norms.asDiagonal();
        return multiply_by_transpose(profiles, weighted_types)
            .cwiseQuotient(squared_norms.cwiseMax(epsilon).cwiseSqrt());
    }

    /// Per cluster, the factor by which sampling noise reduces its cosines; at least 0.5.
    [[nodiscard]] Vector compute_attenuations(const GroupExpressionSummary& target) const {
        const double cell_noise = pairs_.weights.dot(target.cell_variance(pairs_.target_genes));
        const Vector noise = cell_noise / (target.cell_counts.array() - 1).max(1);
        const Vector squared_norms = clusters_.rowwise().squaredNorm();
        return (1 - noise.array() / (squared_norms.array() + epsilon)).max(0.25).sqrt();
    }

    /// The clusters' mean best cosine, in standard deviations of its distribution under random
    /// permutations of the pairs. The agreement weights are not used.
    [[nodiscard]] double compute_match_z_score(std::uint64_t seed) const {
        constexpr Index permutation_count = 30;
        const Matrix clusters = normalize_rows(clusters_);
        const Matrix types = normalize_rows(types_);
        const auto compute_statistic = [&](const Matrix& profiles) {
            return cluster_weights_.dot(
                multiply_by_transpose(clusters, profiles).rowwise().maxCoeff());
        };
        Vector null_values(permutation_count);
        for (Index draw = 0; draw < permutation_count; ++draw) {
            const Indices order =
                Random(seed, "permuted homologs", draw).shuffle(make_index_range(types.cols()));
            null_values(draw) = compute_statistic(types(Eigen::indexing::all, order));
        }
        const double variance = (null_values.array() - null_values.mean()).square().mean();
        return (compute_statistic(types) - null_values.mean()) / std::sqrt(variance + epsilon);
    }

private:
    static constexpr double epsilon = 1e-18;

    /// One species' map from gene means to profiles; each member has an entry per pair.
    struct Scaling {
        RowVector centre;
        RowVector scale;
        RowVector depth_axis; ///< The unit direction in which sequencing depth moves a profile.
    };

    static WeightedPairs select_variable_pairs(const WeightedPairs& pairs,
                                               const GroupExpressionSummary& source,
                                               const GroupExpressionSummary& target) {
        std::vector<std::pair<double, Index>> ranking;
        ranking.reserve(pairs.size());
        for (Index pair = 0; pair < pairs.size(); ++pair) {
            ranking.emplace_back(-pairs.weights(pair) * (source.variance(pairs.source_genes[pair]) +
                                                         target.variance(pairs.target_genes[pair])),
                                 pair);
        }
        Indices selected(std::min(pairs.size(), max_pairs));
        std::ranges::nth_element(ranking, ranking.begin() + std::ssize(selected));
        for (std::size_t i = 0; i < selected.size(); ++i) {
            selected[i] = ranking[i].second;
        }
        std::ranges::sort(selected);
        return pairs.select_pairs(selected);
    }

    [[nodiscard]] Scaling make_scaling(const GroupExpressionSummary& groups,
                                       const Indices& genes) const {
        const RowVector centre = groups.centre(genes);
        const RowVector scale = groups.scale(genes).cwiseProduct(pairs_.weights.cwiseSqrt());
        return {centre, scale, centre.cwiseProduct(scale).normalized()};
    }

    /// A group without sampled cells gets a zero row.
    static Matrix scale_profiles(const GroupExpressionSummary& groups, const Scaling& scaling,
                                 const Indices& genes) {
        Matrix profiles = Matrix::Zero(groups.means.rows(), std::ssize(genes));
        for (Index group = 0; group < profiles.rows(); ++group) {
            if (groups.cell_counts(group) > 0) {
                const RowVector means = groups.means.row(group)(genes);
                const RowVector profile = (means - scaling.centre).cwiseProduct(scaling.scale);
                profiles.row(group) =
                    profile - profile.dot(scaling.depth_axis) * scaling.depth_axis;
            }
        }
        return profiles;
    }

    void fit_whitening(const Matrix& types, const RowVector& type_weights) {
        const Matrix weighted = type_weights.cwiseSqrt().asDiagonal() * types;
        const Eigenpairs eigenpairs = select_positive_eigenpairs(
            compute_top_eigenpairs(multiply_by_transpose(weighted, weighted), weighted.rows()));
        whitening_axes_ =
            normalize_rows(multiply_transpose_by(Matrix(eigenpairs.vectors), weighted));
        const Vector shares = eigenpairs.values / std::max(eigenpairs.values.sum(), epsilon);
        axis_shrinkage_ = 1 - (1 + whitening_strength * shares.array()).rsqrt();
    }

    [[nodiscard]] Matrix whiten_profiles(const Matrix& profiles) const {
        const Matrix coordinates =
            multiply_by_transpose(profiles, whitening_axes_) * axis_shrinkage_.asDiagonal();
        return profiles - multiply(coordinates, whitening_axes_);
    }

    /// The provisional match: each cluster goes to its most similar type.
    struct ProvisionalMatch {
        Matrix profiles;   ///< Per type, the mean of its clusters, weighted by squared cosine.
        RowVector weights; ///< Per type, its largest squared cosine; they sum to 1 or 0.
    };

    [[nodiscard]] ProvisionalMatch match_clusters() const {
        const Matrix cosines =
            multiply_by_transpose(normalize_rows(clusters_), normalize_rows(types_));
        ProvisionalMatch match{Matrix::Zero(types_.rows(), types_.cols()),
                               RowVector::Zero(types_.rows())};
        Vector totals = Vector::Constant(types_.rows(), epsilon);
        for (Index cluster = 0; cluster < cosines.rows(); ++cluster) {
            Index type = 0;
            const double weight = std::pow(std::max(0.0, cosines.row(cluster).maxCoeff(&type)), 2);
            match.profiles.row(type) += weight * clusters_.row(cluster);
            totals(type) += weight;
            match.weights(type) = std::max(match.weights(type), weight);
        }
        match.profiles = totals.cwiseInverse().asDiagonal() * match.profiles;
        match.weights /= std::max(match.weights.sum(), epsilon);
        return match;
    }

    /// A type's weights come from the concordance of each pair over the matches of all other types,
    /// so that a match is never evidence for itself. Concordance redistributes the weight within a
    /// gene family, and a negative one also reduces it.
    void fit_agreement_weights(const RowVector& type_weights) {
        const ProvisionalMatch match = match_clusters();
        const Matrix sums = types_ + match.profiles;
        const Matrix differences = types_ - match.profiles;
        // Regularises the concordance of a pair that varies only in the excluded type.
        const RowVector prior_variance = multiply(type_weights, types_.cwiseAbs2()) +
                                         multiply(cluster_weights_, clusters_.cwiseAbs2());
        const Matrix sum_variances = compute_leave_one_out_variances(sums, match.weights);
        const Matrix difference_variances =
            compute_leave_one_out_variances(differences, match.weights);
        const RowVector prior_degrees = compute_pair_degrees(pairs_, pairs_.weights);
        agreement_weights_.resize(types_.rows(), types_.cols());
        for (Index type = 0; type < types_.rows(); ++type) {
            // 2 cov(x, y) / (var x + var y + prior_variance / 2), from var(x + y) and var(x - y).
            const RowVector concordance =
                (sum_variances.row(type) - difference_variances.row(type)).array() /
                ((sum_variances.row(type) + difference_variances.row(type) + prior_variance)
                     .array() +
                 epsilon);
            const RowVector factors = (agreement_gain * concordance.array()).exp();
            const RowVector degrees =
                compute_pair_degrees(pairs_, factors.cwiseProduct(pairs_.weights));
            agreement_weights_.row(type) = factors.array() * prior_degrees.array() /
                                           degrees.array() * factors.array().min(1).sqrt();
        }
    }

    /// Row i holds each column's weighted variance over all rows but i.
    static Matrix compute_leave_one_out_variances(const Matrix& values, const RowVector& weights) {
        const RowVector sums = multiply(weights, values);
        const RowVector squares = multiply(weights, values.cwiseAbs2());
        Matrix variances = Matrix::Zero(values.rows(), values.cols());
        for (Index row = 0; row < values.rows(); ++row) {
            if (const double remainder = weights.sum() - weights(row); remainder > 1e-6) {
                const RowVector means = (sums - weights(row) * values.row(row)) / remainder;
                variances.row(row) =
                    ((squares - weights(row) * values.row(row).cwiseAbs2()) / remainder -
                     means.cwiseAbs2())
                        .cwiseMax(0);
            }
        }
        return variances;
    }

    WeightedPairs pairs_;
    Scaling source_scaling_;
    Scaling target_scaling_;
    RowVector cluster_weights_;
    Matrix whitening_axes_; ///< Orthonormal rows over the pairs.
    Vector axis_shrinkage_;
    Matrix types_;
    Matrix clusters_;
    Matrix agreement_weights_;
};

} // namespace satl::detail
