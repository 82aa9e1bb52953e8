#pragma once

#include <satl/core/config.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/random.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <vector>

namespace satl {

/// The labels without those of the `masked_types`.
[[nodiscard]] Labels masked(Labels labels, const Names& masked_types);

/// Every combination of `size` of the items, in order; a sample of `max_count` if there are more.
[[nodiscard]] std::vector<Indices> sample_combinations(const Indices& items, Index size,
                                                       Index max_count, std::uint64_t seed = 0);

/// Marks `fraction` of each type's cells as test cells: at least one, and never all of several.
[[nodiscard]] std::vector<bool> select_test_cells(const Codes& types, Code type_count,
                                                  double fraction, std::uint64_t seed = 0);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/metrics/masking.ipp>
#endif
