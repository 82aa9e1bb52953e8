#pragma once

#include <satl/core/config.hpp>

#include <filesystem>
#include <string_view>

namespace satl {

/// Replaces `path` atomically with a synced file, or throws OutputError and leaves it unchanged.
void write_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/write_file.ipp>
#endif
