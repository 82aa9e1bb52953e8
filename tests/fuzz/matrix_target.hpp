#pragma once

#include "../io/support/sample.hpp"
#include "require.hpp"

#include <satl/io/detail/formats/loom.hpp>
#include <satl/io/read_cells.hpp>

#include <set>
#include <string>
#include <string_view>

namespace satl::test {

/// A small valid .h5ad file, one part of which is replaced by `bytes`.
inline Path write_corrupt_h5ad(TemporaryDirectory& directory, unsigned selector,
                               std::string_view bytes) {
    const Storage storage{
        H5T_NATIVE_UINT8, 8, {selector % 2 == 0 ? H5Z_FILTER_DEFLATE : detail::h5::lzf_filter}};
    Sample sample = Sample::random(3, 4);
    sample.values = Matrix{{1, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 3, 4}};
    Path path =
        sample.save_h5ad(directory / "cells.h5ad", static_cast<Layout>(selector / 2 % 2), storage);
    Numbers numbers;
    for (const char byte : bytes) {
        numbers.push_back(static_cast<signed char>(byte));
    }
    Hdf5Writer file(path);
    if (selector / 4 == 0) {
        file.overwrite_first_chunk("X/data", bytes);
    } else if (selector / 4 == 1) {
        file.set_attribute("X", "shape", Integers(numbers.begin(), numbers.end()));
    } else {
        file.write_numbers(selector / 4 == 2 ? "X/indptr" : "X/indices", numbers,
                           {H5T_NATIVE_INT64});
    }
    return path;
}

/// Every accepted file has a name for each cell, and each gene at most once in a row.
inline void require_invariants(const CellFile& file) {
    require(std::ssize(file.data.info().cells) == file.data.cell_count(), "a name for each cell");
    const RowBlock block = file.data.read({0, file.data.cell_count()});
    for (Index i = 0; i < block.rows(); ++i) {
        const SparseRow row = block.row(i);
        require(std::ssize(std::set(row.columns.begin(), row.columns.end())) == row.size(),
                "distinct columns");
    }
    for (const std::string& name : file.column_names()) {
        require(std::ssize(file.column(name)) == file.data.cell_count(),
                "one value per cell in each annotation");
    }
}

/// The readers of matrices. The first byte chooses one, and the second its options.
/// Returns whether the input was accepted.
inline bool fuzz_matrix_readers(std::string_view input) {
    static TemporaryDirectory directory;
    if (input.size() < 3) {
        return false;
    }
    const auto selector = static_cast<unsigned char>(input[1]);
    const std::string_view bytes = input.substr(2);
    ReadOptions options{.memory_limit = 1 << 26};
    Path path;
    switch (input[0]) {
    case 'h':
        path = write_corrupt_h5ad(directory, selector % 16, bytes);
        break;
    case 'm':
        path = Sample::random(3, 4).save_10x(directory, "10x/").parent_path();
        directory.write("10x/" + Names{"matrix.mtx", "barcodes.tsv", "features.tsv"}[selector % 3],
                        bytes);
        break;
    case 'x':
        return detail::decode_xml_references(std::string(bytes)).size() < bytes.size();
    default:
        path = directory.write("cells.txt", input[0] == 'z' ? gzipped(std::string(bytes)) : bytes);
        options.orientation = static_cast<Orientation>(selector % 3);
        options.kind = static_cast<ValueKind>(selector % 4);
    }
    return is_accepted([&] { require_invariants(read_cells(path, options, {.threads = 1})); });
}

} // namespace satl::test
