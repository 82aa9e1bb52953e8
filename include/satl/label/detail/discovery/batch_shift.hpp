#pragma once

#include <satl/label/detail/discovery/metric.hpp>
#include <satl/numeric/quantile.hpp>

#include <algorithm>
#include <optional>
#include <vector>

// Where one batch or condition is labelled and another is not, each type has an unlabelled copy,
// and the copies are displaced in nearly the same direction. New types are not.
namespace satl::detail::discovery {

[[nodiscard]] inline Index find_nearest_row(const Matrix& rows, const RowVector& point) {
    return find_max_index(-(rows.rowwise() - point).rowwise().squaredNorm().transpose());
}

struct BatchShift {
    RowVector direction{}; ///< A unit vector in feature space.
    Index type_count = 0;  ///< The labelled types whose copies share it.
    /// The unlabelled cells of the copies.
    Indices cells{};
};

/// The displacement from the labelled types to unlabelled `clusters` that half of the types, and at
/// least three, share. It must be shorter than the median distance between types.
[[nodiscard]] inline std::optional<BatchShift> find_batch_shift(const MatrixView& rows,
                                                                const Matrix& type_means,
                                                                std::span<const Indices> clusters) {
    constexpr double min_cosine = 0.5;
    const Index min_type_count = std::max<Index>(3, (type_means.rows() + 1) / 2);
    if (std::min(type_means.rows(), std::ssize(clusters)) < min_type_count) {
        return std::nullopt;
    }
    std::vector<double> type_distances;
    for (Index i = 0; i < type_means.rows(); ++i) {
        for (Index j = 0; j < i; ++j) {
            type_distances.push_back((type_means.row(i) - type_means.row(j)).norm());
        }
    }
    const double max_length = compute_quantile(type_distances, 0.5);

    Matrix offsets = average_by_group(rows, clusters);
    Codes types(clusters.size());
    for (Index i = 0; i < offsets.rows(); ++i) {
        types[i] = static_cast<Code>(find_nearest_row(type_means, offsets.row(i)));
        offsets.row(i) -= type_means.row(types[i]);
    }
    const Matrix directions = normalize_rows(offsets);
    const Matrix type_directions = normalize_rows(sum_by_group(
        scale_rows(directions, count_group_members(clusters)), types, type_means.rows()));
    const RowVector total = type_directions.colwise().sum();

    BatchShift shift{.direction = total.normalized()};
    std::vector<bool> has_copy(type_means.rows());
    for (Index i = 0; i < offsets.rows(); ++i) {
        const RowVector others = (total - type_directions.row(types[i])).normalized();
        if (directions.row(i).dot(others) > min_cosine) {
            shift.cells.append_range(clusters[i]);
            has_copy[types[i]] = has_copy[types[i]] || offsets.row(i).norm() < max_length;
        }
    }
    shift.type_count = std::count(has_copy.begin(), has_copy.end(), true);
    return shift.type_count >= min_type_count ? std::optional(shift) : std::nullopt;
}

/// Gives every second cell of the shifted copies the label of the nearest type, as measured without
/// the shift's direction. The metric then learns the shift as variation within types.
inline void label_shifted_cells(const MatrixView& rows, const BatchShift& shift, Codes& labels) {
    const auto members = group_indices(labels, count_groups(labels));
    const Matrix projected =
        rows - multiply(multiply_by_transpose(rows, shift.direction), shift.direction);
    const SphereMap space = fit_metric(projected, members, classifying_lift);
    const Codes nearest = find_nearest_centres(space(take_rows(projected, shift.cells)),
                                               space(average_by_group(projected, members)))
                              .centres;
    for (std::size_t i = 0; i < nearest.size(); i += 2) {
        labels[shift.cells[i]] = nearest[i];
    }
}

} // namespace satl::detail::discovery
