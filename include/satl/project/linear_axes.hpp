#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/moments.hpp>

namespace satl {

/// Features as (x − mean) · weights.
struct LinearAxes {
    RowVector mean{};
    Matrix weights{};
    Vector variances{};

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static LinearAxes load(const Archive& archive, Index input_count);
};

/// Up to `component_count` principal components: fewer, if the cells span fewer dimensions.
[[nodiscard]] LinearAxes compute_principal_axes(const Moments& moments, Index cell_count,
                                                Index component_count, const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/linear_axes.ipp>
#endif
