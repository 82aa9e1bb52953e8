#pragma once

#include <satl/io/annotated_matrix.hpp>
#include <satl/io/detail/formats/h5ad.hpp>
#include <satl/io/detail/matrix/canonicalize_rows.hpp>

#include <string>
#include <utility>
#include <variant>

namespace satl::detail {

/// Rows in memory get the checks and the canonical form that those of a file get.
[[nodiscard]] inline StoredLayer open_annotated_layer(AnnotatedMatrix::Layer layer,
                                                      const std::string& location) {
    if (const auto* const element = std::get_if<AnnotatedMatrix::FileElement>(&layer)) {
        return open_anndata_matrix(h5::Node(element->file)[element->name]);
    }
    auto& rows = std::get<AnnotatedMatrix::Rows>(layer);
    RowSource source{.row_count = rows.row_count,
                     .column_count = rows.column_count,
                     .block_rows = compute_block_rows(rows.row_count, rows.entry_count),
                     .entry_count = rows.entry_count};
    source.read = [read = std::move(rows.read_rows), column_count = rows.column_count,
                   location](RowRange range, RowBlock& block) {
        const Index first_row = block.rows();
        read(range, block);
        if (block.rows() != first_row + range.count) {
            throw InputError("{}: read_rows appended {} rows, expected {}", location,
                             block.rows() - first_row, range.count);
        }
        if (!RowCanonicalizer(column_count).canonicalize_block(block, first_row)) {
            throw InputError("{} has a sparse index outside [0, {})", location, column_count);
        }
    };
    source.scan = std::move(rows.scan_rows);
    return {std::move(source), rows.is_gene_major};
}

[[nodiscard]] inline StoredLayers list_annotated_layers(const AnnotatedMatrix::Layers& layers,
                                                        const std::string& origin) {
    StoredLayers stored_layers;
    for (const auto& [name, open] : layers) {
        stored_layers[name] = [&open, location = std::format("{}: {}", origin, name)] {
            return open_annotated_layer(open(), location);
        };
    }
    return stored_layers;
}

[[nodiscard]] inline LoadedMatrix load_annotated_matrix(const AnnotatedMatrix& matrix,
                                                        const ReadRequest& request) {
    AnnDataElements elements{
        .obs = {matrix.cells.index, matrix.cells.columns},
        .read_var = [&] { return AnnDataFrame{matrix.genes.index, matrix.genes.columns}; },
        .layers = list_annotated_layers(matrix.layers, matrix.origin),
        .embeddings = list_annotated_layers(matrix.embeddings, matrix.origin)};
    if (matrix.raw_genes) {
        elements.read_raw_var = [&] {
            return AnnDataFrame{matrix.raw_genes->index, matrix.raw_genes->columns};
        };
    }
    LoadedMatrix loaded = load_anndata(std::move(elements), request);
    loaded.format = "AnnData in memory";
    return loaded;
}

} // namespace satl::detail
