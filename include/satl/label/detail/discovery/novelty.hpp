#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/numeric/neighbours.hpp>
#include <satl/numeric/sphere.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace satl::detail::discovery {

/// What the nearest neighbours say of each point.
struct Neighbourhoods {
    /// −ln p, where p is the fraction of labelled points that are at least as nonconforming; 0 for
    /// a labelled point, and without any.
    Vector novelty{};
    Matrix smoothed{}; ///< Unit rows: each point averaged with its nearest neighbours.
};

/// The distance to the nearest labelled points, times the factor by which the neighbourhood shrinks
/// when unlabelled points count too. It is lower where the labelled points are sparse (`spacing`).
[[nodiscard]] inline double compute_nonconformity(const Neighbours& labelled, Index point,
                                                  double overall_distance, const Vector& spacing) {
    constexpr double epsilon = 1e-9;
    const RowVector distances = labelled.squared_distances.row(point).cwiseSqrt();
    double local_spacing = epsilon;
    for (Index rank = 0; rank < distances.size(); ++rank) {
        local_spacing += spacing(labelled.indices(point, rank));
    }
    return distances.head(std::min<Index>(3, distances.size())).sum() * distances.sum() /
           (std::sqrt(local_spacing) * (overall_distance + epsilon));
}

[[nodiscard]] inline Neighbourhoods
analyse_neighbourhoods(const Matrix& points, const Codes& labels, const Context& context) {
    const std::array<Indices, 2> cells{
        indices_where(points.rows(), [&](Index i) { return labels[i] != no_code; }),
        indices_where(points.rows(), [&](Index i) { return labels[i] == no_code; })};
    const std::array rows{take_rows(points, cells[0]), take_rows(points, cells[1])};
    const bool has_labels = rows[0].rows() > 1;
    const Index count = has_labels ? std::min<Index>(10, rows[0].rows() - 1) : 5;
    constexpr Index smoothing_count = 5;
    constexpr double neighbour_weight = 0.4;

    Neighbourhoods result{Vector::Zero(points.rows()), points};
    Vector spacing;
    std::array<std::vector<double>, 2> scores;
    std::vector<std::pair<double, Index>> merged;
    for (std::size_t side = 0; side < 2; ++side) {
        std::array<Neighbours, 2> nearest;
        nearest.at(side) = find_neighbours_within(rows.at(side), count, context);
        nearest.at(1 - side) =
            find_nearest_neighbours(rows.at(side), rows.at(1 - side), count, context);
        if (side == 0) {
            spacing = nearest[0].squared_distances.cwiseSqrt().rowwise().sum();
        }
        for (Index i = 0; i < rows.at(side).rows(); ++i) {
            merged.clear();
            for (std::size_t other = 0; other < 2; ++other) {
                const Neighbours& list = nearest.at(other);
                for (Index rank = 0; rank < list.indices.cols(); ++rank) {
                    merged.emplace_back(list.squared_distances(i, rank),
                                        cells.at(other)[list.indices(i, rank)]);
                }
            }
            std::sort(merged.begin(), merged.end());
            double overall_distance = 0;
            for (Index rank = 0; rank < std::min(count, std::ssize(merged)); ++rank) {
                overall_distance += std::sqrt(merged[rank].first);
                if (rank < smoothing_count) {
                    result.smoothed.row(cells.at(side)[i]) +=
                        neighbour_weight * points.row(merged[rank].second);
                }
            }
            if (has_labels) {
                scores.at(side).push_back(
                    compute_nonconformity(nearest[0], i, overall_distance, spacing));
            }
        }
    }
    std::vector<double>& reference = scores[0];
    std::sort(reference.begin(), reference.end());
    for (std::size_t i = 0; i < scores[1].size(); ++i) {
        const auto higher_count =
            reference.end() - std::lower_bound(reference.begin(), reference.end(), scores[1][i]);
        result.novelty(cells[1][i]) = std::log(static_cast<double>(reference.size() + 1) /
                                               static_cast<double>(higher_count + 1));
    }
    result.smoothed = normalize_rows(std::move(result.smoothed));
    return result;
}

} // namespace satl::detail::discovery
