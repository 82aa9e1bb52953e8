#pragma once

#include <satl/core/config.hpp>
#include <satl/core/error.hpp>
#include <satl/core/table.hpp>

#include <filesystem>

namespace satl {

/// Replaces `path` atomically. The format is RFC 4180 with LF line ends. Numbers get six
/// significant digits, and NaN is an empty field. Text that a spreadsheet would evaluate as a
/// formula is prefixed with an apostrophe.
void write_csv(const std::filesystem::path& path, const Table& table);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/write_csv.ipp>
#endif
