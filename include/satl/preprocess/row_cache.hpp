#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>

#include <cstddef>

namespace satl {

/// A view of the `cells` of `data`, without cell names, that keeps each row in packed form once it
/// has been read, up to `max_bytes`. Copies and further views share the cache.
[[nodiscard]] Dataset cache_rows(const Dataset& data, Indices cells,
                                 std::size_t max_bytes = std::size_t{192} << 20U);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/row_cache.ipp>
#endif
