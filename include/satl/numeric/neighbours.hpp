#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>

namespace satl {

/// One row per query, nearest first. Of equally near points, the earlier comes first.
struct Neighbours {
    Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> indices{};
    Matrix squared_distances{};
};

/// The `count` points nearest to each query, or all if there are fewer. The search is exact and
/// Euclidean: its time grows as queries × points, its memory as their sum.
[[nodiscard]] Neighbours find_nearest_neighbours(const MatrixView& queries,
                                                 const MatrixView& points, Index count,
                                                 const Context& context = {});

/// The `count` other points nearest to each point.
[[nodiscard]] Neighbours find_neighbours_within(const MatrixView& points, Index count,
                                                const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/neighbours.ipp>
#endif
