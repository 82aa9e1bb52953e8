#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace satl {

namespace detail {

/// Removes a separator and the decimal number after it from the end of `text`.
inline std::optional<std::int64_t> pop_coordinate(std::string_view& text) {
    const std::size_t separator = text.find_last_of(":_-");
    if (separator == std::string_view::npos) {
        return std::nullopt;
    }
    std::int64_t value = 0;
    const char* const end = std::to_address(text.end());
    const auto result = std::from_chars(&text[separator] + 1, end, value);
    text = text.substr(0, separator);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(value) : std::nullopt;
}

} // namespace detail

/// Whether `name` is a genomic interval: `chr1:100-600`, `chr1_100_600` or `chr1-100-600`.
[[nodiscard]] inline bool is_peak_name(std::string_view name) {
    const bool has_colon = name.contains(':');
    const auto end = detail::pop_coordinate(name);
    const auto start = detail::pop_coordinate(name);
    if (!start || !end || name.empty() || *end <= *start) {
        return false;
    }
    // Ids such as scaffold_12_345 also end in two numbers.
    return has_colon || name.size() <= 2 || name.starts_with("chr") || name.starts_with("Chr");
}

} // namespace satl
