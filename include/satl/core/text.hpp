#pragma once

#include <satl/core/config.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <format>
#include <span>
#include <sstream>
#include <string>
#include <string_view>

namespace satl {

/// std::vformat, compiled once.
[[nodiscard]] std::string format_message(std::string_view format, std::format_args arguments);

/// The concatenation of the parts, formatted by operator<<.
template <class... Parts> [[nodiscard]] std::string concat(const Parts&... parts) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    (text << ... << parts);
    return text.str();
}

/// `value` in fixed-point notation.
[[nodiscard]] std::string fixed(double value, int decimals);

/// The shortest representation, with "nan" and "inf" under -ffast-math too.
[[nodiscard]] std::string format_number(double value);

/// "1 cell", "2 cells".
template <std::integral Count>
[[nodiscard]] std::string format_count(Count count, std::string_view noun) {
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// "a, b, c and 4 more".
[[nodiscard]] std::string format_list(std::span<const std::string> names,
                                      std::size_t max_count = 5);

/// ASCII only, so that no result depends on the locale.
[[nodiscard]] inline std::string to_lower_case(std::string_view text) {
    std::string lower(text);
    for (char& character : lower) {
        if (character >= 'A' && character <= 'Z') {
            character = static_cast<char>(character - 'A' + 'a');
        }
    }
    return lower;
}

[[nodiscard]] inline std::string_view trim_whitespace(std::string_view text) {
    constexpr std::string_view whitespace = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
    return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/text.ipp>
#endif
