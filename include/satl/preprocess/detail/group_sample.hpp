#pragma once

#include <satl/core/labels.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/sampling.hpp>

#include <algorithm>
#include <cstdint>

namespace satl::detail {

/// How many cells per species a model records, and computes its gene profile from.
inline constexpr Index recorded_cell_count = 5000;

/// About `count` of the cells that have a group, ascending. Small groups are kept whole.
inline Indices sample_by_group(const Codes& groups, Code group_count, Index count,
                               std::uint64_t seed) {
    Random random(seed, "sample by group");
    Indices cells = draw_stratified_sample(group_indices(groups, group_count), count, random).items;
    std::sort(cells.begin(), cells.end());
    return cells;
}

} // namespace satl::detail
