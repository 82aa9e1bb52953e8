#pragma once

#include <satl/core/config.hpp>
#include <satl/core/random.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace satl {

/// An index, with a probability proportional to its weight.
[[nodiscard]] Index draw_weighted_index(const Eigen::Ref<const Vector>& weights, Random& random);

struct WeightedSample {
    Indices items{};
    std::vector<double> weights{}; ///< The inverse sampling probability of each item.
};

/// About `count` items, and at least one of each stratum. Small strata are kept whole, and the
/// others contribute equal counts.
[[nodiscard]] WeightedSample draw_stratified_sample(std::span<const Indices> strata, Index count,
                                                    Random& random);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/sampling.ipp>
#endif
