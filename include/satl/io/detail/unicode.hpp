#pragma once

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace satl::detail {

[[nodiscard]] inline bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// The composed form (NFC), or nullopt if `text` is not valid UTF-8.
[[nodiscard]] inline std::optional<std::string> normalize_unicode(std::string_view text) {
    if (is_ascii(text)) {
        return std::string(text);
    }
    utf8proc_uint8_t* bytes = nullptr;
    const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &bytes, UTF8PROC_COMPOSE);
    const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
    return length < 0 ? std::nullopt : std::optional(std::string(bytes, bytes + length));
}

} // namespace satl::detail
