#pragma once

#include <satl/core/config.hpp>
#include <satl/core/text.hpp>

#include <format>
#include <stdexcept>
#include <string>

namespace satl {

/// The base of all exceptions that satl throws. A message names the cause and the remedy.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message) : std::runtime_error(message) {}

    /// Takes the arguments of std::format.
    template <class... Arguments>
        requires(sizeof...(Arguments) > 0)
    explicit Error(std::format_string<const Arguments&...> format, const Arguments&... arguments)
        : std::runtime_error(format_message(format.get(), std::make_format_args(arguments...))) {}
};

/// The data or the options are invalid.
class InputError : public Error {
public:
    using Error::Error;
};

/// A result could not be written.
class OutputError : public Error {
public:
    using Error::Error;
};

/// The progress callback returned false.
class Cancelled : public Error {
public:
    Cancelled() : Error("cancelled") {}
};

} // namespace satl
