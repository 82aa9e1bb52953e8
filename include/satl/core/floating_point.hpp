#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>

// These predicates test bit patterns, because -ffast-math lets the compiler assume that no
// floating-point comparison involves a NaN or an infinity.
namespace satl {
namespace detail {

/// The bits of |value|. They are ordered as the magnitudes are, with NaN above infinity.
[[nodiscard]] constexpr std::uint64_t get_magnitude_bits(double value) {
    return std::bit_cast<std::uint64_t>(value) & (~std::uint64_t{0} >> 1U);
}

inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000U;

} // namespace detail

/// The largest magnitude of an input value. Beyond it, sums of squares can overflow.
inline constexpr double max_input_magnitude = std::numeric_limits<float>::max();

[[nodiscard]] constexpr bool is_finite(double value) {
    return detail::get_magnitude_bits(value) < detail::infinity_bits;
}

[[nodiscard]] constexpr bool is_nan(double value) {
    return detail::get_magnitude_bits(value) > detail::infinity_bits;
}

/// Whether every value is in [-max_magnitude, max_magnitude]; false for NaN.
[[nodiscard]] constexpr bool are_bounded(std::span<const double> values, double max_magnitude) {
    // The subtraction borrows into the top bit. Without an early exit, the loop vectorises.
    const std::uint64_t max_bits = detail::get_magnitude_bits(max_magnitude);
    std::uint64_t differences = 0;
#pragma GCC unroll 4
    for (const double value : values) {
        differences |= max_bits - detail::get_magnitude_bits(value);
    }
    return (differences >> 63U) == 0;
}

/// The index of the first value beyond `max_input_magnitude`, or the size of `values`.
[[nodiscard]] constexpr std::ptrdiff_t find_invalid_value(std::span<const double> values) {
    std::ptrdiff_t index = are_bounded(values, max_input_magnitude) ? std::ssize(values) : 0;
    while (index < std::ssize(values) &&
           are_bounded(values.subspan(index, 1), max_input_magnitude)) {
        ++index;
    }
    return index;
}

} // namespace satl
