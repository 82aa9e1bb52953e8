#pragma once

#include <satl/label/detail/discovery/metric.hpp>

#include <algorithm>
#include <utility>

// Clusters of all target cells, from which a sample that keeps the rare types is drawn. A rare type
// gets no centre from a uniform sample, and shows only in the cells that fit their centres badly.
namespace satl::detail::discovery {

/// `count` cells out of the percentile that lies farthest from its centres, each relative to its
/// cluster's mean distance. There must be more than `count` cells.
[[nodiscard]] inline Indices draw_outliers(const ClusterAssignment& assignment, Index centre_count,
                                           Index count, Random& random) {
    constexpr double prior_cell_count = 50; // Shrinks a small cluster's mean to the overall one.
    Vector distances = (1 - assignment.cosines.array()).max(1e-12);
    Vector sums = Vector::Constant(centre_count, prior_cell_count * distances.mean());
    Vector sizes = Vector::Constant(centre_count, prior_cell_count);
    for (Index cell = 0; cell < distances.size(); ++cell) {
        sums(assignment.centres[cell]) += distances(cell);
        ++sizes(assignment.centres[cell]);
    }
    const auto get_key = [&](Index cell) {
        const Code cluster = assignment.centres[cell];
        return -distances(cell) * sizes(cluster) / sums(cluster);
    };
    const Indices cells = argsort_by(make_index_range(distances.size()), get_key,
                                     std::max(count, distances.size() / 100));
    return random.sample(cells, count);
}

/// Adds as centres the `count` outliers that most reduce the distances of the other outliers.
/// Unlike noise, the cells of a rare type deviate in the same direction.
[[nodiscard]] inline Matrix seed_outlier_centres(const MatrixView& outliers, Matrix centres,
                                                 Index count) {
    RowVector max_cosines = find_nearest_centres(outliers, centres).cosines;
    Matrix cosines = multiply_by_transpose(outliers, outliers);
    cosines.diagonal().setZero();
    RowVector gains(cosines.rows());
    for (Index seed = 0; seed < std::min(count, gains.size()); ++seed) {
        for (Index cell = 0; cell < gains.size(); ++cell) {
            gains(cell) = (cosines.row(cell) - max_cosines).cwiseMax(0).sum();
        }
        const Index best = find_max_index(gains);
        max_cosines = max_cosines.cwiseMax(cosines.row(best));
        centres.conservativeResize(centres.rows() + 1, Eigen::NoChange);
        centres.row(centres.rows() - 1) = outliers.row(best);
    }
    return centres;
}

/// Spherical k-means in `space`, from `centres` and `seed_count` further seeds. With more than
/// `sample_size` cells it fits a sample, and then refits with that sample's outliers.
[[nodiscard]] inline Codes find_strata(const MatrixView& cells, const SphereMap& space,
                                       Matrix centres, Index seed_count, Index sample_size,
                                       const Context& context) {
    constexpr int iteration_count = 2;
    constexpr Index outlier_count = 500;
    Random random(context.seed, "strata");
    Indices sample = random.sample(make_index_range(cells.rows()), sample_size);
    Matrix points = space(take_rows(cells, sample));
    centres = run_spherical_kmeans(points, seed_centres(points, centres, seed_count / 2, 0, random),
                                   iteration_count);
    if (cells.rows() > std::max(sample_size, outlier_count)) {
        sample.append_range(draw_outliers(assign_cells(cells, space, centres, context),
                                          centres.rows(), outlier_count, random));
        points = space(take_rows(cells, sample));
        centres = seed_outlier_centres(points.bottomRows(outlier_count), centres, seed_count / 8);
    }
    centres = run_spherical_kmeans(points, seed_centres(points, centres, 0, seed_count / 2, random),
                                   iteration_count);
    return assign_cells(cells, space, centres, context).centres;
}

} // namespace satl::detail::discovery
