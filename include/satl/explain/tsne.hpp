#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>

namespace satl {

struct TsneOptions {
    double perplexity = 30; ///< The effective number of neighbours of a point.
    Index iterations = 600; ///< The first third uses early exaggeration.
};

/// Points × 2: a t-SNE embedding. The neighbour search is quadratic in the number of points, so
/// subsample inputs above about 50,000.
[[nodiscard]] Matrix tsne(const MatrixView& points, const TsneOptions& options = {},
                          const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/tsne.ipp>
#endif
