#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>

#include <filesystem>

namespace satl {

/// Plain HDF5 groups and datasets with checksums. Equal archives give equal bytes.
void write_archive(const std::filesystem::path& path, const Archive& archive);

[[nodiscard]] Archive read_archive(const std::filesystem::path& path);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/archive_file.ipp>
#endif
