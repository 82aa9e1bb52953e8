#include <satl/core/text.hpp>

#include <satl/core/floating_point.hpp>

namespace satl {

SATL_INLINE std::string format_message(std::string_view format, std::format_args arguments) {
    return std::vformat(format, arguments);
}

SATL_INLINE std::string fixed(double value, int decimals) {
    return std::format("{:.{}f}", value, decimals);
}

SATL_INLINE std::string format_number(double value) {
    return is_nan(value) ? "nan" : std::format("{}", value);
}

SATL_INLINE std::string format_list(std::span<const std::string> names, std::size_t max_count) {
    std::string text;
    for (std::size_t i = 0; i < std::min(max_count, names.size()); ++i) {
        text += (i == 0 ? "" : ", ") + names[i];
    }
    return names.size() > max_count ? std::format("{} and {} more", text, names.size() - max_count)
                                    : text;
}

} // namespace satl
