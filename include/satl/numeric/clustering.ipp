#include <satl/numeric/clustering.hpp>

#include <satl/core/parallel.hpp>

#include <satl/core/detail/dense_rows.hpp>

namespace satl {

SATL_INLINE Matrix sum_by_group(const MatrixView& rows, std::span<const Code> groups,
                                Index group_count) {
    Matrix sums = Matrix::Zero(group_count, rows.cols());
    for (Index i = 0; i < rows.rows(); ++i) {
        if (groups[i] != no_code) {
            sums.row(groups[i]) += rows.row(i);
        }
    }
    return sums;
}

SATL_INLINE Matrix scale_rows(Matrix rows, const Vector& factors) {
    for (Index i = 0; i < rows.rows(); ++i) {
        rows.row(i) *= factors(i);
    }
    return rows;
}

SATL_INLINE Vector count_group_members(std::span<const Indices> groups) {
    Vector sizes(std::ssize(groups));
    for (Index group = 0; group < sizes.size(); ++group) {
        sizes(group) = static_cast<double>(groups[group].size());
    }
    return sizes;
}

SATL_INLINE Matrix average_by_group(const MatrixView& rows, std::span<const Indices> groups,
                                    const Context& context) {
    Matrix means(std::ssize(groups), rows.cols());
    parallel_for(context.without_callbacks(), "", means.rows(), [&](Index group) {
        const Indices& members = groups[group];
        RowVector sum = RowVector::Zero(rows.cols());
        for (std::size_t i = 0; i < members.size(); ++i) {
            const Index later_member = members[std::min(i + 8, members.size() - 1)];
            detail::prefetch_values(rows.data() + later_member * rows.outerStride(), rows.cols());
            sum += rows.row(members[i]);
        }
        means.row(group) = sum / static_cast<double>(members.size());
    });
    return means;
}

SATL_INLINE ClusterAssignment find_nearest_centres(const MatrixView& points,
                                                   const MatrixView& centres) {
    const Matrix cosines = multiply_by_transpose(points, centres);
    ClusterAssignment assignment{Codes(points.rows()), cosines.rowwise().maxCoeff()};
    for (Index i = 0; i < points.rows(); ++i) {
        const auto row = cosines.row(i);
        assignment.centres[i] = static_cast<Code>(
            std::find(row.begin(), row.end() - 1, assignment.cosines(i)) - row.begin());
    }
    return assignment;
}

SATL_INLINE Matrix run_spherical_kmeans(const MatrixView& points, Matrix centres, int rounds) {
    for (int round = 0; round < rounds; ++round) {
        const Codes groups = find_nearest_centres(points, centres).centres;
        const auto members = group_indices(groups, static_cast<Code>(centres.rows()));
        centres = normalize_rows(
            take_rows(sum_by_group(points, groups, centres.rows()),
                      indices_where(centres.rows(), [&](Index k) { return !members[k].empty(); })));
    }
    return centres;
}

SATL_INLINE Matrix seed_centres(const MatrixView& points, Matrix centres, Index random_count,
                                Index farthest_count, Random& random) {
    constexpr double min_distance = 1e-9;
    Index count = centres.rows();
    Vector gaps = Vector::Constant(points.rows(), 2);
    if (count > 0) {
        gaps = 1 - find_nearest_centres(points, centres).cosines.array();
    }
    centres.conservativeResize(count + random_count + farthest_count, points.cols());
    for (Index seed = 0; seed < std::min(random_count + farthest_count, points.rows()); ++seed) {
        Index point = std::ranges::max_element(gaps) - gaps.begin();
        if (gaps(point) < min_distance) {
            break;
        }
        if (seed < random_count) {
            point = draw_weighted_index(gaps.cwiseAbs2(), random);
        }
        centres.row(count++) = points.row(point);
        gaps =
            gaps.array().min(1 - multiply_by_transpose(points, points.row(point)).col(0).array());
    }
    return centres.topRows(count);
}

SATL_INLINE Indices concatenate_groups(std::span<const Indices> groups,
                                       const Indices& group_numbers) {
    Indices members;
    for (const Index group : group_numbers) {
        members.append_range(groups[group]);
    }
    return members;
}

} // namespace satl
