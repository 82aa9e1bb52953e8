#pragma once

#include <satl/core/config.hpp>
#include <satl/orthologs/pairs.hpp>

#include <filesystem>

namespace satl {

/// Reads a delimited homology table, gzipped or not, for `pair_genes`.
[[nodiscard]] OrthologTable read_orthologs(const std::filesystem::path& path);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/orthologs.ipp>
#endif
