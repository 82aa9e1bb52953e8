#pragma once

#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>

#include <string_view>

namespace satl::detail {

/// Throws unless there are `size` codes in [first, end).
inline void require_codes(std::string_view name, const Codes& codes, Index size, Code first,
                          Code end) {
    if (std::ssize(codes) != size) {
        throw InputError("{} must have {} entries, got {}", name, size, codes.size());
    }
    for (const Code code : codes) {
        if (code < first || code >= end) {
            throw InputError("{} must be in [{}, {}), got {}", name, first, end, code);
        }
    }
}

} // namespace satl::detail
