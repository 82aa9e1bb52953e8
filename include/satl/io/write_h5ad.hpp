#pragma once

#include <satl/core/config.hpp>
#include <satl/core/table.hpp>
#include <satl/core/types.hpp>
#include <satl/io/write_csv.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace satl {

/// A matrix that is computed in blocks of rows while it is written, as single-precision floats.
struct LazyMatrix {
    Names columns{};
    std::function<Matrix(RowRange)> compute_rows{};
    /// A larger matrix is compressed, since the file is built in memory.
    Index max_uncompressed_values = Index{1} << 25U;
};

/// Replaces `path` atomically with an AnnData file whose X has no columns. The first column of
/// `obs` names the cells; other text columns become categoricals, with "" missing. If cell names
/// repeat, the index is made unique and the first column is kept as well. `settings` is stored as
/// uns["satl"], and the columns of each of `lazy_obsm` as uns["<name>_columns"].
void write_h5ad(const std::filesystem::path& path, const Table& obs,
                const std::map<std::string, Matrix>& obsm,
                const std::map<std::string, std::string>& settings = {},
                const std::map<std::string, LazyMatrix>& lazy_obsm = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/write_h5ad.ipp>
#endif
