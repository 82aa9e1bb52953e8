#include "support/temporary_directory.hpp"
#include "support/test.hpp"

#include <satl/io/read_labels.hpp>

#include <format>

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long tables are split over lines.
namespace read_labels_test {
using namespace satl;
using namespace satl::test;

struct CellsFixture : TemporaryDirectory {
    Names names{"a", "b", "c", "d"};
    std::map<std::string, Labels> columns{{"Cell Type", {"x", "y", "", "x"}},
                                          {"leiden", {"0", "1", "1", "2"}}};
    std::string notes;
    Context context{.on_note = [this](std::string_view note) { notes.append(note) += '\n'; }};

    [[nodiscard]] CellFile make_file() const {
        return {.data = Dataset(Matrix(Matrix::Ones(std::ssize(names), 1)), {.cells = names}),
                .columns = columns};
    }
    Labels read_table(std::string_view table, LabelRequest request = {}) {
        request.from = write("labels.csv", table);
        return read_labels(make_file(), request, context);
    }
};

/// A distinct 10x barcode for each index.
std::string make_barcode(Index index) {
    std::string barcode;
    for (int digit = 0; digit < 16; ++digit, index /= 4) {
        barcode += "ACGT"[index % 4];
    }
    return barcode;
}

TEST_CASE_FIXTURE(CellsFixture, "labels come from a default column or a named one, or are absent") {
    CHECK(read_labels(make_file()) == Labels{"x", "y", "", "x"});
    CHECK(read_labels(make_file(), {.from = "leiden"}) == Labels{"0", "1", "1", "2"});
    CHECK(read_labels(make_file(), {.from = "none"}) == Labels(4));
    CHECK_ERROR(read_labels(make_file(), {.from = "louvain"}), "which has Cell Type, leiden");
}

TEST_CASE_FIXTURE(CellsFixture, "a label table reads the same however it was saved") {
    for (const char* const table :
         {"cell,label\nd,\"T cell, CD4\"\na,Müller\n", "d,\"T cell, CD4\"\na,Müller",
          "\xef\xbb\xbf"
          "Barcode;Cell Type\r\nd;T cell, CD4\r\n;\r\n\r\na;Müller\r\nb;\r\n",
          "My labels;\nmade on;Monday\n;\ncell;label\nd;T cell, CD4\na; Müller \n",
          "sep=;\nlabel;cell\nT cell, CD4;d\nMüller;a\n",
          "name\tannotation\nd\tT cell, CD4\na\tMüller\nd\tT cell, CD4\n",
          ",cell,score,label\n0,d,0.5,\"T cell, CD4\"\n1,a,0.7,Müller\n",
          "\"\",\"x\"\n\"d\",\"T cell, CD4\"\n\"a\",\"Müller\"\n",
          "\"n\" \"label\"\n\"d\" 5 \"T cell, CD4\"\n\"a\" 6 \"Müller\"\n",
          "label\nMüller\n\n\nT cell, CD4\n", "Müller\n\"\"\n\"\"\n\"T cell, CD4\"\n"}) {
        CAPTURE(std::string(table));
        CHECK(read_table(table) == Labels{"Müller", "", "", "T cell, CD4"});
    }
}

TEST_CASE_FIXTURE(CellsFixture, "a list without cell names is positional") {
    for (const char* const list :
         {"T cell\nB cell\nT cell\nNK cell\n", "label\nT cell\n\nB cell\nT cell\n \nNK cell\n\n",
          "Pancreas\n\ncell_type\nT cell\nB cell\nT cell\nNK cell\n",
          "label,\nT cell,\nB cell,\nT cell,\nNK cell,\n"}) {
        CAPTURE(std::string(list));
        CHECK(read_table(list) == Labels{"T cell", "B cell", "T cell", "NK cell"});
    }
    CHECK(read_table("label\np\nq\n\n\n") == Labels{"p", "q", "", ""});
    CHECK_ERROR(read_table("label\np\nq\n"), "has 2 labels on 2 lines but the matrix has 4 cells");
    CHECK_ERROR(read_table("mine\np\nq\np\n\n"), "give the header 'label'");
    CHECK_ERROR(read_table("a\nb\nc\nd\n"), "gives no labels");
}

TEST_CASE_FIXTURE(CellsFixture, "a wide table needs its column") {
    const char* const table = "cell,coarse,fine\na,T,CD4\nb,T,CD8\n";
    CHECK(read_table(table, {.column = "fine"}) == Labels{"CD4", "CD8", "", ""});
    CHECK_ERROR(read_table(table), "has several columns (cell, coarse, fine)");
    CHECK_ERROR(read_table(table, {.column = "finer"}), "has no column 'finer'");
}

TEST_CASE_FIXTURE(CellsFixture, "a table may name clusters, even where cells are numbered too") {
    const LabelRequest request{.clusters = make_file().column("leiden")};
    CHECK(read_table("barcode,id\nb,0\nc,2\n", request) == Labels{"", "0", "2", ""});
    CHECK(read_table("b,z\n", request) == Labels{"", "z", "", ""});
    CHECK(read_table("cluster,label\n1.0,y\n7,z\n", request) == Labels{"", "y", "y", ""});
    CHECK(notes.contains("without a unique cluster, such as '7' on line 3"));
    names = {"0", "1", "2", "3"};
    CHECK(read_table("cluster,label\n1,y\n0,x\n", request) == Labels{"x", "y", "y", ""});
    CHECK(read_table("cell,label\n1,y\n0,x\n", request) == Labels{"x", "y", "", ""});
    CHECK(read_table(",cluster,label,cells\n0,1,y,2\n1,0,x,1\n", request) ==
          Labels{"x", "y", "y", ""});
    CHECK(read_table("cluster,cell,label\n1,,y\n,2,z\n", request) == Labels{"", "y", "z", ""});
}

TEST_CASE_FIXTURE(CellsFixture, "cells of one name are distinguished by position") {
    names = {"a", "b", "b", "d"};
    CHECK(read_table("cell,label\na,p\nb,q\nb,r\nd,s\n") == Labels{"p", "q", "r", "s"});
    CHECK_ERROR(read_table("cell,label\nb,q\n"), "the name 'b' matches 2 cells");
}

TEST_CASE_FIXTURE(CellsFixture, "a table that does not match is refused with its line") {
    CHECK_ERROR(read_table("cell,label\np,x\nq,y\n"),
                "line 2: the matrix has no unique cell 'p'; its cells are a, b, c");
    CHECK(read_table("cell,label\na,\nb,y\na,x\nb,\n") == read_table("cell,label\na,x\nb,y\n"));
    CHECK_ERROR(read_table("cell,label\na,x\na,y\n"), "'a' is 'x' on line 2 and 'y' on line 3");
    CHECK_ERROR(read_table("cell,label\na,x\nb,T cell, CD4\nc,x\n"), "line 3 has 3 fields");
    CHECK_ERROR(read_table("cell,label,label\na,x,y\n"), "two columns named 'label'");
    CHECK_ERROR(read_table("cell,label\n"), "has a header but no rows");
    CHECK_ERROR(read_table("p,x\n"), "has no unique cell 'p'");
    CHECK_ERROR(read_table(""), "is empty");
}

TEST_CASE_FIXTURE(CellsFixture, "a label map has two columns, with or without a header") {
    const std::map<std::string, std::string> expected{{"PP cell", "gamma"}, {"a", "b"}};
    for (const char* const table :
         {"PP cell,gamma\na,b\n", "\"from\"\t\"to\"\n1\tPP cell\tgamma\n2\ta\tb\n",
          "To;From;note\r\ngamma;PP cell;?\r\nb;a;\r\n;c;\r\n"}) {
        CHECK(read_label_map(write("map.csv", table)) == expected);
    }
    CHECK_ERROR(read_label_map(write("map.csv", "a,b\na,c\n")),
                "'a' is mapped to several types (b, c)");
    CHECK_ERROR(read_label_map(write("map.csv", "PP cell\nT cell\n")), "does not have two columns");
}

TEST_CASE_FIXTURE(CellsFixture, "a label with several different targets in a label map is coarse") {
    const LabelMapping mapping = read_label_mapping(
        write("map.csv", "from,to\nT,CD4 T\nPP,gamma\nT,CD8 T\nPP,Gamma\nT,cd4_t\nT,\n"));
    CHECK(mapping.renames == std::map<std::string, std::string>{{"PP", "gamma"}});
    CHECK(mapping.coarse_labels == std::map<std::string, Names>{{"T", {"CD4 T", "CD8 T"}}});
}

TEST_CASE("the entries of a label map that match no label are found") {
    using Map = std::map<std::string, std::string>;
    CHECK(find_unused_entries({{"t_cell", "T"}, {"CD8-", "x"}}, {"T cell", "CD8"}) ==
          Map{{"CD8-", "x"}});
}

TEST_CASE_FIXTURE(CellsFixture, "a cell's own row takes precedence over that of its cluster") {
    const LabelRequest request{.clusters = columns["leiden"]};
    for (const char* const table :
         {"id,label\nc,z\n1,y\n2,w\n", "cell,label\n1,y\n2,w\nc,z\n", "1,y\nc,z\n2,w\n",
          "cluster,label\n1,y\n2,w\nc,z\n", "cluster,cell,label\n1,,y\n2,,w\n1,c,z\n0,filtered,v\n",
          "id,label\n1,y\n2,w\nctrl_c,z\n"}) {
        CAPTURE(std::string(table));
        CHECK(read_table(table, request) == Labels{"", "y", "z", "w"});
    }
}

TEST_CASE_FIXTURE(CellsFixture,
                  "barcodes match after R or a merge has changed them on either side") {
    using Pattern = std::pair<std::string, std::string>;
    const std::vector<Pattern> patterns{{"", ".1"},       {"", ""},      {"ctrl_", "-1"},
                                        {"10x_a:", ".1"}, {"", "-1_2"},  {"", "-1-0"},
                                        {"ctrl_", ""},    {"", "-ctrl"}, {"s1:", "x"}};
    for (const Pattern& pattern : patterns) {
        for (const bool changes_table : {true, false}) {
            CAPTURE(pattern.first + '*' + pattern.second);
            CAPTURE(changes_table);
            names.clear();
            Labels expected;
            std::string rows;
            for (Index cell = 0; cell < 40; ++cell) {
                std::string original = make_barcode(cell) + "-1";
                std::string changed = pattern.first + make_barcode(cell) + pattern.second;
                if (!changes_table) {
                    std::swap(original, changed);
                }
                const std::string label = cell % 3 == 0 ? "" : std::format("type{}", cell);
                rows.insert(0, label.empty() ? "" : std::format("{},{}\n", changed, label));
                if (cell < 36) {
                    names.push_back(original);
                    expected.push_back(label);
                }
            }
            notes.clear();
            CHECK(read_table(",label\n" + rows) == expected);
            CHECK(notes.contains("24 of 26 rows match"));
            CHECK(read_table(rows) == expected);
        }
    }
    names = {"X1.A", "X2.B"};
    CHECK(read_table("cell,label\n2-B,y\n1-A,x\n") == Labels{"x", "y"});
    names = {"01_02_03", "01_02_04"}; // Parse's wells
    CHECK(read_table("cell,label\n01_02_04__s1,y\n01_02_03__s1,x\n") == Labels{"x", "y"});
    names = {"X01_02_03", "X01_02_04"};
    CHECK(read_table("cell,label\n01_02_04,y\n01_02_03,x\n") == Labels{"x", "y"});
    names = {"17", "40", "1"};
    CHECK(read_table("cell,label\n40.0,y\n17.0,x\n-1,z\n") == Labels{"x", "y", ""});
    names = {make_barcode(1) + "-1", make_barcode(2) + "-1"};
    CHECK_ERROR(read_table(std::format("cell,label\ns_{}-2,x\n", make_barcode(1))),
                "0 of 1 row match");
}

TEST_CASE_FIXTURE(CellsFixture,
                  "a barcode that another sample shares does not take that sample's label") {
    // The samples share barcode 29.
    names.clear();
    std::string table = "cell,label\n";
    Labels samples;
    for (Index cell = 0; cell < 60; ++cell) {
        const bool is_control = cell < 30;
        const std::string barcode = make_barcode(is_control ? cell : cell - 1) + "-1";
        names.push_back(barcode);
        samples.emplace_back(is_control ? "ctrl" : "stim");
        table += std::format("{}_{},{}\n", samples.back(), barcode, samples.back());
    }
    columns = {{"sample", Labels(30, "file1")}};
    columns["sample"].resize(60, "file2");
    CHECK(read_table(table) == samples);

    columns.clear();
    names.resize(30);
    CHECK(read_table(table) == Labels(30, "ctrl"));
    CHECK(notes.contains("30 of 60 rows match"));

    names = {"AAC-1", "AAG-1"};
    CHECK(read_table("cell,label\nAAC-1,x\nAAG-2,y\n") == Labels{"x", ""});
    names = {"s1_AAC", "s2_AAC", "s1_AAG", "s2_AAT"};
    CHECK(read_table("cell,label\nAAC,x\nAAG,y\nAAT,z\n") == Labels{"", "", "y", "z"});
    names = {"AAC", "AAC"};
    columns = {{"sample", {"s1", "s2"}}};
    CHECK(read_table("cell,label\ns2_AAC,y\ns1_AAC,x\n") == Labels{"x", "y"});
    CHECK(read_table("cell,sample,label\nAAC,s2,y\n") == Labels{"", "y"});
}

TEST_CASE_FIXTURE(CellsFixture, "the table of another sample is refused despite a shared barcode") {
    names.clear();
    std::string table = "cell,label\n";
    for (Index cell = 0; cell < 30; ++cell) {
        names.push_back(make_barcode(cell));
        table += make_barcode(cell + 29) + ",x\n";
    }
    CHECK_ERROR(read_table(table), "1 of 30 rows match");
}

TEST_CASE_FIXTURE(CellsFixture, "row numbers never shift the labels") {
    const char* const from_r = "\"\",\"x\"\n1,p\n2,q\n3,r\n4,s\n";
    CHECK(read_table(from_r) == Labels{"p", "q", "r", "s"});
    names = {"0", "1", "2", "3"};
    CHECK(read_table(from_r) == Labels{"p", "q", "r", "s"});
    CHECK_ERROR(read_table("cell,label\n2,q\n4,s\n"), "has no unique cell '4'");
}

TEST_CASE_FIXTURE(CellsFixture, "each role reads its own column of a metadata export") {
    for (const char* const table :
         {"\"\",\"orig.ident\",\"nCount_RNA\",\"seurat_clusters\",\"celltype\"\nb,s2,9,1,T\na,s1,8,"
          "0,B\n",
          "NAME\tdonor_id\tcell_type\tcell_type__ontology_label\tCluster\n"
          "TYPE\tgroup\tgroup\tgroup\tgroup\nb\ts2\tCL_1\tT\t1\na\ts1\tCL_2\tB\t0\n",
          "# Generated using cellxgene\nindex,donor_id,leiden,cell_type\nb,s2,1,T\na,s1,0,B\n",
          "Barcode,Graph-based,Library ID,Cell Types\nb,1,s2,T\na,0,s1,B\n"}) {
        CAPTURE(std::string(table));
        CHECK(read_table(table) == Labels{"B", "T", "", ""});
        CHECK(read_table(table, {.usual_columns = get_cluster_column_names()}) ==
              Labels{"0", "1", "", ""});
        CHECK(read_table(table, {.usual_columns = get_batch_column_names()}) ==
              Labels{"s1", "s2", "", ""});
    }
    CHECK(read_table(",group\na,control\nb,patient\nc,patient\n",
                     {.usual_columns = get_batch_column_names()}) ==
          Labels{"control", "patient", "patient", ""});
    CHECK_FALSE(notes.contains("Skipped"));
    CHECK(read_table("cell,n,label\na,1,B\nb,2,T\nEnd of table\n") == Labels{"B", "T", "", ""});
    CHECK(read_table("barcode,id\nb,T\n") == Labels{"", "T", "", ""});
}

TEST_CASE_FIXTURE(CellsFixture, "the default batches are neither constant nor one per cell") {
    names.clear();
    columns.clear();
    for (Index cell = 0; cell < 10; ++cell) {
        names.push_back(make_barcode(cell));
        columns["donor"].emplace_back("d1");
        columns["sample"].push_back(names.back());
    }
    CHECK(read_default_batches(make_file()).empty());
    columns["orig.ident"] = Labels(5, "ctrl");
    columns["orig.ident"].resize(10, "stim");
    CHECK(read_default_batches(make_file(), context) == columns["orig.ident"]);
    CHECK(notes.contains("orig.ident"));
}

TEST_CASE_FIXTURE(CellsFixture, "labels are composed Unicode, and invalid UTF-8 is refused") {
    names[0] = "\u00e9";
    CHECK(read_table("cell,label\ne\u0301,Mu\u0308ller\n")[0] == "M\u00fcller");
    CHECK(read_label_map(write("map.csv", "Mu\u0308ller,glia\n")).contains("M\u00fcller"));
    columns["label"] = {"Mu\u0308ller", "", "", ""};
    CHECK(read_labels(make_file())[0] == "M\u00fcller");
    columns["label"][1] = "day\u00a00";
    CHECK(read_labels(make_file())[1] == "day 0");
    columns["label"][1] = "M\xfcller";
    CHECK_ERROR(read_labels(make_file()), "is not valid UTF-8");
}

} // namespace read_labels_test
// NOLINTEND(bugprone-suspicious-missing-comma)
