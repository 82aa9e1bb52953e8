#include "support/checks.hpp"

namespace real_files_test {
using namespace satl;
using namespace satl::test;

TEST_CASE("public files of every format have the shape and sum that their own tools report") {
    struct ExpectedFile {
        const char* name;
        Index cell_count;
        Index gene_count;
        double sum;
    };
    for (const ExpectedFile& expected : {ExpectedFile{"10x_v2", 12, 343, 12},
                                         {"10x_v2.h5", 12, 343, 12},
                                         {"10x_v3", 1107, 507, 41549},
                                         {"10x_v3.h5", 1107, 507, 41549},
                                         {"10x_crispr", 242, 100, 48494},
                                         {"anndata_v0.5.0.h5ad", 700, 765, -243.681},
                                         {"anndata_v0.7.8.h5ad", 30, 20, 302},
                                         {"anndata_v0.11.4.h5ad", 10, 20, 0},
                                         {"anndataR_example.h5ad", 50, 100, 4791.225},
                                         {"nullable_lzf_csc.h5ad", 158, 3494, 667102},
                                         {"L1_DRG_20_example.loom", 20, 20, 1039},
                                         {"Lib1-1_E4.5.csv.gz", 82, 4000, 736132}}) {
        if (const auto path = find_data_file(std::format("formats/{}", expected.name))) {
            CAPTURE(*path);
            const CellFile file = read_cells(*path, {.as_stored = true});
            CHECK(file.data.cell_count() == expected.cell_count);
            CHECK(file.data.gene_count() == expected.gene_count);
            CHECK(std::abs(to_dense(file.data).sum() - expected.sum) < 1e-3);
            CHECK(std::ssize(file.deferred_columns) == 0); // Every annotation was readable.
        }
    }
}

TEST_CASE("Cell Ranger's directory and its .h5 are the same data") {
    if (const auto directory = find_data_file("formats/10x_v3")) {
        const CellFile text = read_cells(*directory);
        const CellFile binary = read_cells(Path(*directory) += ".h5");
        check_equals_sample(
            binary, {to_dense(text.data), text.data.info().cells, text.data.info().genes, {}});
        CHECK(text.gene_ids.at(0) == "ENSG00000279493");
        CHECK(binary.gene_ids == text.gene_ids);
    }
}

TEST_CASE("two genomes require `genome`") {
    if (const auto path = find_data_file("formats/10x_v2_two_genomes.h5")) {
        CHECK_ERROR(read_cells(*path), "`genome`, from another_genome, hg19_chr21");
        CHECK_ERROR(read_cells(*path, {.genome = "mm10"}), "no genome 'mm10'");
        CHECK(to_dense(read_cells(*path, {.genome = "hg19_chr21"}).data).sum() == 12);
    }
}

TEST_CASE("anndata 0.5: raw replaces a scaled X; categories and obsm are read") {
    if (const auto path = find_data_file("formats/anndata_v0.5.0.h5ad")) {
        Notes notes;
        const CellFile file = read_cells(*path, {}, notes.make_context());
        CHECK(to_dense(file.data).minCoeff() == 0);
        CHECK(notes.contains("'raw' is read"));
        CHECK(file.column("bulk_labels").front() == "CD14+ Monocyte");
        const Dataset components = read_cells(*path, {.obsm = "X_pca"}).data;
        CHECK(components.gene_count() == 50);
        CHECK(components.info().kind == ValueKind::features);
    }
}

TEST_CASE("a file without X is refused, and a layer can be chosen") {
    if (const auto path = find_data_file("formats/anndata_v0.11.4.h5ad")) {
        CHECK_ERROR(read_cells(*path), "no X");
    }
    if (const auto path = find_data_file("formats/anndataR_example.h5ad")) {
        const Matrix counts = to_dense(read_cells(*path, {.layer = "counts"}).data);
        CHECK(counts.sum() == 9805);
    }
}

TEST_CASE("missing labels of a nullable column are empty") {
    if (const auto path = find_data_file("formats/nullable_lzf_csc.h5ad")) {
        const Labels labels = read_labels(read_cells(*path));
        CHECK(std::ranges::count(labels, "") == 5);
    }
}

} // namespace real_files_test
