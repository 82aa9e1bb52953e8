#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace satl {

/// How a text table is laid out. The other formats record it.
enum class Orientation : std::uint8_t { automatic, cells_in_rows, genes_in_rows };

struct ReadOptions {
    ValueKind kind = ValueKind::automatic;
    std::string layer{};         ///< A layer, "X" or "raw". By default X, unless that is scaled.
    std::string genome{};        ///< The genome to read, of a file with several.
    std::string gene_column{};   ///< The gene annotation that names the genes.
    std::string obsm{};          ///< An entry of obsm, to be read as ready features.
    std::string exclude_genes{}; ///< A Perl-compatible regular expression, such as "^AB_".
    Orientation orientation = Orientation::automatic;
    Names annotation_columns{}; ///< Further columns that describe cells, even if they hold numbers.
    bool as_stored = false;     ///< Accept a scaled or absent X, in order to describe the file.
    /// Bytes for a matrix that can't be streamed; 0 is half of the process's limit.
    std::int64_t memory_limit = 0;
    /// Bytes in which a compressed matrix is kept, so that later passes need not decompress it. At
    /// most an eighth of the process's limit is used.
    std::int64_t cache_limit = std::int64_t{1} << 30U;
};

/// A matrix from disk, with the annotations of its cells and genes.
struct CellFile {
    Dataset data;
    std::map<std::string, Labels> columns{}; ///< Annotations of the cells; "" is missing.
    /// Annotations that are read on demand: those of an atlas take gigabytes.
    std::map<std::string, std::function<Labels()>> deferred_columns{};
    Names gene_ids{}; ///< Alternative gene names, such as Ensembl ids; may be empty.
    std::string format{};
    Names embeddings{}; ///< Valid values of `ReadOptions::obsm`.
    Names layers{};     ///< Valid values of `ReadOptions::layer`, besides X.
    std::vector<std::filesystem::path> files{}; ///< Every file that was read.

    /// Of all annotations, deferred or not, sorted.
    [[nodiscard]] Names column_names() const {
        Names names;
        for (const auto& entry : columns) {
            names.push_back(entry.first);
        }
        for (const auto& entry : deferred_columns) {
            names.push_back(entry.first);
        }
        std::ranges::sort(names);
        return names;
    }

    /// The annotation of exactly this name, which must be one of `column_names()`.
    [[nodiscard]] Labels column(const std::string& name) const {
        return columns.contains(name) ? columns.at(name) : deferred_columns.at(name)();
    }
};

} // namespace satl
