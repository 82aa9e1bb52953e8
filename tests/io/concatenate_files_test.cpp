#include "support/checks.hpp"

namespace concatenate_files_test {
using namespace satl;
using namespace satl::test;

/// Two files whose barcodes overlap, in different formats and gene orders.
struct TwoFileFixture : TemporaryDirectory {
    Sample first{
        Matrix{{1, 2, 3, 4}, {5, 0, 7, 8}}, {"a", "b"}, {"G1", "G2", "G3", "G4"}, {"x", "y"}};
    std::vector<Path> paths{
        first.save_h5ad(*this / "day1.h5ad"),
        write("day2.csv.gz", gzipped("cell,G4,G9,G2,G1\nb,40,90,20,10\nc,0,1,6,0\n"))};

    Labels read_label_table(std::string_view table) {
        return read_labels(read_cells(paths), {.from = write("labels.csv", table)});
    }
};

TEST_CASE_FIXTURE(TwoFileFixture, "files join on the genes that all have, and become samples") {
    Notes notes;
    const CellFile file = read_cells(paths, {}, notes.make_context());
    check_equals_sample(file, {Matrix{{1, 2, 4}, {5, 0, 8}, {10, 20, 40}, {0, 6, 0}},
                               {"a", "b", "b", "c"},
                               {"G1", "G2", "G4"},
                               {}});
    CHECK(file.column("sample") == Labels{"day1", "day1", "day2", "day2"});
    CHECK(read_labels(file) == Labels{"x", "y", "", ""});
    CHECK(file.files == paths);
    CHECK(notes.contains("left out 2 genes"));
}

TEST_CASE_FIXTURE(TwoFileFixture, "a barcode that occurs in two files needs its sample") {
    CHECK(read_label_table("cell,label\nc,z\n") == Labels{"", "", "", "z"});
    CHECK_ERROR(read_label_table("cell,label\nc,z\nb,y\n"),
                "line 3: the name 'b' matches 2 cells in more than one file");
    CHECK(read_label_table("cell,sample,label\nb,day2,z\nb,day1,y\n") == Labels{"", "y", "z", ""});
}

TEST_CASE_FIXTURE(TwoFileFixture, "a repeated gene keeps all its counts") {
    paths[1] = write("day2.csv", "cell,G1,G2,G3,G4,G2\nc,1,2,3,4,5\n");
    const Dataset data = read_cells(paths).data;
    CHECK(data.info().genes == Names{"G1", "G2", "G2", "G3", "G4"});
    CHECK(to_dense(data) == Matrix{{1, 2, 0, 3, 4}, {5, 0, 0, 7, 8}, {1, 2, 5, 3, 4}});
}

TEST_CASE_FIXTURE(TwoFileFixture, "files of one name are distinguished by their directories") {
    paths = {first.save_10x(*this, "A/outs/").parent_path(),
             first.save_10x(*this, "B/outs/").parent_path()};
    CHECK(encode_categories(read_cells(paths).column("sample")).names == Names{paths[0], paths[1]});
}

TEST_CASE_FIXTURE(TwoFileFixture, "incompatible files are refused") {
    paths[1] = paths[0];
    CHECK_ERROR(read_cells(paths), "is given twice");
    paths[1] = write("human.csv", "cell,H1,H2,H3,G4\nc,1,2,3,4\n");
    CHECK_ERROR(read_cells(paths), "only 1 gene");
    first.values = first.values.array().log1p();
    paths[1] = write("logged.csv", first.table());
    CHECK_ERROR(read_cells(paths), "logged.csv log values");
}

} // namespace concatenate_files_test
