#pragma once

#include <satl/core/config.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/random.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sphere.hpp>

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace satl {

struct LabelledRows {
    Matrix rows{};
    Codes types{};
};

namespace detail {

/// Throws unless there are `size` codes, each `no_code` or in [0, code_count).
void validate_codes(std::string_view name, const Codes& codes, Index size, Code code_count);

} // namespace detail

/// More synthetic rows would add memory and time, but no information.
inline constexpr Index max_interpolated_class_size = 1000;

/// The labelled rows, by class, with each class sampled down or interpolated up to `size` rows.
/// `size` is capped at the largest class or `max_interpolated_class_size`, whichever is more, and
/// 0 disables resampling.
[[nodiscard]] LabelledRows balance(const MatrixView& unit_features, const Codes& types,
                                   Code type_count, Index size, std::uint64_t seed);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/balance.ipp>
#endif
