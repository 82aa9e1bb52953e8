#pragma once

#include <satl/core/types.hpp>

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace satl::detail {

[[nodiscard]] constexpr bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/// Reads up to 15 digits at `position`, and moves past them. The text must end in a non-digit.
[[nodiscard]] inline std::int64_t scan_digits(const char*& position) {
    std::int64_t number = 0;
    for (int digits = 0; is_digit(*position) && digits < 15; ++digits) {
        number = 10 * number + (*position++ - '0');
    }
    return number;
}

/// Reads a finite number at `position`, and moves past it. Returns false if there is none.
[[nodiscard]] inline bool scan_decimal(const char*& position, const char* end, double& number,
                                       char mark = '.') {
    const auto result = fast_float::from_chars_advanced(
        position, end, number, fast_float::parse_options(fast_float::chars_format::general, mark));
    position = result.ptr;
    // An underflow is out of range, and gives 0.
    return result.ec != std::errc::invalid_argument && std::isfinite(number);
}

/// A whole field as a finite number, with a decimal point or comma.
[[nodiscard]] inline std::optional<double> parse_number(std::string_view text) {
    constexpr std::string_view unicode_minus = "\xe2\x88\x92";
    const bool is_negative = text.starts_with(unicode_minus);
    if (is_negative || text.starts_with('+')) {
        text.remove_prefix(is_negative ? unicode_minus.size() : 1);
        if (text.starts_with('-')) {
            return std::nullopt;
        }
    }
    const char* position = text.data();
    const char* const end = position + text.size();
    double number = 0;
    if (!scan_decimal(position, end, number,
                      text.find(',') != std::string_view::npos ? ',' : '.') ||
        position != end) {
        return std::nullopt;
    }
    return is_negative ? -number : number;
}

/// The marks in a table's numbers, to distinguish decimal marks from thousands separators.
struct DecimalMarks {
    struct Example {
        Index line = 0;
        std::string text{};
    };

    Example point{};
    Example comma{};
    bool has_unambiguous_decimal =
        false; ///< Some mark is at a position where no thousands separator can be.

    void record(std::string_view number, Index line) {
        const auto position = number.find_first_of(".,");
        if (position == std::string_view::npos) {
            return;
        }
        if (Example& first = number[position] == '.' ? point : comma; first.line == 0) {
            first = {line, std::string(number)};
        }
        const auto sign = static_cast<std::size_t>(number.starts_with('-'));
        has_unambiguous_decimal |= number.size() != position + 4 || position == sign ||
                                   position > sign + 3 || number[sign] == '0';
    }

    void merge(const DecimalMarks& other) {
        point = point.line != 0 ? point : other.point;
        comma = comma.line != 0 ? comma : other.comma;
        has_unambiguous_decimal |= other.has_unambiguous_decimal;
    }
};

} // namespace satl::detail
