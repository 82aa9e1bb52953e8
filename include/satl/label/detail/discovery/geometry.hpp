#pragma once

#include <satl/label/detail/discovery/expression.hpp>
#include <satl/label/detail/discovery/partition.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace satl::detail::discovery {

/// The groups of one species, described without reference to its genes, so that they can be
/// compared with those of the other species.
struct Geometry {
    /// Squared, groups × groups: between pseudobulks if there are genes, else between features.
    Matrix distances{};
    Matrix metric_distances{}; ///< Squared, between the groups' directions in the metric.
    Vector sample_sizes{};     ///< Sampled cells.
    Vector sizes{};            ///< Cells in all.
    Vector log_detected{};     ///< The mean log of the cells' numbers of detected genes, or empty.
};

[[nodiscard]] inline Matrix convert_to_distances(const Matrix& products) {
    Matrix distances(products.rows(), products.cols());
    const RowVector norms = products.diagonal();
    for (Index i = 0; i < products.rows(); ++i) {
        distances.row(i) = (norms - 2 * products.row(i)).array() + norms(i);
    }
    return distances.cwiseMax(0);
}

/// The mean distance between two different groups, each drawn in proportion to its weight.
[[nodiscard]] inline double compute_mean_distance(const Matrix& distances,
                                                  const RowVector& weights) {
    constexpr double epsilon = 1e-12;
    return (multiply(weights, distances).row(0).dot(weights) + epsilon) /
           (weights.sum() * weights.sum() - weights.squaredNorm() + epsilon);
}

/// `features` and `weights` are those of the partition's cells.
[[nodiscard]] inline Geometry measure_geometry(const Partition& partition, const Matrix& features,
                                               const Vector& weights,
                                               const std::optional<ExpressionSample>& expression) {
    Geometry geometry{.sample_sizes = partition.sum_by_groups(Matrix::Ones(weights.size(), 1)),
                      .sizes = partition.sum_by_groups(Matrix(weights))};
    const Matrix directions = normalize_rows(partition.sum_by_groups(partition.points));
    geometry.metric_distances = convert_to_distances(multiply_by_transpose(directions, directions));
    if (expression) {
        geometry.distances = convert_to_distances(correlate_pseudobulks(
            *expression, partition.units, partition.unit_count, partition.tree));
        geometry.log_detected = partition.sum_by_groups(Matrix(expression->log_detected));
        geometry.log_detected.array() /= geometry.sample_sizes.array();
        return geometry;
    }
    const Matrix means = scale_rows(partition.sum_by_groups(scale_rows(features, weights)),
                                    geometry.sizes.cwiseInverse());
    const Matrix feature_distances = convert_to_distances(multiply_by_transpose(means, means));
    RowVector is_unit = RowVector::Ones(means.rows());
    is_unit.segment(partition.tree.leaf_count, std::ssize(partition.tree.children)).setZero();
    geometry.distances =
        feature_distances / compute_mean_distance(feature_distances, is_unit) +
        geometry.metric_distances / compute_mean_distance(geometry.metric_distances, is_unit);
    return geometry;
}

/// The source's types, from about `sample_size` of its cells.
[[nodiscard]] inline Geometry measure_source(const LabelProblem& problem, Index sample_size,
                                             bool uses_genes, const Context& context) {
    Random random(context.seed, "source sample");
    const auto members = group_indices(problem.source_types, problem.source_type_count);
    Indices cells = draw_stratified_sample(members, sample_size, random).items;
    std::sort(cells.begin(), cells.end());
    const Matrix features = take_rows(problem.source, cells);
    Partition types{.units = gather(problem.source_types, cells),
                    .unit_count = problem.source_type_count};
    types.points =
        fit_clustering_metric(features, group_indices(types.units, types.unit_count))(features);
    std::optional<ExpressionSample> expression;
    if (uses_genes) {
        expression =
            read_expression(problem.source_counts->select_cells(cells), types.units, context);
    }
    Geometry geometry =
        measure_geometry(types, features, Vector::Ones(features.rows()), expression);
    geometry.sizes = count_group_members(members);
    return geometry;
}

} // namespace satl::detail::discovery
