#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace satl::detail {

// Conventional names of annotations, in order of preference. They match by `make_column_key`.
inline constexpr auto cell_name_columns = std::to_array<std::string_view>(
    {"CellID", "obs_names", "cell_names", "cell_name", "barcode", "barcodes", "cell_barcode",
     "bc_wells", "colnames", "cell", "cells", "cell_ids", "cell_index", "index"});
inline constexpr auto gene_symbol_columns = std::to_array<std::string_view>(
    {"Gene", "feature_name", "gene_symbols", "gene_symbol", "symbol", "gene_name", "gene_names",
     "gene_short_name", "external_gene_name", "hgnc_symbol", "mgi_symbol", "var_names", "name",
     "genes", "features", "feature", "hugo"});
inline constexpr auto gene_id_columns =
    std::to_array<std::string_view>({"gene_ids", "gene_id", "id", "ensembl_id", "ensembl_gene_id",
                                     "ensembl", "feature_id", "Accession", "rownames"});

/// The values of the first of `candidates` that exists and satisfies `accept`; empty if none does.
[[nodiscard]] inline Labels read_first_column(const LazyColumns& columns,
                                              std::span<const std::string_view> candidates,
                                              bool (*accept)(const Names&) = nullptr) {
    const Names names = get_keys(columns);
    for (const std::string_view candidate : candidates) {
        if (const auto index = find_column(names, candidate)) {
            Labels values = columns.at(names[*index])();
            if (accept == nullptr || accept(values)) {
                return values;
            }
        }
    }
    return {};
}

/// The conventional names of a column of gene symbols, then those of `columns` with that word.
[[nodiscard]] inline std::vector<std::string_view> list_symbol_columns(const LazyColumns& columns) {
    std::vector<std::string_view> candidates(std::from_range, gene_symbol_columns);
    for (const auto& [name, read] : columns) {
        if (const std::string key = make_column_key(name);
            key.contains("symbol") || key.contains("genename")) {
            candidates.emplace_back(name);
        }
    }
    return candidates;
}

/// For a file without an index: the first annotation whose values can be names, or an empty list.
[[nodiscard]] inline Names read_first_distinct_column(const LazyColumns& columns) {
    for (const auto& [name, read] : columns) {
        if (Labels values = is_cell_annotation_header(name) ? Labels{} : read();
            are_distinct_names(values)) {
            return values;
        }
    }
    return {};
}

} // namespace satl::detail
