#pragma once

#include <algorithm>
#include <string_view>

namespace satl::detail {

/// Text that a spreadsheet would evaluate is prefixed with an apostrophe, which the readers remove.
/// So is such text that already starts with apostrophes, or it would not round-trip.
[[nodiscard]] inline bool needs_formula_guard(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of("' \t\r\n"), text.size()));
    const bool is_negative_integer =
        text.size() > 1 && text.front() == '-' &&
        text.find_first_not_of("0123456789", 1) == std::string_view::npos;
    return !text.empty() && std::string_view("=+-@").contains(text.front()) && !is_negative_integer;
}

[[nodiscard]] inline std::string_view remove_formula_guard(std::string_view text) {
    return text.starts_with('\'') && needs_formula_guard(text) ? text.substr(1) : text;
}

} // namespace satl::detail
