#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/project/pca.hpp>

namespace satl {

/// The `count` directions along which neighbouring rows of `points` lie closest, as columns: the
/// solutions of XᵀLX·a = λ·XᵀDX·a with the smallest λ. The graph joins each point to itself and to
/// its `neighbours` nearest others, symmetrically; it need not be connected. Directions have unit
/// length: scaled to equal variance, those that hold only noise would dominate.
[[nodiscard]] Matrix compute_lpp_axes(const Matrix& points, Index neighbours, Index count,
                                      const Context& context = {});

/// Locality preserving projections (He and Niyogi 2003) of the leading principal components. On
/// the genes themselves, directions in which no cell varies would compete for the smallest λ.
struct Lpp {
    static constexpr bool reads_counts = true;

    Index components = 50;
    Index rank = 100;     ///< The number of input principal components.
    Index neighbours = 4; ///< Besides the cell itself.
    ExpressionOptions expression{};

    [[nodiscard]] LinearProjection fit(const Dataset& data, const Context& context = {}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/lpp.ipp>
#endif
