#include "support/checks.hpp"

#include <satl/io/detail/hdf5/chunk_addresses.hpp>
#include <satl/preprocess/log_expression.hpp>

#include <chrono>
#include <utility>

namespace h5ad_test {
using namespace satl;
using namespace satl::test;

/// A valid file of 3 cells and 4 genes, for a test to change.
struct H5adFixture {
    TemporaryDirectory directory;
    Sample sample{Matrix{{1, 0, 2, 0}, {0, 3, 0, 0}, {0, 0, 0, 4}},
                  {"a", "b", "c"},
                  {"G1", "G2", "G3", "G4"},
                  {"x", "y", ""}};
    Path path = sample.save_h5ad(directory / "cells.h5ad");

    [[nodiscard]] Hdf5Writer open_writer() const { return Hdf5Writer(path); }
    void replace_matrix(const std::string& name, const Matrix& matrix,
                        Layout layout = Layout::dense) const {
        Hdf5Writer file(path);
        write_matrix(file, name, matrix, layout);
    }
    void annotate_genes(const std::string& name, const Names& values) const {
        open_writer().write_strings("var/" + name, values);
        open_writer().set_attribute("var", "column-order", Names{name});
    }
    [[nodiscard]] Matrix read_values(const ReadOptions& options = {}) const {
        return to_dense(read_cells(path, options).data);
    }
};

TEST_CASE("every number type, chunking and filter gives the same values") {
    Sample sample = Sample::random(37, 23);
    sample.values = sample.values.cwiseMin(100);
    const TemporaryDirectory directory;
    for (const Storage& storage :
         std::vector<Storage>{{H5T_NATIVE_DOUBLE},
                              {H5T_NATIVE_INT8, 7},
                              {H5T_NATIVE_UINT16, 23, {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}},
                              {H5T_NATIVE_UINT64, 100, {H5Z_FILTER_SHUFFLE}},
                              {H5T_NATIVE_INT64, 9, {H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32}},
                              {H5T_NATIVE_INT32, 10, {H5Z_FILTER_SHUFFLE}, false},
                              {H5T_NATIVE_INT32, 10, {H5Z_FILTER_DEFLATE}, false},
                              {H5T_NATIVE_FLOAT, 100},
                              {H5T_IEEE_F32BE},
                              {H5T_STD_I16BE, 5, {H5Z_FILTER_DEFLATE}}}) {
        for (const Layout layout : {Layout::csr, Layout::csc, Layout::dense}) {
            const CellFile file = read_cells(
                sample.save_h5ad(directory / "a.h5ad", layout, storage), {.cache_limit = 0});
            check_equals_sample(file, sample);
            CHECK(to_dense(file.data.select_cells({30, 4, 5})) ==
                  take_rows(sample.values, {30, 4, 5}));
        }
    }
}

TEST_CASE("streamed rows equal those in memory, for any cache_limit") {
    const Sample sample = Sample::random(1200, 1500); // Three blocks of the cache.
    const TemporaryDirectory directory;
    const Path path = sample.save_h5ad(directory / "a.h5ad", Layout::csr,
                                       {H5T_NATIVE_FLOAT, 5000, {H5Z_FILTER_DEFLATE}});
    for (const std::int64_t cache_limit : {0, 500'000, 2'000'000, 100'000'000}) {
        const Dataset data = read_cells(path, {.cache_limit = cache_limit}).data;
        const Indices subset = Random(0, "some").sample(make_index_range(data.cell_count()), 50);
        CHECK(to_dense(data.select_cells(subset)) == take_rows(sample.values, subset));
        for (const int threads : {3, 1}) {
            CHECK(compute_max_difference(to_dense(data, {.threads = threads}), sample.values) == 0);
        }
    }
}

TEST_CASE("a scan of a file equals the normalisation of a matrix in memory") {
    const Sample sample = Sample::random(600, 1500); // Two blocks of the cache.
    const TemporaryDirectory directory;
    const auto normalize = [&](const Dataset& data) {
        return to_dense(log_normalize(data, GeneIndex::of(data), {3, 4, 250, 1499}, 1e4));
    };
    const Matrix expected = normalize({sample.values, {.genes = sample.genes}});
    const Indices subset{599, 3, 4, 5, 255, 256};
    const std::vector<std::uint8_t> flags(1500);
    const Storage compressed{H5T_NATIVE_FLOAT, 5000, {H5Z_FILTER_DEFLATE}};
    for (const auto& [layout, storage] :
         std::vector<std::pair<Layout, Storage>>{{Layout::csc, {H5T_NATIVE_DOUBLE}},
                                                 {Layout::csr, {H5T_NATIVE_UINT16}},
                                                 {Layout::csr, {H5T_NATIVE_FLOAT, 5000}},
                                                 {Layout::csr, compressed}}) {
        const Dataset data =
            read_cells(sample.save_h5ad(directory / "a.h5ad", layout, storage)).data;
        CHECK(data.scan_rows({7, 593}, flags, [](Index, SparseRow, const auto&) {}) == 593);
        CHECK(normalize(data) == expected);
        CHECK(normalize(data.select_cells(subset)) == take_rows(expected, subset));
    }
    CHECK(normalize(read_cells(directory / "a.h5ad", {.cache_limit = 1}).data) == expected);
}

TEST_CASE_FIXTURE(H5adFixture, "a file that changes between passes is an error") {
    const CellFile file = read_cells(path);
    check_equals_sample(file, sample);
    std::string bytes = read_file_bytes(path);
    const auto write_time = last_write_time(path);
    bytes.back() ^= 1;
    std::ofstream(path, std::ios::binary | std::ios::in) << bytes;
    last_write_time(path, write_time + std::chrono::seconds(1));
    CHECK_ERROR(to_dense(file.data), "changed while it was being read");
    resize_file(path, 100);
    CHECK_ERROR(to_dense(file.data), "changed while it was being read");
}

TEST_CASE_FIXTURE(H5adFixture, "unsorted and repeated indices and stored zeros are canonicalized") {
    open_writer().write_numbers("X/indptr", {0, 4, 5, 6}, {H5T_NATIVE_INT32});
    open_writer().write_numbers("X/indices", {2, 0, 3, 2, 1, 3}, {H5T_NATIVE_UINT8});
    open_writer().write_numbers("X/data", {1.5, 1, 0, 0.5, 3, 4});
    CHECK(read_values() == sample.values);
    CHECK(read_cells(path).data.read({0, 3}).values.size() == 4);
}

TEST_CASE_FIXTURE(H5adFixture, "a scaled X is replaced by counts, else by raw with its own genes") {
    replace_matrix("X", sample.values.array() - 1);
    CHECK_ERROR(read_values(), "has negative values");
    CHECK(read_values({.kind = ValueKind::features})(0, 1) == -1);
    replace_matrix("layers/spliced", sample.values);
    CHECK_ERROR(read_values(), "choose the counts with `layer`, from X, spliced");

    replace_matrix("raw/X", Matrix::Ones(3, 5), Layout::csr);
    open_writer().write_strings("raw/var/_index", {"A", "B", "C", "D", "E"});
    CHECK(read_cells(path).data.info().genes == Names{"A", "B", "C", "D", "E"});

    replace_matrix("layers/counts", sample.values, Layout::csc);
    Notes notes;
    check_equals_sample(read_cells(path, {}, notes.make_context()), sample);
    CHECK(notes.contains("X is scaled (it has negative values), so 'counts' is read"));
    CHECK(read_values({.layer = "raw"}).sum() == 15);
}

TEST_CASE_FIXTURE(H5adFixture, "an obsm entry is read as ready features") {
    const Matrix features{{-1, 0.5}, {0, 0}, {2, -3}};
    replace_matrix("obsm/X_scvi", features);
    CHECK(read_values({.obsm = "X_scvi"}) == features);
    open_writer().write_numbers("obsm/frame/u", {-1, 0, 2});
    open_writer().write_numbers("obsm/frame/v", {0.5, 0, -3});
    open_writer().set_attribute("obsm/frame", "column-order", Names{"u", "v"});
    CHECK(read_values({.obsm = "frame"}) == features);
    CHECK_ERROR(read_values({.obsm = "X_pca"}), "it has X_scvi, frame");
}

TEST_CASE_FIXTURE(H5adFixture, "gene annotations choose the genes and their names") {
    annotate_genes("feature_types",
                   {"Gene Expression", "Antibody Capture", "Gene Expression", "Custom"});
    check_equals_sample(read_cells(path), sample.select_genes({0, 2}));
    annotate_genes("modality", {"RNA", "Peaks", "RNA", "Peaks"});
    check_equals_sample(read_cells(path), sample.select_genes({0, 2}));

    annotate_genes("feature_type", {"protein_coding", "lncRNA", "lncRNA", "lncRNA"});
    check_equals_sample(read_cells(path), sample);
    annotate_genes("genome", {"mm10", "hg38", "hg38", "mm10"});
    check_equals_sample(read_cells(path, {.genome = "hg38"}), sample.select_genes({1, 2}));
    annotate_genes("symbol", {"Ins1", "Gcg", "", "Sst"});
    const CellFile file = read_cells(path, {.gene_column = "symbol"});
    CHECK(file.data.info().genes == Names{"Ins1", "Gcg", "G3", "Sst"});
    CHECK(file.gene_ids == sample.genes);
}

TEST_CASE_FIXTURE(H5adFixture, "nullable and categorical columns are decoded; others are named") {
    open_writer().remove("obs/_index");
    open_writer().write_strings("obs/_index/values", sample.cells);
    open_writer().write_numbers("obs/_index/mask", {0, 0, 0}, {H5T_NATIVE_INT8});
    open_writer().set_encoding("obs/_index", "nullable-string-array");
    open_writer().remove("obs/cell_type");
    open_writer().write_numbers("obs/cell_type/categories", {7, 0.1});
    open_writer().write_numbers("obs/cell_type/codes", {1, -1, 0}, {H5T_NATIVE_INT8});
    open_writer().set_encoding("obs/cell_type", "categorical");
    check_equals_sample(read_cells(path), sample);
    CHECK(read_labels(read_cells(path)) == Labels{"0.1", "", "7"});

    open_writer().write_numbers("obs/cell_type/codes", {1, 2, 0}, {H5T_NATIVE_INT8});
    CHECK_ERROR(read_labels(read_cells(path)), "has the code 2 but only 2 categories");
    open_writer().set_encoding("obs/cell_type", "awkward-array");
    check_equals_sample(read_cells(path), sample); // An unread column is no error.
    CHECK_ERROR(read_labels(read_cells(path)), "obs/cell_type has the encoding 'awkward-array'");
}

TEST_CASE_FIXTURE(H5adFixture, "an inconsistent file is refused") {
    const Storage int64_storage{H5T_NATIVE_INT64};
    std::string cause;
    SUBCASE("index") {
        open_writer().write_numbers("X/indices", {0, 4, 1, 3}, int64_storage);
        cause = "X/indices holds an index outside 0 to 3";
    }
    SUBCASE("index that would wrap into range") {
        open_writer().write_numbers("X/indices", {0, 0x1p32 + 2, 1, 3}, int64_storage);
        cause = "X/indices holds an index outside";
    }
    SUBCASE("offsets") {
        open_writer().write_numbers("X/indptr", {0, 3, 2, 4}, int64_storage);
        cause = "indptr does not increase";
    }
    SUBCASE("shape") {
        open_writer().set_attribute("X", "shape", Integers{3, 1LL << 40});
        cause = "the limits are";
    }
    SUBCASE("names") {
        open_writer().write_strings("obs/_index", {"a", "b"});
        cause = "3 cells and 4 genes, but names 2 and 4";
    }
    SUBCASE("declared size") {
        open_writer().write_numbers("X", {}, {H5T_NATIVE_FLOAT, 100}, {1'000'000, 1'000'000});
        cause = "which a file of this size can't hold";
    }
    SUBCASE("values that were never stored") {
        open_writer().write_numbers("X/indptr", {}, int64_storage, {4});
        cause = "X/indptr declares more values than it stores";
    }
    SUBCASE("chunk") {
        open_writer().write_numbers("X/data", {1, 2, 3, 4},
                                    {H5T_NATIVE_FLOAT, 4, {H5Z_FILTER_DEFLATE}});
        open_writer().overwrite_first_chunk("X/data", "no deflate stream");
        cause = "X/data has a chunk at position 0 that does not decompress";
    }
    SUBCASE("filter") {
        open_writer().write_numbers("X/data", {1, 2, 3, 4}, {H5T_NATIVE_FLOAT, 4, {32123}});
        cause = "X/data is compressed with the HDF5 filter 32123";
    }
    SUBCASE("value") {
        open_writer().write_numbers("X/data", {1, 2, std::nan(""), 4});
        cause = "cell b, column G2 holds nan";
    }
    SUBCASE("link to another file") {
        open_writer().link_to_file("X", sample.save_h5ad(directory / "other.h5ad"));
        cause = "X is a link to another file";
    }
    CHECK_ERROR(read_values(), cause);
}

TEST_CASE("uncompressed chunks are read at their file offsets") {
    const Sample sample = Sample::random(300, 200);
    const TemporaryDirectory directory;
    const Path path = sample.save_h5ad(directory / "a.h5ad", Layout::csr, {H5T_NATIVE_FLOAT, 30});
    const detail::h5::Node values = detail::h5::Node(path)["X/data"];
    const Blocks chunks{values.shape().front(), 30};
    CHECK(std::ssize(detail::h5::locate_chunks(values, chunks, 30 * sizeof(float))) ==
          chunks.count());
    const CellFile file = read_cells(path);
    check_equals_sample(file, sample);
    CHECK(to_dense(file.data.select_cells({299, 45, 0})) == take_rows(sample.values, {299, 45, 0}));
}

TEST_CASE("transposition keeps every value, for every packed type") {
    const TemporaryDirectory directory;
    for (const double value : {1.0, 60'000.0, 0.5, 0.1}) {
        // Several blocks of genes and groups of cells, and gene indices beyond 16 bits.
        for (const auto& [cell_count, gene_count] : {std::pair{600, 1500}, {3, 70'000}}) {
            Sample sample = Sample::random(cell_count, gene_count);
            sample.values = sample.values.cwiseMin(255);
            sample.values(1, gene_count - 1) = value;
            check_equals_sample(read_cells(sample.save_h5ad(directory / "a.h5ad", Layout::csc,
                                                            {H5T_NATIVE_DOUBLE})),
                                sample);
        }
    }
}

TEST_CASE_FIXTURE(H5adFixture, "the host may call H5close before or between reads") {
    for (int repetition = 0; repetition < 2; ++repetition) {
        CHECK(sample.save_h5ad(path, Layout::csr, {H5T_NATIVE_FLOAT, 2, {H5Z_FILTER_DEFLATE}}) ==
              path);
        std::optional<CellFile> file = read_cells(path, {.cache_limit = 0});
        H5close();
        const detail::h5::Handle host_file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
        const detail::h5::Handle host_dataset = H5Oopen(host_file, "X/indptr", H5P_DEFAULT);
        check_equals_sample(*file, sample);
        check_equals_sample(read_cells(path), sample);
        file.reset();
        CHECK(H5Iis_valid(host_dataset) > 0);
    }
}

TEST_CASE_FIXTURE(H5adFixture, "the host may have the file open with other access properties") {
    const detail::h5::Handle access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    for (const unsigned mode : {H5F_ACC_RDONLY, H5F_ACC_RDWR}) {
        const detail::h5::Handle host_file = H5Fopen(path.c_str(), mode, access);
        REQUIRE(host_file >= 0);
        check_equals_sample(read_cells(path), sample);
    }
}

TEST_CASE_FIXTURE(H5adFixture,
                  "a format version beyond the HDF5 library's is not reported as damage") {
    std::string bytes = read_file_bytes(path);
    bytes[8] = 9; // The superblock version.
    const std::string message =
        get_error_message([&] { return read_cells(directory.write("new.h5ad", bytes)); });
    CHECK(message.contains("needs a newer HDF5"));
    CHECK(!message.contains("damaged"));
}

TEST_CASE_FIXTURE(H5adFixture, "a string that is not UTF-8 is rejected with its index") {
    for (const char* const label : {"caf\xe9", "\xed\xa0\x80", "\xc3"}) {
        open_writer().write_strings("obs/cell_type", {"é", label, ""});
        CHECK_ERROR(read_cells(path).column("cell_type"),
                    "obs/cell_type: the string at index 1 is not valid UTF-8");
    }
}

TEST_CASE("strings of any length are read from several heap collections") {
    Sample sample = Sample::random(5000, 2);
    sample.cells[7] = std::string(100'000, 'x');
    const TemporaryDirectory directory;
    const Path path = sample.save_h5ad(directory / "a.h5ad");
    check_equals_sample(read_cells(path), sample);
    CHECK(read_cells(path).column("cell_type") == sample.labels);
}

TEST_CASE_FIXTURE(H5adFixture, "a corrupt string heap is an InputError") {
    const std::string original = read_file_bytes(path);
    Index heap_error_count = 0;
    const auto corrupt_bytes = [&](std::size_t offset, std::size_t count) {
        for (std::size_t index = offset; index < offset + count; ++index) {
            for (const char byte : {'\0', '\x7f'}) {
                std::string bytes = original;
                bytes[index] = byte;
                try {
                    CHECK(read_cells(directory.write("corrupt.h5ad", bytes)).data.cell_count() ==
                          3);
                } catch (const InputError& error) {
                    heap_error_count += static_cast<Index>(
                        std::string_view(error.what()).contains("heap is corrupt"));
                }
            }
        }
    };
    corrupt_bytes(original.find("GCOL"), 64); // The header of the collection, and two objects.
    CHECK(std::exchange(heap_error_count, 0) >= 30);
    const haddr_t descriptor_offset = H5Dget_offset(detail::h5::Node(path)["obs/_index"].id());
    corrupt_bytes(descriptor_offset, 16);
    CHECK(heap_error_count >= 16);
}

TEST_CASE_FIXTURE(H5adFixture, "symbols name the genes of an index of ids") {
    const Names ids{"ENSG00000000001", "ENSG00000000002", "ENSG00000000003", "ENSG00000000004"};
    open_writer().write_strings("var/_index", ids);
    for (const char* const column : {"feature_symbol", "Gene symbol (HGNC)", "gene_name_unique"}) {
        annotate_genes(column, sample.genes);
        CHECK(read_cells(path).data.info().genes == sample.genes);
    }
    annotate_genes("feature_name", {"MT-CO1", "nan", "INS", "nan"});
    const CellFile file = read_cells(path);
    CHECK(file.data.info().genes == Names{"MT-CO1", ids[1], "INS", ids[3]});
    CHECK(file.gene_ids == ids);
    CHECK(read_cells(path, {.gene_column = "index"}).data.info().genes == ids);

    sample.genes = ids;
    CHECK(
        read_cells(std::vector{path, sample.save_h5ad(directory / "ids.h5ad")}).data.info().genes ==
        ids);
}

TEST_CASE_FIXTURE(H5adFixture, "row numbers are not names") {
    open_writer().write_strings("var/_index", {"0", "1", "2", "3"});
    CHECK(read_cells(path).data.info().genes.empty());
    annotate_genes("gene_symbols", sample.genes);
    open_writer().write_strings("obs/_index", {"0", "4", "7"});
    open_writer().write_strings("obs/barcode", sample.cells);
    open_writer().set_attribute("obs", "column-order", Names{"barcode"});
    const CellFile file = read_cells(path);
    check_equals_sample(file, sample);
    CHECK(file.gene_ids.empty());

    annotate_genes("index", sample.genes); // pandas' reset_index()
    open_writer().move("obs/barcode", "obs/index");
    open_writer().set_attribute("obs", "column-order", Names{"index"});
    check_equals_sample(read_cells(path), sample);
    annotate_genes("x", sample.genes);
    check_equals_sample(read_cells(path), sample);
}

TEST_CASE_FIXTURE(H5adFixture, "a file without RNA features names the features that it has") {
    open_writer().write_strings("var/_index",
                                {"chr1:100-600", "1-300-800", "chrX_500_900", "KI270.1:1-200"});
    Notes notes;
    CHECK(to_dense(read_cells(path, {}, notes.make_context()).data) == sample.values);
    CHECK(notes.contains("no RNA features, only Peaks"));
    annotate_genes("feature_types", Names(4, "Antibody Capture"));
    CHECK(to_dense(read_cells(path, {}, notes.make_context()).data) == sample.values);
    CHECK(notes.contains("no RNA features, only Antibody Capture"));
}

TEST_CASE_FIXTURE(H5adFixture, "genes that CELLxGENE zeroed come from raw, or are left out") {
    Matrix zeroed = sample.values;
    zeroed.col(1).setZero();
    replace_matrix("X", zeroed);
    annotate_genes("feature_is_filtered", {"False", "True", "False", "False"});
    check_equals_sample(read_cells(path), sample.select_genes({0, 2, 3}));
    replace_matrix("raw/X", sample.values);
    open_writer().write_strings("raw/var/_index", sample.genes);
    check_equals_sample(read_cells(path), sample);
    check_equals_sample(read_cells(path, {.layer = "X"}), sample.select_genes({0, 2, 3}));
}

TEST_CASE_FIXTURE(H5adFixture, "anndata 0.14's frames and dictionaries have numbered members") {
    open_writer().move("obs/cell_type", "obs/column_0");
    open_writer().move("obs/_index", "obs/column_1");
    open_writer().write_strings("obs/columns", {"a/b", ""});
    open_writer().set_attribute("obs", "df:index", Integers{1});
    open_writer().set_attribute("obs", "encoding-version", Names{"0.3.0"});
    for (const std::string dict : {"layers", "obsm"}) {
        replace_matrix(dict + "/item_0", 2 * sample.values);
        open_writer().write_strings(dict + "/keys", {"doubled"});
        open_writer().set_attribute(dict, "encoding-version", Names{"0.2.0"});
    }
    check_equals_sample(read_cells(path), sample);
    CHECK(read_cells(path).column("a/b") == sample.labels);
    CHECK(read_cells(path).layers == Names{"doubled"});
    CHECK(read_values({.layer = "doubled"}) == 2 * sample.values);
    CHECK(read_values({.obsm = "doubled"}) == 2 * sample.values);
    open_writer().set_attribute("var", "encoding-version", Names{"0.9.0"});
    CHECK_ERROR(read_values(), "0.9.0, which satl does not read");
}

TEST_CASE_FIXTURE(H5adFixture,
                  "a MuData file gives its RNA modality and the container's annotations") {
    for (const std::string member : {"X", "obs", "var"}) {
        open_writer().move(member, "mod/RNA/" + member);
    }
    replace_matrix("mod/atac/X", Matrix::Ones(4, 2));
    open_writer().write_strings("obs/_index", {"c", "d", "a", "b"});
    open_writer().write_strings("obs/donor", {"3", "4", "1", "2"});
    open_writer().set_attribute("obs", "column-order", Names{"donor"});
    open_writer().write_numbers("obsmap/RNA", {3, 0, 1, 2}, {H5T_NATIVE_UINT32});
    check_equals_sample(read_cells(path), sample);
    CHECK(read_cells(path).column("cell_type") == sample.labels);
    CHECK(read_cells(path).column("donor") == Labels{"1", "2", "3"});
    open_writer().move("mod/RNA", "mod/expression");
    Notes notes;
    check_equals_sample(read_cells(path, {}, notes.make_context()), sample);
    CHECK(notes.contains("the modality expression is read as RNA"));
    open_writer().remove("mod/expression");
    CHECK_ERROR(read_values(), "no modality named rna, only atac");
}

} // namespace h5ad_test
