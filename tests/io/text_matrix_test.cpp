#include "support/checks.hpp"

#include <sstream>

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long tables are split over lines.
namespace text_matrix_test {
using namespace satl;
using namespace satl::test;

CellFile parse_table(std::string_view text, const ReadOptions& options = {},
                     const Context& context = {}) {
    TemporaryDirectory directory;
    return read_cells(directory.write("table.csv", text), options, context);
}

TEST_CASE("a table of features reads the same however it was saved") {
    const Sample expected{Matrix{{-1.5, 0}, {200, 0.25}}, {"a", "b"}, {"f1", "f2"}, {"T cell", ""}};
    const std::string plain = "cell,label,f1,f2\na,T cell,-1.5,0\nb,,200,0.25\n";
    for (const std::string& text :
         Names{plain, "\xef\xbb\xbf" + plain,
               gzipped(plain.substr(0, 20)) + gzipped(plain.substr(20)),
               "# exported today\n" + plain, "cell,label,f1,f2\r\na,T cell,-1.5,0\r\nb,,200,0.25",
               "cell,label,f1,f2\ra,T cell,-1.5,0\rb,,200,0.25\r",
               "sep=;\ncell;label;f1;f2\na;T cell;-1,5;0\nb;;200;0,25\n",
               "Table 1, pancreas;;;\n;;;\nCell;Label;f1;f2\na;T "
               "cell;-1,5;0\n;;;\n\nb;;200;0,25\n;;;\n",
               "cell,label,f1,f2\na,T cell,\"-1,5\",0\nb,,200,\"0,25\"\n",
               "cell , label , f1 , f2\na , T cell , −1.5 , 0.0\nb , , 2E+02 , +.25\n",
               "cell,label,f1,f2,,\na,T cell,-1.5,0,,\nb,,200,0.25,,\nTotal,,198.5,0.25,,\n",
               ",cell,label,f1,f2\n0,a,T cell,-1.5,0\n1,b,,200,0.25\n",
               "f1,label,f2,cell\n-1.5,T cell,0,a\n200,,0.25,b\n",
               "\"\",\"label\",\"f1\",\"f2\"\n\"a\",\"T cell\",-1.5,0\n\"b\",\"\",200,0.25\n",
               "\"label\" \"f1\" \"f2\"\n\"a\" \"T cell\" -1.5 0\n\"b\" \"\" 200 0.25\n",
               "cell\ta\tb\nlabel\tT cell\t\nf1\t-1.5\t200\nf2\t0\t0.25\n"}) {
        CAPTURE(text);
        const CellFile file = parse_table(text);
        check_equals_sample(file, expected);
        CHECK(read_labels(file) == expected.labels);
        CHECK(file.data.info().kind == ValueKind::features);
    }
}

TEST_CASE("the names show whether genes are rows") {
    const Sample expected{
        Matrix{{1, 0, 3, 0}, {2, 5, 0, 7}}, {"s1", "s2"}, {"Ins1", "Gcg", "Sst", "Ppy"}, {}};
    for (const std::string& text : Names{expected.table(), expected.table(',', true),
                                         "s1\ts2\nIns1\t1\t2\nGcg\t0\t5\nSst\t3\t0\nPpy\t0\t7\n",
                                         "s1,s2,gene\n1,2,Ins1\n0,5,Gcg\n3,0,Sst\n0,7,Ppy\n",
                                         "Geneid,Chr,Length,s1,s2\nIns1,19,900,1,2\nGcg,2,800,0,"
                                         "5\nSst,16,700,3,0\nPpy,11,600,0,7\n"}) {
        CAPTURE(text);
        check_equals_sample(parse_table(text), expected);
    }
    const std::string ambiguous = ",a1,a2\nb1,1,2\nb2,3,4\nb3,5,6\n";
    CHECK_ERROR(parse_table(ambiguous), "`orientation`");
    CHECK_ERROR(parse_table(ambiguous, {.as_stored = true}), "`orientation`");
    CHECK(parse_table(ambiguous, {.orientation = Orientation::genes_in_rows}).data.info().cells ==
          Names{"a1", "a2"});
    CHECK(parse_table(ambiguous, {.orientation = Orientation::cells_in_rows}).data.cell_count() ==
          3);
}

TEST_CASE("annotations that hold numbers are not genes") {
    const CellFile file = parse_table("cell,leiden,age,tissue,G1\na,0,61,gut,5\nb,1,35,lung,0\n",
                                      {.annotation_columns = {"age"}});
    CHECK(file.data.info().genes == Names{"G1"});
    CHECK(file.column_names() == Names{"age", "leiden", "tissue"});
    CHECK(file.column("age") == Labels{"61", "35"});
}

TEST_CASE("an error is reported with its line and column") {
    const std::string start = "cell,G1,G2\na,1,2\nb,3,4\n";
    CHECK_ERROR(parse_table(start + "c,5\n"), "line 4 has 2 fields where the table has 3");
    CHECK_ERROR(parse_table(start + "c,5,6,7\n"), "line 4 has 4 fields");
    for (const char* const value :
         {"NaN", "inf", "NA", "", "1e999", "#DIV/0!", "1 234", "(5)", "0x10"}) {
        CHECK_ERROR(parse_table(std::format("{}c,{},6\n", start, value)), "line 4, column 2 (G1)");
    }
    CHECK_ERROR(parse_table("cell,G1,G2\na,1,NA\nb,3,NA\n"), "line 2, column 3 (G2)");
    CHECK_ERROR(parse_table(start + "\"c,5,6\n"), "line 4: a quote is never closed");
    CHECK_ERROR(parse_table(start + "M\xfcller,5,6\n"), "line 4: the encoding is not UTF-8");
    CHECK_ERROR(parse_table("cell,G1,G2\n"), "has a header but no rows");
    std::string damaged = gzipped(start);
    damaged[damaged.size() - 6] ^= 1;
    CHECK_ERROR(parse_table(damaged), "the gzip data are damaged");
}

TEST_CASE("an ambiguous decimal mark is rejected") {
    CHECK_ERROR(parse_table("cell;G1;G2\na;1,234;2\n"), "the mark in 1,234");
    CHECK_ERROR(parse_table("cell\tG1\tG2\na\t1.234\t2\n"), "the mark in 1.234");
    CHECK_ERROR(parse_table("cell;G1;G2\na;1.234;0,5\n"), "use one decimal mark");
    CHECK(to_dense(parse_table("cell,G1,G2\na,1.234,2\n").data)(0, 0) == 1.234);
    CHECK(to_dense(parse_table("cell\tG1\tG2\na\t1.234\t2\n", {.kind = ValueKind::log}).data)(
              0, 0) == 1.234);
}

TEST_CASE("a wide table with negative values is scaled, not features") {
    Sample sample = Sample::random(3, 300);
    sample.values(2, 7) = -1;
    CHECK_ERROR(parse_table(sample.table()), "has negative values");
    check_equals_sample(parse_table(sample.table(), {.kind = ValueKind::features}), sample);
}

TEST_CASE("a table of many blocks keeps every digit, its order and its line numbers") {
    Sample sample = Sample::random(3000, 30);
    Random random(0, "digits");
    for (double& value : sample.values.reshaped()) {
        value = random.normal() * std::pow(10, static_cast<double>(random.uniform_index(40) - 20));
    }
    Sample quoted = sample;
    for (Index i = 0; i < std::ssize(sample.cells); ++i) {
        sample.cells[i] = std::format("cell,\n\"{}", i);
        quoted.cells[i] = std::format("\"cell,\n\"\"{}\"", i);
    }
    const std::string text = quoted.table();
    check_equals_sample(parse_table(text, {}, {.threads = 3}), sample);
    CHECK_ERROR(parse_table(text + "short,1\n" + text, {}, {.threads = 3}),
                "line 6002 has 2 fields");
}

TEST_CASE("row numbers are neither names nor values") {
    const Sample sample = Sample::random(12, 11);
    for (const bool genes_in_rows : {false, true}) {
        for (const std::string index_header : {"", "X", "...1", "Unnamed: 0", "position"}) {
            for (const char* const name_header : {genes_in_rows ? "gene" : "barcode", "key"}) {
                std::istringstream lines(name_header + sample.table(',', genes_in_rows));
                std::string text;
                Index row = 0;
                for (std::string line; std::getline(lines, line); ++row) {
                    text +=
                        std::format("{},{}\n", row == 0 ? index_header : std::to_string(row), line);
                }
                CAPTURE(text);
                check_equals_sample(parse_table(text), sample);
            }
        }
    }
    for (const char* const header : {"Cell_Index", "CellNumber", "cell idx", "barcode_index"}) {
        check_equals_sample(
            parse_table(std::format("## BD\n{},ACTB,INS\n121256,1,0\n9,0,2\n", header),
                        {.orientation = Orientation::cells_in_rows}),
            {Matrix{{1, 0}, {0, 2}}, {"121256", "9"}, {"ACTB", "INS"}, {}});
    }
    CHECK(parse_table("Cell_Index,ACTB,INS\n121256,1,0\n9,0,2\n").data.info().genes ==
          Names{"ACTB", "INS"});
}

TEST_CASE("a line beyond the column limit is rejected") {
    CHECK_ERROR(parse_table("cell" + std::string(5'000'000, ',') + "\na,1\n"),
                "5000001 columns, and the limit is 5000000");
}

} // namespace text_matrix_test
// NOLINTEND(bugprone-suspicious-missing-comma)
