#pragma once

#include <satl/core/context.hpp>
#include <satl/core/parallel.hpp>
#include <satl/numeric/clustering.hpp>
#include <satl/numeric/detail/kernels.hpp>
#include <satl/numeric/whitening.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace satl::detail::discovery {

/// How far the origin lies off the cells' hyperplane, in radii of a group. Cosines from a near
/// origin forgive a cell that is an extreme of its type; from a distant one they are nearly
/// Euclidean, and resolve related types that are far from all others.
inline constexpr double classifying_lift = 0.6;
inline constexpr double clustering_lift = 2;

/// See fit_whitening. Provisional groups get more, since a metric that suppresses all their
/// variation reproduces them, errors included.
inline constexpr double metric_shrinkage = 0.1;
inline constexpr double clustering_shrinkage = 0.55;

/// A space in which the `groups` are spherical.
[[nodiscard]] inline SphereMap fit_metric(const MatrixView& rows, std::span<const Indices> groups,
                                          double lift) {
    return fit_whitening(rows, groups, metric_shrinkage, lift);
}

/// The space in which the sample is cut into populations.
[[nodiscard]] inline SphereMap fit_clustering_metric(const MatrixView& rows,
                                                     std::span<const Indices> groups) {
    return fit_whitening(rows, groups, clustering_shrinkage, clustering_lift);
}

/// The space for cells without any groups: it only centres them.
[[nodiscard]] inline SphereMap fit_centring(const MatrixView& rows) {
    const std::array groups{make_index_range(rows.rows())};
    return fit_whitening(rows, groups, 1, clustering_lift);
}

/// find_nearest_centres in `space`, in parallel blocks and in single precision.
[[nodiscard]] inline ClusterAssignment assign_cells(const MatrixView& cells, const SphereMap& space,
                                                    const Matrix& centres, const Context& context) {
    const FloatMatrix axes = space.axes.cast<float>();
    const FloatMatrix transposed_centres = centres.transpose().cast<float>();
    Eigen::RowVectorXf origin = Eigen::RowVectorXf::Zero(axes.cols());
    origin.head(space.origin.size()) = space.origin.cast<float>();
    ClusterAssignment assignment{Codes(cells.rows()), Vector(cells.rows())};
    parallel_for(context, "finding populations", Blocks{cells.rows()}, [&](RowRange range) {
        const FloatMatrix rows = cells.middleRows(range.first, range.count).cast<float>();
        FloatMatrix points = rows * axes;
        points.rowwise() -= origin;
        const FloatMatrix products = points * transposed_centres;
        for (Index i = 0; i < range.count; ++i) {
            const float max_product = products.row(i).maxCoeff();
            const float* const first = &products(i, 0);
            assignment.centres[range.first + i] = static_cast<Code>(
                std::find(first, first + products.cols() - 1, max_product) - first);
            assignment.cosines(range.first + i) =
                max_product / std::max(1e-30F, points.row(i).norm());
        }
    });
    return assignment;
}

/// The number of groups that `codes` refer to.
[[nodiscard]] inline Code count_groups(const Codes& codes) {
    return codes.empty() ? 0 : *std::max_element(codes.begin(), codes.end()) + 1;
}

/// The members of each code that has any.
[[nodiscard]] inline std::vector<Indices> list_nonempty_groups(const Codes& codes) {
    std::vector<Indices> groups = group_indices(codes, count_groups(codes));
    std::erase(groups, Indices{});
    return groups;
}

[[nodiscard]] inline Index find_max_index(const Eigen::Ref<const RowVector>& values) {
    return std::max_element(values.data(), values.data() + values.size()) - values.data();
}

} // namespace satl::detail::discovery
