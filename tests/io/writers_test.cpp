#include "support/checks.hpp"
#include "support/pair.hpp"

#include <satl/io/archive_file.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/values.hpp>
#include <satl/io/result_matrices.hpp>
#include <satl/io/write_csv.hpp>
#include <satl/io/write_h5ad.hpp>
#include <satl/pipeline/pipeline.hpp>

namespace writers_test {
using namespace satl;
using namespace satl::test;

const Names special_names{"a,b",      "say \"x\"", "two\nlines", " padded ", "=1+1",
                          "@SUM(A1)", "'-x",       "#1",         "nan",      "β;|\t"};

TEST_CASE("CSV quotes what needs it, and guards formulas") {
    const TemporaryDirectory directory;
    write_csv(directory / "a.csv", {{{"cell", Names{"a,\"b\"", "=cmd()", "-1", "\t+A1"}},
                                     {"p", Numbers{0.1234567, std::nan(""), -1e-7, 1}},
                                     {"n", Integers{1, -2, 3, 4}}}});
    CHECK(read_file_bytes(directory / "a.csv") ==
          "cell,p,n\n\"a,\"\"b\"\"\",0.123457,1\n'=cmd(),,-2\n-1,-1e-07,3\n\"'\t+A1\",1,4\n");
    CHECK_ERROR(write_csv(directory / "b.csv", {{{"a", Names{"x"}}, {"b", Names{}}}}),
                "the column 'b'");
    CHECK_ERROR(write_csv(directory / "absent/b.csv", {}), "can't write");
    CHECK(list_file_names(directory.path()) == Names{"a.csv"});
}

TEST_CASE("a column of categories is written as its texts are") {
    const TemporaryDirectory directory;
    const Names cells{"a", "b", "c", "d"};
    const Names texts{"y", "", "=x", "y"};
    for (const auto& [name, values] : std::map<std::string, Table::Values>{
             {"texts", texts}, {"categories", encode_texts(texts)}}) {
        const Table table{{{"cell", cells}, {"label", values}}};
        write_csv(directory / (name + ".csv"), table);
        write_h5ad(directory / (name + ".h5ad"), table, {});
    }
    CHECK(read_file_bytes(directory / "categories.csv") == "cell,label\na,y\nb,\nc,'=x\nd,y\n");
    CHECK(read_file_bytes(directory / "categories.h5ad") ==
          read_file_bytes(directory / "texts.h5ad"));
}

TEST_CASE("special characters round-trip through CSV and .h5ad") {
    const TemporaryDirectory directory;
    const Table table{{{"cell", special_names}, {"label", special_names}}};
    const Matrix common = Random(0, "common").normal(10, 3);
    write_csv(directory / "labels.csv", table);
    write_h5ad(directory / "result.h5ad", table, {{"X_satl", common}});
    const CellFile file = read_cells(directory / "result.h5ad", {.obsm = "X_satl"});
    CHECK(file.data.info().cells == special_names);
    CHECK(to_dense(file.data) == common);
    CHECK(read_labels(file) == special_names);
    CHECK(read_labels(file, {.from = directory / "labels.csv"}) == special_names);
}

TEST_CASE("the result's matrices are the same after its features are freed") {
    const Pair pair;
    Result result = Pipeline{Pca{.components = 15}}.fit(pair.mouse, pair.human);
    const Matrix probabilities = result.model.compute_probabilities(result);
    const auto check_matrices = [&](const ResultMatrices& matrices) {
        const RowRange cells{0, result.size()};
        CHECK(compute_max_difference(matrices.at("X_satl").compute_rows(cells), result.common) <
              1e-6);
        CHECK(compute_max_difference(matrices.at("satl_probabilities").compute_rows(cells),
                                     probabilities) < 1e-6);
    };
    check_matrices(make_result_matrices(result.model, result));
    check_matrices(extract_result_matrices(result.model, result));
    CHECK(result.features.size() == 0);
}

TEST_CASE("repeated cell names get a unique index, and stay as a column") {
    const TemporaryDirectory directory;
    const Names cells{"a", "a", "a-1", "a"};
    write_h5ad(directory / "a.h5ad", {{{"cell", cells}, {"label", Names{"x", "", "x", "y"}}}}, {});
    const CellFile file = read_cells(directory / "a.h5ad", {.as_stored = true});
    CHECK(file.data.info().cells == Names{"a", "a-2", "a-1", "a-3"});
    CHECK(file.column("cell") == cells);
    CHECK(file.column("label") == Labels{"x", "", "x", "y"});
}

TEST_CASE("a lazy matrix round-trips through .h5ad, compressed or not") {
    const test::TemporaryDirectory directory;
    constexpr Index row_count = 2500;
    Matrix values(row_count, 2);
    Names cells;
    for (Index row = 0; row < row_count; ++row) {
        cells.push_back(std::to_string(row));
        values.row(row) = Matrix{{static_cast<double>(row), 0.25}};
    }
    const auto write = [&](const LazyMatrix& matrix) {
        write_h5ad(directory / "a.h5ad", {{{"cell", cells}}}, {}, {}, {{"lazy", matrix}});
        return to_dense(read_cells(directory / "a.h5ad", {.obsm = "lazy"}).data);
    };
    const auto get_rows = [&](RowRange range) -> Matrix {
        return values.middleRows(range.first, range.count);
    };
    CHECK(write({{"a", "b"}, get_rows}) == values);
    CHECK(write({{"a", "b"}, get_rows, 0}) == values);
    CHECK_ERROR(write({{"a"}, get_rows}), "must be 1024 x 1, got 1024 x 2");
}

TEST_CASE("an .h5ad file has an X without columns and the settings, and only valid UTF-8") {
    const TemporaryDirectory directory;
    write_h5ad(directory / "a.h5ad", {{{"cell", Names{"a", "b"}}}}, {}, {{"seed", "7"}});
    const detail::h5::Node root(directory / "a.h5ad");
    CHECK(detail::h5::Values(root["X"]["indptr"]).read_integers() == Integers{0, 0, 0});
    CHECK(detail::h5::Values(root["uns"]["satl"]["seed"]).read_texts() == Names{"7"});
    CHECK_ERROR(write_h5ad(directory / "b.h5ad", {{{"cell", Names{"\xff"}}}}, {}),
                "not valid UTF-8");
    CHECK(list_file_names(directory.path()) == Names{"a.h5ad"});
}

Archive make_archive() {
    Archive archive;
    archive.put("a/b/matrix", Random(0, "archive").normal(4, 3));
    archive.put("a/empty", Matrix(0, 3));
    archive.put("names", special_names);
    archive.put("no_names", Names{});
    archive.put("numbers", Integers{-1, 1LL << 60});
    return archive;
}

TEST_CASE("an archive round-trips exactly, and equal archives give equal bytes") {
    const TemporaryDirectory directory;
    write_archive(directory / "a.h5", make_archive());
    const Archive loaded = read_archive(directory / "a.h5");
    CHECK(loaded.entries() == make_archive().entries());
    write_archive(directory / "b.h5", loaded);
    CHECK(read_file_bytes(directory / "a.h5") == read_file_bytes(directory / "b.h5"));
    CHECK_ERROR(read_archive(Sample::random(2, 2).save_h5ad(directory / "c.h5ad")),
                "is not a model file");
}

TEST_CASE("a damaged archive is refused, unless the damage is in unused bytes") {
    TemporaryDirectory directory;
    write_archive(directory / "a.h5", make_archive());
    const std::string original = read_file_bytes(directory / "a.h5");
    Random random(0, "damage");
    Index refused_count = 0;
    for (int trial = 0; trial < 100; ++trial) {
        std::string bytes = original;
        bytes[random.uniform_index(std::ssize(bytes))] ^= 0x10;
        const Path path = directory.write("b.h5", bytes);
        refused_count +=
            static_cast<Index>(!get_error_message([&] {
                                    CHECK(read_archive(path).entries() == make_archive().entries());
                                }).empty());
    }
    CHECK(refused_count > 20);
}

} // namespace writers_test

/// HDF5 1.10 leaks the object header whose checksum fails.
extern "C" const char* __lsan_default_suppressions() { // NOLINT(readability-identifier-naming)
    return "leak:H5FL__malloc\nleak:libhdf5\n";
}
