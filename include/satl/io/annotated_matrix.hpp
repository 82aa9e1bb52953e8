#pragma once

#include <satl/core/detail/row_filter.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

namespace satl {

/// A host's cells in AnnData's data model, for read_annotated_matrix. Columns, layers and
/// embeddings are functions, which run on the calling thread and only if they are needed.
struct AnnotatedMatrix {
    /// The names and annotations of the cells, or of the genes. "" is a missing value.
    struct Frame {
        Names index{};
        std::map<std::string, std::function<Labels()>> columns{};
    };

    /// A matrix in memory. `read_rows` is that of a CellMatrix.
    struct Rows {
        Index row_count = 0;
        Index column_count = 0;
        std::function<void(RowRange, RowBlock&)> read_rows{};
        Index entry_count = 0;       ///< The number of stored values, or 0 if that is not known.
        bool is_gene_major = false;  ///< If the rows are genes, a transposed copy is made.
        detail::RowScan scan_rows{}; ///< That of a CsrView, if the matrix is one.
    };

    /// A matrix that stays in an .h5ad file.
    struct FileElement {
        std::filesystem::path file{};
        std::string name{}; ///< Its HDF5 path, such as "raw/X".
    };

    using Layer = std::variant<Rows, FileElement>;
    using Layers = std::map<std::string, std::function<Layer()>>;

    std::string origin = "the matrix"; ///< Its name in messages.
    Frame cells{};
    Frame genes{};
    std::optional<Frame> raw_genes{}; ///< The genes of the layer "raw", if they differ.
    Layers layers{};                  ///< By the names of ReadOptions::layer; "X" is the default.
    Layers embeddings{};              ///< By the names of ReadOptions::obsm.
};

} // namespace satl
