#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/products.hpp>

#include <utility>

namespace satl {

/// Scales each row to length 1. Zero rows stay zero.
[[nodiscard]] Matrix normalize_rows(Matrix rows);

/// An affine map between unit spheres, in which cells are compared by cosine.
struct SphereMap {
    Matrix axes{}; ///< Features × axes.
    RowVector origin{};

    [[nodiscard]] Matrix operator()(const MatrixView& unit_features) const;

    /// The same in parallel, except that a zero row, which is an unusable cell's, stays zero.
    [[nodiscard]] Matrix map_nonzero_rows(const MatrixView& unit_features,
                                          const Context& context = {.threads = 1}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/sphere.ipp>
#endif
