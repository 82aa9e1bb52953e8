#include "support/checks.hpp"

#include <satl/io/gene_patterns.hpp>
#include <satl/io/limits.hpp>

namespace read_cells_test {
using namespace satl;
using namespace satl::test;

std::vector<Path> save_in_every_format(const Sample& sample, TemporaryDirectory& directory) {
    const Storage compressed{H5T_NATIVE_FLOAT, 50, {H5Z_FILTER_DEFLATE}};
    return {sample.save_h5ad(directory / "csr.h5ad"),
            sample.save_h5ad(directory / "csr_gzip.h5ad", Layout::csr, compressed),
            sample.save_h5ad(directory / "csc.h5ad", Layout::csc),
            sample.save_h5ad(directory / "dense.h5ad", Layout::dense),
            sample.save_h5ad(directory / "dense_gzip.h5ad", Layout::dense, compressed),
            sample.save_10x_h5(directory / "10x.h5"),
            sample.save_loom(directory / "cells.loom"),
            sample.save_10x(directory, "plain/").parent_path(),
            sample.save_10x(directory, "geo/GSM1_", true),
            directory.write("cells.csv", sample.table()),
            directory.write("genes.tsv.gz", gzipped(sample.table('\t', true))),
            directory.write("without_extension", sample.table(' ', true))};
}

TEST_CASE("one data set reads the same from every format, in any order of genes") {
    for (Index seed = 0; seed < 6; ++seed) {
        Random random(0, "shape", seed);
        // The first is larger than a block of rows; the others have odd sizes.
        const Index genes = 2 + random.uniform_index(70);
        const Sample sample =
            Sample::random(seed == 0 ? 700 : 2 + random.uniform_index(80), genes, seed)
                .select_genes(random.shuffle(make_index_range(genes)));
        TemporaryDirectory directory;
        for (const Path& path : save_in_every_format(sample, directory)) {
            CAPTURE(seed);
            CAPTURE(path);
            const CellFile file = read_cells(path, {}, {.threads = 1 + static_cast<int>(seed % 3)});
            check_equals_sample(file, sample);
            const Indices subset = random.sample(make_index_range(sample.values.rows()), 20);
            CHECK(compute_max_difference(to_dense(file.data.select_cells(subset)),
                                         take_rows(sample.values, subset)) == 0);
        }
    }
}

TEST_CASE("names are opaque text, and fractions, empty cells and repeats are kept") {
    Sample sample = Sample::random(9, 12);
    sample.genes[0] = "nan";
    sample.genes[1] = "NA";
    sample.genes[3] = sample.genes[2];
    sample.genes[4] = "1-Mar";
    sample.cells[5] = sample.cells[4];
    sample.values(0, 0) = 1.25;
    sample.values.row(8).setZero();
    sample.values.col(11).setZero();
    TemporaryDirectory directory;
    for (const Path& path : save_in_every_format(sample, directory)) {
        if (path.extension() != ".h5") { // Cell Ranger's holds integers.
            CAPTURE(path);
            Notes notes;
            check_equals_sample(read_cells(path, {}, notes.make_context()), sample);
            CHECK(notes.contains("1 repeated cell name (cell_4)"));
        }
    }
}

TEST_CASE("exclude_genes removes features, in every format") {
    Sample sample = Sample::random(5, 6);
    sample.genes[1] = "AB_CD3";
    sample.genes[4] = "TAB_1";
    TemporaryDirectory directory;
    for (const Path& path : save_in_every_format(sample, directory)) {
        check_equals_sample(read_cells(path, {.exclude_genes = R"((?i)^ab_\w+\d$)"}),
                            sample.select_genes({0, 2, 3, 4, 5}));
    }
    CHECK_ERROR(read_cells(directory / "cells.csv", {.exclude_genes = "("}),
                "`exclude_genes` must be a regular expression");
    CHECK_ERROR(read_cells(directory / "cells.csv", {.exclude_genes = "."}), "has no genes");
}

TEST_CASE("an option that does not apply to a file is refused, not ignored") {
    TemporaryDirectory directory;
    for (const Path& path : save_in_every_format(Sample::random(5, 6), directory)) {
        CAPTURE(path);
        CHECK_ERROR(read_cells(path, {.layer = "counts"}), "no layer 'counts'");
        CHECK_ERROR(read_cells(path, {.obsm = "X_pca"}), "no obsm entry 'X_pca'");
        CHECK_ERROR(read_cells(path, {.genome = "mm10"}), "no genome 'mm10'");
        CHECK_ERROR(read_cells(path, {.gene_column = "symbol"}), "no gene column 'symbol'");
    }
}

TEST_CASE("only formats that are streamed may exceed the memory limit") {
    const Sample sample = Sample::random(200, 50);
    TemporaryDirectory directory;
    for (const Path& path : save_in_every_format(sample, directory)) {
        CAPTURE(path);
        const ReadOptions low_memory{.memory_limit = 1000, .cache_limit = 0};
        if (path.extension().string().starts_with(".h5") && path.stem() != "csc") {
            check_equals_sample(read_cells(path, low_memory), sample);
        } else {
            CHECK_ERROR(read_cells(path, low_memory), "Save it as .h5ad with a CSR matrix");
        }
    }
}

TEST_CASE("a truncated file is refused by name") {
    TemporaryDirectory directory;
    for (const Path& path : save_in_every_format(Sample::random(40, 30), directory)) {
        const Path file = is_directory(path) ? path / "matrix.mtx" : path;
        std::string bytes = read_file_bytes(file);
        // Text that ends with a whole line is a valid, shorter table.
        bytes.resize(std::min(bytes.find('\n', bytes.size() / 2), bytes.size() - 1) - 20);
        directory.write(file.lexically_relative(directory.path()).string(), bytes);
        CAPTURE(path);
        CHECK_ERROR(to_dense(read_cells(path).data), file.filename().string());
    }
}

TEST_CASE("the XML references of older loom files are decoded") {
    const TemporaryDirectory directory;
    const Path path = Sample::random(2, 3).save_loom(directory / "cells.loom");
    Hdf5Writer(path).write_strings("col_attrs/label", {"na&#239;ve", "R&D &#x; &#"});
    CHECK(read_labels(read_cells(path)) == Labels{"naïve", "R&D &#x; &#"});
}

TEST_CASE("reading text can be cancelled") {
    TemporaryDirectory directory;
    const Path path = directory.write("cells.csv", Sample::random(5, 6).table());
    CHECK_THROWS_AS(static_cast<void>(read_cells(
                        path, {}, {.on_progress = [](const Progress&) { return false; }})),
                    Cancelled);
}

TEST_CASE("the error for an unsupported file names its format") {
    using namespace std::string_literals;
    TemporaryDirectory directory;
    const auto read_bytes = [&](std::string_view name, std::string_view bytes) {
        return read_cells(directory.write(name, bytes));
    };
    CHECK_ERROR(read_cells(directory / "absent.h5ad"), "can't open");
    CHECK_ERROR(read_cells(directory.path()), "without a readable .mtx");
    CHECK_ERROR(read_bytes("empty.csv", ""), "is empty");
    CHECK_ERROR(read_bytes("seurat", gzipped("X\n\0\0\0\3"s)), "readRDS()");
    CHECK_ERROR(read_bytes("seurat.RData", "BZh9"), "load()");
    CHECK_ERROR(read_bytes("book.xlsx", "PK\3\4\0\0"s), "workbook");
    CHECK_ERROR(read_bytes("wide.txt", "\xff\xfe,\0a\0"s), "UTF-16");
    CHECK_ERROR(read_bytes("cells.h5ad.gz", gzipped("\x89HDF\r\n\x1a\n")), "extract it first");
    CHECK_ERROR(read_bytes("noise.h5ad", "\1\0\2"s), "is not .h5ad");
    directory.write("store/zarr.json", "{}");
    CHECK_ERROR(read_cells(directory / "store"), "is a Zarr store; convert it");
    Hdf5Writer(directory / "x.h5seurat").write_numbers("assays/RNA/counts", {1});
    CHECK_ERROR(read_cells(directory / "x.h5seurat"), "LoadH5Seurat");
    Hdf5Writer(directory / "other.h5").write_numbers("weights", {1});
    CHECK_ERROR(read_cells(directory / "other.h5"), "it holds weights");
}

TEST_CASE("loom names come from attributes of any name, and compound attributes are skipped") {
    const TemporaryDirectory directory;
    const Sample sample = Sample::random(6, 5);
    const Path path = sample.save_loom(directory / "cells.loom");
    Hdf5Writer(path).move("col_attrs/CellID", "col_attrs/my_index");
    Hdf5Writer(path).move("row_attrs/Gene", "row_attrs/locus");
    Hdf5Writer(path).write_numbers("col_attrs/area", {1, 2, 3, 4, 5, 6});
    const detail::h5::Handle point = H5Tcreate(H5T_COMPOUND, sizeof(double));
    H5Tinsert(point, "_X", 0, H5T_NATIVE_DOUBLE);
    Hdf5Writer(path).write_numbers("col_attrs/Embedding", {}, {point}, {6});
    const CellFile file = read_cells(path);
    check_equals_sample(file, sample);
    CHECK(file.column_names() == Names{"area", "my_index"});

    std::filesystem::copy_file(path, directory / "numbered.loom");
    Hdf5Writer(directory / "numbered.loom").write_numbers("col_attrs/CellID", {0, 1, 2, 3, 4, 5});
    check_equals_sample(read_cells(directory / "numbered.loom"), sample);
}

TEST_CASE("mitochondrial genes are given by name, id or pattern") {
    const CellFile file{
        .data = Dataset(Matrix(Matrix::Ones(1, 4)), {.genes = {"ATMG1", "ND1", "CCND1", "COX1"}}),
        .gene_ids = {"a", "b", "c", "d"}};
    Notes notes;
    const Names genes = expand_mitochondrial_genes({"^ATMG\\d", "ND1", "d", "ND9"},
                                                   std::array{&file}, notes.make_context());
    CHECK(genes == Names{"ATMG1", "COX1", "ND1", "ND9", "^ATMG\\d", "d"});
    CHECK(notes.contains("No gene matches ND9 in"));
}

TEST_CASE("the memory limit is the lowest of a cgroup and its ancestors") {
    TemporaryDirectory root;
    CHECK(std::isinf(detail::read_cgroup_memory_limit(root.path())));
    root.write("proc/self/cgroup", "0::/slurm/job/step\n");
    root.write("sys/fs/cgroup/slurm/memory.max", "9000\n");
    root.write("sys/fs/cgroup/slurm/job/memory.max", "4000\n");
    root.write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
    CHECK(detail::read_cgroup_memory_limit(root.path()) == 4000);
    root.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/a\n0::/\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000\n");
    CHECK(detail::read_cgroup_memory_limit(root.path()) == 3000);
    root.write("sys/fs/cgroup/memory/docker/a/memory.limit_in_bytes", "2000\n");
    CHECK(detail::read_cgroup_memory_limit(root.path()) == 2000);
}

} // namespace read_cells_test
