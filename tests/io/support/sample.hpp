#pragma once

#include "hdf5_writer.hpp"
#include "temporary_directory.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/random.hpp>

#include <cstdint>
#include <format>
#include <string>

namespace satl::test {

enum class Layout : std::uint8_t { csr, csc, dense };

/// The values of `matrix` as a dataset, or as the three arrays of compressed rows or columns.
inline void write_matrix(Hdf5Writer& file, const std::string& path, const Matrix& matrix,
                         Layout layout = Layout::csr, const Storage& storage = {}) {
    file.remove(path);
    if (layout == Layout::dense) {
        file.write_numbers(
            path, {matrix.data(), matrix.data() + matrix.size()}, storage,
            {static_cast<hsize_t>(matrix.rows()), static_cast<hsize_t>(matrix.cols())});
        return;
    }
    const Matrix stored = layout == Layout::csr ? matrix : matrix.transpose();
    Numbers offsets{0};
    Numbers indices;
    Numbers values;
    for (Index i = 0; i < stored.rows(); ++i) {
        for (Index j = 0; j < stored.cols(); ++j) {
            if (stored(i, j) != 0) {
                indices.push_back(static_cast<double>(j));
                values.push_back(stored(i, j));
            }
        }
        offsets.push_back(static_cast<double>(values.size()));
    }
    file.write_numbers(path + "/data", values, storage);
    file.write_numbers(path + "/indices", indices,
                       {H5T_NATIVE_INT32, storage.chunk_size, storage.filters});
    file.write_numbers(path + "/indptr", offsets, {H5T_NATIVE_INT64});
    file.set_encoding(path, layout == Layout::csr ? "csr_matrix" : "csc_matrix");
    file.set_attribute(path, "shape", Integers{matrix.rows(), matrix.cols()});
}

/// A data set that can save itself in every format, without the code under test.
struct Sample {
    Matrix values;
    Names cells;
    Names genes;
    Labels labels;

    static Sample random(Index cell_count, Index gene_count, Index seed = 0) {
        Random random(0, "sample", seed);
        Sample sample{Matrix(cell_count, gene_count), {}, {}, {}};
        for (double& value : sample.values.reshaped()) {
            value = random.uniform_index(3) == 0
                        ? static_cast<double>(random.uniform_index(1 + random.uniform_index(400)))
                        : 0;
        }
        for (Index i = 0; i < cell_count; ++i) {
            sample.cells.push_back(std::format("cell_{}", i));
            sample.labels.push_back(Names{"alpha", "T cell", ""}[i % 3]);
        }
        for (Index j = 0; j < gene_count; ++j) {
            sample.genes.push_back(std::format("Gene{}", j));
        }
        return sample;
    }

    [[nodiscard]] Sample select_genes(const Indices& indices) const {
        return {take_rows(values.transpose(), indices).transpose(), cells, gather(genes, indices),
                labels};
    }

    [[nodiscard]] std::string table(char separator = ',', bool genes_in_rows = false) const {
        const Matrix stored = genes_in_rows ? values.transpose() : values;
        std::string text;
        for (const std::string& name : genes_in_rows ? cells : genes) {
            text += separator + name;
        }
        for (Index i = 0; i < stored.rows(); ++i) {
            text += '\n' + (genes_in_rows ? genes : cells)[i];
            for (const double value : stored.row(i)) {
                text += separator + (value == 0 ? "0" : std::format("{}", value));
            }
        }
        return text + '\n';
    }

    [[nodiscard]] Path save_h5ad(Path path, Layout layout = Layout::csr,
                                 const Storage& storage = {}) const {
        std::filesystem::remove(path);
        Hdf5Writer file(path);
        write_matrix(file, "X", values, layout, storage);
        file.write_strings("obs/_index", cells);
        file.write_strings("obs/cell_type", labels);
        file.set_attribute("obs", "column-order", Names{"cell_type"});
        file.write_strings("var/_index", genes);
        return path;
    }

    [[nodiscard]] Path save_10x_h5(Path path) const {
        Hdf5Writer file(path);
        write_matrix(file, "matrix", values, Layout::csr,
                     {H5T_NATIVE_INT32, 1000, {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}});
        file.write_numbers("matrix/shape",
                           {static_cast<double>(genes.size()), static_cast<double>(cells.size())},
                           {H5T_NATIVE_INT32});
        file.write_strings("matrix/barcodes", cells);
        file.write_strings("matrix/features/name", genes);
        return path;
    }

    [[nodiscard]] Path save_loom(Path path) const {
        Hdf5Writer file(path);
        write_matrix(file, "matrix", values.transpose(), Layout::dense,
                     {H5T_NATIVE_FLOAT, 64, {H5Z_FILTER_DEFLATE}});
        file.write_strings("col_attrs/CellID", cells);
        file.write_strings("row_attrs/Gene", genes);
        return path;
    }

    /// `prefix` may contain a directory. Returns the matrix file.
    Path save_10x(TemporaryDirectory& directory, const std::string& prefix,
                  bool gzip = false) const {
        const auto write = [&](const std::string& name, const std::string& text) {
            return directory.write(prefix + name + (gzip ? ".gz" : ""),
                                   gzip ? gzipped(text) : text);
        };
        std::string barcodes;
        std::string features;
        std::string entries =
            std::format("%%MatrixMarket matrix coordinate real general\n%\n{} {} {}\n",
                        values.cols(), values.rows(), (values.array() != 0).count());
        for (Index i = 0; i < values.rows(); ++i) {
            barcodes += cells[i] + '\n';
            for (Index j = values.cols(); j-- > 0;) {
                entries +=
                    values(i, j) == 0 ? "" : std::format("{} {} {}\n", j + 1, i + 1, values(i, j));
            }
        }
        for (const std::string& gene : genes) {
            features += std::format("id_{}\t{}\tGene Expression\n", gene, gene);
        }
        write("barcodes.tsv", barcodes);
        write("features.tsv", features);
        return write("matrix.mtx", entries);
    }
};

} // namespace satl::test
