#pragma once

#include <satl/label/detail/discovery/match_model.hpp>
#include <satl/label/detail/discovery/split_terms.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

// Measures a partition's nodes against the source's types, which gives a MatchModel.
namespace satl::detail::discovery {

/// What all partitions of one problem share.
struct Measurements {
    TargetSample sample{};
    Geometry source{};
    std::optional<ExpressionSample> expression{}; ///< Of the sample, if both species have genes.
    Codes anchors{};         ///< The seen types that the source has; they come first among those.
    Codes names{};           ///< The source's other types.
    Matrix common_points{};  ///< The sample in the anchors' common space; empty with under two.
    Matrix common_centres{}; ///< Of the names.
};

/// Per node, its mean novelty above the baseline, clamped to [0, 1].
[[nodiscard]] inline Vector measure_excess_novelty(const Partition& partition,
                                                   const Geometry& target) {
    const Vector sums = partition.sum_by_groups(Matrix(partition.novelty));
    const Vector excess = sums.array() / target.sample_sizes.array() - baseline_novelty;
    return excess.head(partition.tree.node_count()).cwiseMax(0).cwiseMin(1);
}

/// Per group, roughly how many types it holds: one per anchor, and most of the unseen ones spread
/// over the leaves that look novel. Nodes above the leaves get none.
[[nodiscard]] inline RowVector estimate_type_weights(const Measurements& inputs,
                                                     const ClusterTree& tree,
                                                     const Geometry& target,
                                                     const Vector& excess_novelty) {
    RowVector weights = RowVector::Zero(target.sizes.size());
    for (Index leaf = 0; leaf < tree.leaf_count; ++leaf) {
        weights(leaf) = std::sqrt(target.sample_sizes(leaf)) * std::max(0.01, excess_novelty(leaf));
    }
    weights *= 0.7 * static_cast<double>(inputs.names.size()) / std::max(1e-12, weights.sum());
    weights.segment(tree.node_count(), std::ssize(inputs.anchors)).setOnes();
    return weights;
}

/// The target's scale comes from the anchors' distances, and with few anchors from all distances.
[[nodiscard]] inline KernelPair make_kernels(const Measurements& inputs, const Geometry& target,
                                             Index node_count, const RowVector& type_weights) {
    constexpr double prior_anchor_count = 2;
    // A cut can choose among many nodes, and finds some that are farther apart than their types.
    constexpr double selection_bias = 1.07;
    const Geometry& source = inputs.source;
    KernelPair kernels{.source_anchors = Indices(inputs.anchors.begin(), inputs.anchors.end())};
    RowVector is_source_anchor = RowVector::Zero(source.sizes.size());
    RowVector is_target_anchor = RowVector::Zero(target.sizes.size());
    for (const Code type : inputs.anchors) {
        kernels.target_anchors.push_back(node_count + std::ssize(kernels.target_anchors));
        is_source_anchor(type) = is_target_anchor(kernels.target_anchors.back()) = 1;
    }
    const RowVector ones = RowVector::Ones(source.sizes.size());
    const double source_scale = compute_mean_distance(source.distances, ones);
    double target_scale = compute_mean_distance(target.distances, type_weights);
    if (const auto count = static_cast<double>(inputs.anchors.size()); count >= 2) {
        const double anchor_scale = source_scale *
                                    compute_mean_distance(target.distances, is_target_anchor) /
                                    compute_mean_distance(source.distances, is_source_anchor);
        target_scale *= std::pow(anchor_scale / target_scale, count / (count + prior_anchor_count));
        kernels.source = make_kernel(source.distances, is_source_anchor, source_scale);
        kernels.target =
            make_kernel(target.distances, is_target_anchor, selection_bias * target_scale);
    } else {
        kernels.source = make_kernel(source.distances, ones, source_scale);
        kernels.target = make_kernel(target.distances, type_weights, selection_bias * target_scale);
    }
    return kernels;
}

/// The log density of Student's t with three degrees of freedom, up to a constant.
[[nodiscard]] inline double compute_log_t_density(double residual, double variance) {
    return -2 * std::log1p(residual * residual / (3 * variance)) - std::log(variance) / 2;
}

/// Nodes × names: how well the ratio of their sizes agrees with the anchors' ratios. It counts the
/// less, the more those differ.
[[nodiscard]] inline Matrix compare_abundance(const Measurements& inputs, const Geometry& target,
                                              Index node_count) {
    constexpr double prior_anchor_count = 3;
    const Vector& source_sizes = inputs.source.sizes;
    Eigen::ArrayXd ratios(inputs.anchors.size());
    for (Index i = 0; i < ratios.size(); ++i) {
        ratios(i) = std::log(target.sizes(node_count + i) / source_sizes(inputs.anchors[i]));
    }
    const double count = static_cast<double>(ratios.size()) + prior_anchor_count;
    const double overall = std::log(inputs.sample.weights.sum() / source_sizes.sum());
    const double mean = (ratios.sum() + prior_anchor_count * overall) / count;
    const double variance = ((ratios - mean).square().sum() + prior_anchor_count) / count;
    Matrix terms(node_count, std::ssize(inputs.names));
    for (Index node = 0; node < terms.rows(); ++node) {
        for (Index name = 0; name < terms.cols(); ++name) {
            const double ratio = std::log(target.sizes(node) / source_sizes(inputs.names[name]));
            terms(node, name) = compute_log_t_density(ratio - mean, variance);
        }
    }
    return terms;
}

/// Nodes × names: the log likelihood ratio that the node's standardised number of detected genes
/// follows the type's.
[[nodiscard]] inline Matrix compare_detected_genes(const Measurements& inputs,
                                                   const Geometry& target, Index node_count,
                                                   const RowVector& type_weights) {
    constexpr double correlation = 0.7;
    if (!inputs.expression) {
        return {};
    }
    const auto compute_z_scores = [](const Vector& values, const Vector& weights) {
        const Eigen::ArrayXd centred = values.array() - values.dot(weights) / weights.sum();
        return Vector(centred /
                      std::sqrt((centred.square() * weights.array()).sum() / weights.sum() + 1e-3));
    };
    const Vector types = compute_z_scores(inputs.source.log_detected,
                                          Vector::Ones(inputs.source.log_detected.size()));
    const Vector groups = compute_z_scores(target.log_detected, type_weights);
    double offset = 0;
    for (Index i = 0; i < std::ssize(inputs.anchors); ++i) {
        offset += (groups(node_count + i) - types(inputs.anchors[i])) /
                  static_cast<double>(inputs.anchors.size() + 3);
    }
    Matrix terms(node_count, std::ssize(inputs.names));
    for (Index node = 0; node < terms.rows(); ++node) {
        const double value = groups(node) - offset;
        for (Index name = 0; name < terms.cols(); ++name) {
            terms(node, name) =
                compute_log_t_density(value - correlation * types(inputs.names[name]),
                                      1 - correlation * correlation) -
                compute_log_t_density(value, 1);
        }
    }
    return terms;
}

/// Nodes × names: the cosine in the common space. That has one axis less than there are
/// anchors, so the term grows with the square of their number. It counts more where there are no
/// genes to compare.
[[nodiscard]] inline Matrix compare_in_common_space(const Measurements& inputs,
                                                    const Partition& partition) {
    constexpr Index max_anchor_count = 20;
    constexpr double neutral_cosine = 0.6;
    const Index node_count = partition.tree.node_count();
    if (inputs.common_points.size() == 0) {
        return Matrix::Zero(node_count, std::ssize(inputs.names));
    }
    const Matrix nodes =
        normalize_rows(partition.sum_by_groups(inputs.common_points).topRows(node_count));
    const auto support =
        static_cast<double>(std::min(std::ssize(inputs.anchors), max_anchor_count) - 2);
    return (multiply_by_transpose(nodes, inputs.common_centres).array() - neutral_cosine) *
           support * support / (inputs.expression ? 54 : 18);
}

/// Fills in the terms of cutting the tree at each node, and of taking it as a seen type's variant.
inline void add_split_terms(MatchModel& model, const Measurements& inputs,
                            const Partition& partition, const Geometry& target) {
    const ClusterTree& tree = partition.tree;
    const SplitTerms splits(partition, inputs.sample, target, inputs.source);
    // A population forgoes the odds of every split within it.
    model.cut_terms.assign(tree.leaf_count, TermVector::Zero());
    for (const auto& [left, right] : tree.children) {
        model.cut_terms.emplace_back(model.cut_terms[left] + model.cut_terms[right] -
                                     splits.compare_siblings(left, right));
    }
    const Index seen_count = inputs.sample.seen_count();
    for (Index node = 0; seen_count > 0 && node < tree.node_count(); ++node) {
        const Index nearest = find_max_index(-target.metric_distances.row(node).tail(seen_count));
        model.variant_types.push_back(inputs.sample.seen_types[nearest]);
        model.variant_terms.emplace_back(
            -splits.compare_with_seen_type(node, tree.node_count() + nearest));
    }
}

/// Fills in LabelProblem::evidence. Evidence for the nearest seen type counts against the other
/// options, so that no cut gains by dividing a variant.
inline void add_homology_terms(MatchModel& model, const LabelProblem& problem,
                               const TargetSample& sample, const Partition& partition) {
    const ClusterTree& tree = partition.tree;
    model.homology.setZero(tree.node_count(), model.name_count());
    if (!problem.evidence || tree.leaf_count == 0) {
        return;
    }
    const auto members = group_indices(partition.units, partition.unit_count);
    std::vector<Indices> groups;
    groups.reserve(tree.node_count() + sample.seen_count());
    for (Index group = 0; group < tree.node_count() + sample.seen_count(); ++group) {
        groups.push_back(
            gather(sample.cells, concatenate_groups(members, partition.list_units(group))));
    }
    const Matrix ratios = problem.evidence(groups);
    if (ratios.rows() != std::ssize(groups) || ratios.cols() != problem.source_type_count ||
        !all_finite(ratios)) {
        throw InputError("evidence must return {} x {} finite numbers, got {} x {}", groups.size(),
                         problem.source_type_count, ratios.rows(), ratios.cols());
    }
    for (Index node = 0; node < tree.node_count(); ++node) {
        for (Index name = 0; name < model.name_count(); ++name) {
            model.homology(node, name) =
                ratios(node, model.names[name]) + model.get_size_bonus(node);
        }
        if (!model.variant_types.empty() && model.variant_types[node] < ratios.cols()) {
            const double ratio = ratios(node, model.variant_types[node]);
            model.variant_terms[node](Term::homology) = ratio;
            model.cut_terms[node](Term::homology) = -std::max(0.0, ratio);
        }
    }
}

struct MeasuredPartition {
    Codes units{}; ///< Per sampled cell.
    MatchModel model{};
    KernelPair kernels{};
};

[[nodiscard]] inline MeasuredPartition
measure_partition(const LabelProblem& problem, const Measurements& inputs, Partition partition) {
    const TargetSample& sample = inputs.sample;
    const Index node_count = partition.tree.node_count();
    const Geometry target =
        measure_geometry(partition, sample.features, sample.weights, inputs.expression);
    const Vector excess_novelty = measure_excess_novelty(partition, target);
    const RowVector type_weights =
        estimate_type_weights(inputs, partition.tree, target, excess_novelty);
    const Vector& source_sizes = inputs.source.sizes;
    const double median_size =
        compute_quantile({source_sizes.data(), source_sizes.data() + source_sizes.size()}, 0.5);
    MatchModel model{.tree = partition.tree,
                     .names = inputs.names,
                     .uses_genes = inputs.expression.has_value(),
                     .excess_novelty = excess_novelty,
                     .log_sizes = (target.sample_sizes.head(node_count) / 20).array().log(),
                     .log_source_sizes = Vector(inputs.names.size()),
                     .abundance = compare_abundance(inputs, target, node_count),
                     .detected_genes =
                         compare_detected_genes(inputs, target, node_count, type_weights),
                     .common_space = compare_in_common_space(inputs, partition)};
    for (Index name = 0; name < model.name_count(); ++name) {
        model.log_source_sizes(name) = std::log(source_sizes(model.names[name]) / median_size);
    }
    add_split_terms(model, inputs, partition, target);
    add_homology_terms(model, problem, sample, partition);
    KernelPair kernels = make_kernels(inputs, target, node_count, type_weights);
    const Indices names(model.names.begin(), model.names.end());
    model.kernels = {condition_on_anchors(kernels, 0.5, node_count, names),
                     condition_on_anchors(kernels, 1, node_count, names),
                     condition_on_anchors(kernels, 0, node_count, names)};
    return {std::move(partition.units), std::move(model), std::move(kernels)};
}

} // namespace satl::detail::discovery
