#pragma once

#include <satl/core/error.hpp>

#include <concepts>
#include <stdexcept>

namespace satl::test {

/// The exception is not a satl::Error, so it fails a test and ends a fuzzer's run.
inline void require(bool condition, const char* message) {
    if (!condition) {
        throw std::logic_error(message);
    }
}

/// InputError is the only valid way to reject a file.
template <std::invocable Read> bool is_accepted(Read read) {
    try {
        static_cast<void>(read());
        return true;
    } catch (const InputError&) {
        return false;
    }
}

} // namespace satl::test
