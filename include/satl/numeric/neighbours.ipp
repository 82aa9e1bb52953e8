#include <satl/numeric/neighbours.hpp>

#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>
#include <satl/numeric/detail/kernels.hpp>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// An upper bound on the `count`-th lowest of the `keys`: that of the minima of disjoint groups.
/// With three groups per requested key, it admits about a quarter more keys than `count`.
inline float bound_lowest_keys(const Eigen::ArrayXf& keys, Index count) {
    const Index group_count = std::min(keys.size(), (3 * count + 31) / 32 * 32);
    Eigen::ArrayXf minima = keys.head(group_count);
    for (Index first = group_count; first + group_count <= keys.size(); first += group_count) {
        minima = minima.min(keys.segment(first, group_count));
    }
    std::nth_element(minima.data(), minima.data() + count - 1, minima.data() + group_count);
    return minima(count - 1);
}

/// Calls visit(index) for each key that is not above `bound`. Most groups of keys have none.
template <std::invocable<Index> Visit>
void visit_keys_up_to(const Eigen::ArrayXf& keys, float bound, Visit visit) {
    constexpr Index group_size = 16;
    for (Index first = 0; first < keys.size(); first += group_size) {
        const Index end = std::min(keys.size(), first + group_size);
        if (end - first == group_size && keys.segment<group_size>(first).minCoeff() > bound) {
            continue;
        }
        for (Index index = first; index < end; ++index) {
            if (!(keys(index) > bound)) {
                visit(index);
            }
        }
    }
}

/// Single precision selects the candidates, with a margin for its rounding, and their distances in
/// double precision rank them.
inline Neighbours search_neighbours(const MatrixView& queries, const MatrixView& points,
                                    Index count, bool skips_self, const Context& context) {
    const Index self_count = skips_self ? 1 : 0;
    count = std::max<Index>(0, std::min(count, points.rows() - self_count));
    Neighbours neighbours;
    neighbours.indices.resize(queries.rows(), count);
    neighbours.squared_distances.resize(queries.rows(), count);
    if (count == 0) {
        return neighbours;
    }
    if (!all_finite(queries) || !all_finite(points) || queries.cols() != points.cols()) {
        throw InputError(
            "`queries` and `points` must be finite, and have the same number of columns");
    }
    // Points rank by ½|p|² − q·p. They are moved into the unit ball, where that keeps its digits.
    const RowVector origin = points.colwise().mean();
    const double radius = std::sqrt((points.rowwise() - origin).rowwise().squaredNorm().maxCoeff());
    const auto standardize = [&](const MatrixView& rows) -> FloatMatrix {
        return ((rows.rowwise() - origin) / (radius > 0 ? radius : 1)).cast<float>();
    };
    const FloatMatrix transposed_points = standardize(points).transpose();
    const Eigen::ArrayXf half_norms = 0.5F * transposed_points.colwise().squaredNorm();
    const float relative_error =
        static_cast<float>(points.cols() + 4) * std::numeric_limits<float>::epsilon();

    parallel_for(context, "finding neighbours", Blocks{queries.rows(), 96}, [&](RowRange range) {
        const FloatMatrix block = standardize(queries.middleRows(range.first, range.count));
        const FloatMatrix products = block * transposed_points;
        Eigen::ArrayXf keys;
        std::vector<std::pair<double, Index>> candidates;
        for (Index i = 0, query = range.first; i < range.count; ++i, ++query) {
            keys = half_norms - products.row(i).transpose().array();
            const float bound = bound_lowest_keys(keys, count + self_count) +
                                relative_error * (1 + block.row(i).norm());
            candidates.clear();
            visit_keys_up_to(keys, bound, [&](Index point) {
                if (!skips_self || point != query) {
                    candidates.emplace_back((queries.row(query) - points.row(point)).squaredNorm(),
                                            point);
                }
            });
            std::ranges::nth_element(candidates, candidates.begin() + count - 1);
            std::sort(candidates.begin(), candidates.begin() + count);
            for (Index rank = 0; rank < count; ++rank) {
                neighbours.squared_distances(query, rank) = candidates[rank].first;
                neighbours.indices(query, rank) = candidates[rank].second;
            }
        }
    });
    return neighbours;
}

} // namespace detail

SATL_INLINE Neighbours find_nearest_neighbours(const MatrixView& queries, const MatrixView& points,
                                               Index count, const Context& context) {
    return detail::search_neighbours(queries, points, count, false, context);
}

SATL_INLINE Neighbours find_neighbours_within(const MatrixView& points, Index count,
                                              const Context& context) {
    return detail::search_neighbours(points, points, count, true, context);
}

} // namespace satl
