#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/random.hpp>

#include <algorithm>
#include <utility>

namespace satl {

/// `count` of the items: one short run from each of many equal intervals. Runs are cheap to read
/// from a file, and a rare type cannot be missed by chance where the file is sorted by type.
[[nodiscard]] Indices draw_systematic_sample(const Indices& items, Index count, Random random);

/// A view of the `cells`. If there are more than `max_count`, a sample of them, which is read once
/// and held in memory, since each pass over it would otherwise read the whole file.
[[nodiscard]] Dataset sample_dataset(const Dataset& data, const Indices& cells, Index max_count,
                                     const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/sampling.ipp>
#endif
