#pragma once

#include <satl/core/config.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace satl {

/// The value below which `fraction` of the values lie; 0 if there are none.
[[nodiscard]] double compute_quantile(std::vector<double> values, double fraction);

/// The median, and the median absolute deviation scaled to a normal standard deviation.
struct RobustSpread {
    double median = 0;
    double deviation = 0;
};

[[nodiscard]] RobustSpread compute_robust_spread(std::vector<double> values);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/quantile.ipp>
#endif
