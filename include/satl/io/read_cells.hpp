#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/io/cell_file.hpp>

#include <algorithm>
#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl {

struct AnnotatedMatrix;

/// Reads several files as one data set: their cells in order, and the genes that all of them
/// have, joined by name. The annotation `sample` then names each cell's file.
[[nodiscard]] CellFile read_cells(const std::vector<std::filesystem::path>& paths,
                                  ReadOptions options = {}, const Context& context = {});

/// Reads .h5ad, .h5mu, 10x .h5, Matrix Market, loom or a text table, detected by content.
/// HDF5 matrices that are stored cell by cell stay on disk, and are streamed in each pass.
[[nodiscard]] inline CellFile read_cells(const std::filesystem::path& path,
                                         const ReadOptions& options = {},
                                         const Context& context = {}) {
    return read_cells(std::vector{path}, options, context);
}

/// Reads a host's AnnData object by the rules for an .h5ad file. The result holds copies of the
/// functions of `matrix`, and of no values that are stored cell by cell.
[[nodiscard]] CellFile read_annotated_matrix(const AnnotatedMatrix& matrix,
                                             const ReadOptions& options = {},
                                             const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/read_cells.ipp>
#endif
