#include "support/checks.hpp"

namespace matrix_market_test {
using namespace satl;
using namespace satl::test;

/// A 10x directory of 3 genes and 2 cells.
struct DirectoryFixture : TemporaryDirectory {
    DirectoryFixture() {
        write("barcodes.tsv", "AAAC-1\nAAAG-1\n");
        write("genes.tsv", "0012\tnan\n13\tIns1\n14\tIns1\n");
    }
    CellFile read_matrix(const std::string& body, const std::string& field = "integer") {
        write("matrix.mtx",
              std::format("%%MatrixMarket matrix coordinate {} general\n{}", field, body));
        return read_cells(path());
    }
};

TEST_CASE_FIXTURE(DirectoryFixture, "entries may come in any order, spelling and line ending") {
    const Sample expected{
        Matrix{{5, 0, 1}, {0, 200, 0}}, {"AAAC-1", "AAAG-1"}, {"nan", "Ins1", "Ins1"}, {}};
    for (const char* const body :
         {"3 2 3\n1 1 5\n3 1 1\n2 2 200\n",
          "% note\n\n3 2 3\r\n2 2 2e+02\r\n3\t1\t1.0 \r\n\r\n 1 1 5",
          "3 2 5\n1 1 4.5\n2 2 200\n1 2 0\n3 1 1\n1 1 .5\n",
          "3e0 2 3\n+1 1 +5.\n% note\n3.0 1e+00 0.1D+01\n2 2 2d2\n",
          "3 2 4\n1 1 5\n1 2 1e-999\n3 1 1\n2 2 200\n", "2 3 3\n1 1 5\n1 3 1\n2 2 200\n"}) {
        CAPTURE(std::string(body));
        check_equals_sample(read_matrix(body, "real"), expected);
    }
    const CellFile file = read_matrix("3 2 1\n2 2\n", "pattern");
    CHECK(to_dense(file.data)(1, 1) == 1);
    CHECK(file.gene_ids == Names{"0012", "13", "14"});
    CHECK(file.files.size() == 3);
}

TEST_CASE_FIXTURE(DirectoryFixture, "features other than RNA are left out") {
    for (const char separator : {'\t', ';'}) {
        std::string features = "1|A|Gene Expression\n2|CD3|Antibody Capture\n3|B|Gene Expression\n";
        std::ranges::replace(features, '|', separator);
        write("features.tsv", features);
        check_equals_sample(read_matrix("3 2 3\n1 1 5\n2 1 900\n3 2 1\n"),
                            {Matrix{{5, 0}, {0, 1}}, {"AAAC-1", "AAAG-1"}, {"A", "B"}, {}});
    }
}

TEST_CASE_FIXTURE(DirectoryFixture, "invalid sizes and indices are refused") {
    CHECK_ERROR(read_matrix("3 2 2\n1 1 5\n"), "declares 2 entries but holds 1");
    CHECK_ERROR(read_matrix("3 2 1\n1 1 5\n2 1 1\n"), "declares 1 entries but holds more");
    CHECK_ERROR(read_matrix("3 2 9000000000\n1 1 5\n"), "too short");
    CHECK_ERROR(read_matrix("4 2 1\n1 1 5\n"), "names 3 genes");
    CHECK_ERROR(read_matrix("three\n"), "line 2: expected the numbers");
    CHECK_ERROR(read_matrix("3 2 1\n1 1 1 1\n", "complex"), "line 1");
    for (const char* const entry : {"0 1 5", "4 1 5", "1 3 5", "1 1", "1 1 nan", "1 1 5 6",
                                    "1.5 1 5", "1 1 1,5", "4294967297 1 5"}) {
        CHECK_ERROR(read_matrix(std::format("3 2 2\n1 2 1\n{}\n", entry)),
                    "line 4: expected a row from 1 to 3");
    }
}

TEST_CASE("a directory with several samples needs the path of one, and all three files") {
    TemporaryDirectory directory;
    const Sample sample = Sample::random(4, 5);
    const Path first = sample.save_10x(directory, "A_");
    Sample::random(6, 7).save_10x(directory, "B_", true);
    CHECK_ERROR(read_cells(directory.path()), "A_matrix.mtx, B_matrix.mtx.gz");
    check_equals_sample(read_cells(first), sample);
    std::filesystem::remove(directory / "A_barcodes.tsv");
    CHECK_ERROR(read_cells(first), "needs a table of its cells");
}

TEST_CASE_FIXTURE(DirectoryFixture, "array and symmetric layouts are expanded") {
    const auto read_values = [&](const std::string& text) {
        return to_dense(read_cells(write("matrix.mtx", "%%MatrixMarket matrix " + text)).data);
    };
    CHECK(read_values("array integer general\n3 2\n5\n0\n1\n0\n+2\n0\n") ==
          Matrix{{5, 0, 1}, {0, 2, 0}});
    CHECK_ERROR(read_values("array integer general\n3 2\n5\n0\n"),
                "declares 6 entries but holds 2");
    write("barcodes.tsv", "a\nb\nc\n");
    const Matrix symmetric{{1, 0, 2}, {0, 3, 0}, {2, 0, 4}};
    CHECK(read_values("array real symmetric\n3 3\n1\n0\n2\n3\n0\n4\n") == symmetric);
    CHECK(read_values("coordinate real symmetric\n3 3 4\n1 1 1\n3 1 2\n2 2 3\n3 3 4\n") ==
          symmetric);
}

TEST_CASE("the files of each pipeline are found by one rule") {
    using Files = std::vector<std::pair<std::string, std::string>>;
    // A square matrix, so that only the layout gives the orientation.
    const std::string banner = "%%MatrixMarket matrix coordinate integer general\n2 2 2\n";
    const std::string genes_in_rows = banner + "1 1 5\n2 1 7\n";
    const std::string cells_in_rows = banner + "1 1 5\n1 2 7\n";
    const std::string cells = "AAACGTACGT\nTTTCGTACGT\n";
    const std::string features =
        "ENSG00001\tACTB\tGene Expression\nENSG00002\tINS\tGene Expression\n";
    const Sample expected{
        Matrix{{5, 7}, {0, 0}}, {"AAACGTACGT", "TTTCGTACGT"}, {"ACTB", "INS"}, {}};
    for (const Files& files : std::vector<Files>{
             {{"Gene/filtered/matrix.mtx", genes_in_rows},
              {"Gene/filtered/UniqueAndMult-EM.mtx", ""},
              {"Gene/filtered/barcodes.tsv", cells},
              {"Gene/filtered/features.tsv", features},
              {"Gene/raw/matrix.mtx", ""}},
             {{"count_matrix.mtx", cells_in_rows},
              {"cell_metadata.csv", "bc_wells,sample\nAAACGTACGT,s\nTTTCGTACGT,s\n"},
              {"all_genes.csv", "gene_id,gene_name,genome\nID1,ACTB,hg38\nID2,INS,hg38\n"}},
             {{"cells_x_genes.mtx", cells_in_rows},
              {"cells_x_genes.barcodes.txt", cells},
              {"cells_x_genes.genes.txt", "ENSG00001\nENSG00002\n"},
              {"cells_x_genes.genes.names.txt", "ACTB\nINS\n"}},
             {{"alevin/quants_mat.mtx", cells_in_rows},
              {"alevin/quants_mat_rows.txt", cells},
              {"alevin/quants_mat_cols.txt", "ACTB\nINS\n"}},
             {{"E-1.counts.mtx", genes_in_rows},
              {"E-1.counts.mtx_cols", cells},
              {"E-1.counts.mtx_rows", "ACTB\tACTB\nINS\tINS\n"}},
             {{"GSM1_matrix.mtx", genes_in_rows},
              {"GSM1_barcodes.tsv", cells},
              {"GSM1_cell_types.csv", "x\ny\n"},
              {"GSE9_features.tsv", features}},
             {{"matrix.mtx", genes_in_rows},
              {"barcodes.csv", ",barcode\n0,AAACGTACGT\n1,TTTCGTACGT\n"},
              {"genes.csv", ",gene_name,gene_id\n4,ACTB,ID1\n9,INS,ID2\n"}},
             {{"matrix.mtx", genes_in_rows},
              {"barcodes.tsv", "\"x\"\n\"1\" \"AAACGTACGT\"\n\"2\" \"TTTCGTACGT\"\n"},
              {"genes.csv", "\"\",\"x\"\n\"1\",\"ACTB\"\n\"2\",\"INS\"\n"}},
             {{"counts.mtx", genes_in_rows},
              {"metadata.csv", "orig.ident,barcode\ns,AAACGTACGT\ns,TTTCGTACGT\n"},
              {"gene_names.csv", "ACTB\nINS\n"}},
             {{"matrix.mtx", genes_in_rows.substr(1)},
              {"cell_metadata.tsv", "p\tq\nAAACGTACGT\t1\t2\nTTTCGTACGT\t3\t4\n"},
              {"genes.tsv", "ACTB\tENSG00001\nINS\tENSG00002\n"}},
             {{"matrix.mtx", genes_in_rows},
              {"barcodes.tsv", "0,AAACGTACGT\n1,TTTCGTACGT\n"},
              {"genes.tsv", "ENSG00001 ACTB\nENSG00002 INS\n"}},
             {{"matrix.mtx", genes_in_rows},
              {"barcodes.csv", "3,AAACGTACGT\n8,TTTCGTACGT\n"},
              {"genes.txt", "1 ACTB\n2 INS\n"}},
             {{"matrix.mtx", genes_in_rows},
              {"barcodes.tsv", "0\tAAACGTACGT\n1\tTTTCGTACGT\n"},
              {"genes.tsv", "ACTB\tGene Expression\nINS\tGene Expression\n"}}}) {
        TemporaryDirectory directory;
        for (const auto& [name, text] : files) {
            directory.write(name, text);
        }
        CAPTURE(files[1].first);
        CAPTURE(files[1].second);
        check_equals_sample(read_cells(directory.path()), expected);
    }
}

TEST_CASE_FIXTURE(DirectoryFixture, "a directory of ATAC peaks is read with a note") {
    std::filesystem::remove(path() / "genes.tsv");
    write("peaks.bed", "chr1\t10\t20\nchr1\t30\t40\nchrX\t5\t9\n");
    CHECK(read_matrix("3 2 1\n2 1 5\n").data.info().genes ==
          Names{"chr1:10-20", "chr1:30-40", "chrX:5-9"});
    Notes notes;
    CHECK(read_cells(path(), {}, notes.make_context()).data.cell_count() == 2);
    CHECK(notes.contains("no RNA features, only Peaks"));
}

TEST_CASE("alevin-fry has cells in rows, whatever their names") {
    TemporaryDirectory directory;
    directory.write("quants_mat.mtx",
                    "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 7\n");
    directory.write("quants_mat_rows.txt", "p1\np2\n");
    directory.write("quants_mat_cols.txt", "q1\nq2\n");
    check_equals_sample(read_cells(directory.path()),
                        {Matrix{{0, 7}, {0, 0}}, {"p1", "p2"}, {"q1", "q2"}, {}});
}

TEST_CASE_FIXTURE(DirectoryFixture, "the three splicing states of alevin-fry have one gene name") {
    write("genes.tsv", "ACTB\nACTB-U\nACTB-A\n");
    CHECK(read_matrix("3 2 1\n2 1 5\n").data.info().genes == Names(3, "ACTB"));
}

TEST_CASE_FIXTURE(DirectoryFixture, "one of two genomes must be chosen, and loses its prefix") {
    write("genes.tsv", "GRCh38_ENSG01\tGRCh38_MT-CO1\nmm10___ENSMUSG01\tmm10___Actb\nmm10___"
                       "ENSMUSG02\tmm10___a_b\n");
    CHECK_ERROR(read_matrix("3 2 2\n1 1 5\n3 2 1\n"), "`genome`, from GRCh38, mm10");
    const CellFile file = read_cells(path(), {.genome = "mm10"});
    check_equals_sample(file, {Matrix{{0, 0}, {0, 1}}, {"AAAC-1", "AAAG-1"}, {"Actb", "a_b"}, {}});
    CHECK(file.gene_ids == Names{"ENSMUSG01", "ENSMUSG02"});
    write("genes.tsv", "dd_Smed_1\ndd_Smed_2\nSmp_3\n");
    CHECK(read_cells(path()).data.info().genes == Names{"dd_Smed_1", "dd_Smed_2", "Smp_3"});
}

} // namespace matrix_market_test
