#include "io/support/temporary_directory.hpp"
#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/io/orthologs.hpp>
#include <satl/orthologs/pairs.hpp>

namespace satl::ortholog_pairs_test {

constexpr Index gene_count = 30;

Names make_names(std::string_view prefix, Index count = gene_count) {
    Names names;
    for (Index i = 0; i < count; ++i) {
        names.push_back(std::format("{}{}", prefix, 10'000'000'000 + i));
    }
    return names;
}

const GeneNames mouse{make_names("Gene"), make_names("ENSMUSG")};
const GeneNames human{make_names("GENE"), make_names("ENSG")};

OrthologTable make_table(const std::vector<Names>& columns) {
    OrthologTable table{std::vector<Names>(columns.front().size())};
    for (const Names& column : columns) {
        for (std::size_t row = 0; row < column.size(); ++row) {
            table.rows[row].push_back(column[row]);
        }
    }
    return table;
}

decltype(Orthologs::pairs) make_expected_pairs() {
    decltype(Orthologs::pairs) pairs;
    for (Index i = 0; i < gene_count; ++i) {
        pairs.emplace_back(mouse.names[i], human.names[i]);
    }
    return pairs;
}

TEST_CASE("columns are found by their contents, in any order and among others") {
    Names versioned = human.aliases;
    for (std::string& id : versioned) {
        id += ".12";
    }
    const Names kinds(gene_count, "ortholog_one2one");
    for (const auto& columns :
         {std::vector{mouse.names, human.names},
          {human.names, mouse.names},
          {versioned, mouse.aliases},
          {make_names("ENST"), kinds, human.aliases, human.names, mouse.names}}) {
        CHECK(pair_genes(make_table(columns), mouse, human).pairs == make_expected_pairs());
    }
}

TEST_CASE("a header, empty fields, short rows, repeats and row order change nothing") {
    OrthologTable table = make_table({human.names, mouse.names});
    table.rows.insert(table.rows.end(), {{"human", "mouse"},
                                         {human.names[0], ""},
                                         {"", mouse.names[0]},
                                         {human.names[1]},
                                         {" " + human.names[2], mouse.names[2] + " "}});
    for (Index draw = 0; draw < 5; ++draw) {
        table.rows = gather(
            table.rows, Random(0, "rows", draw).shuffle(make_index_range(std::ssize(table.rows))));
        CHECK(pair_genes(table, mouse, human).pairs == make_expected_pairs());
    }
}

TEST_CASE("a gene may have several partners") {
    OrthologTable table = make_table({mouse.names, human.names});
    table.rows.push_back({mouse.names[0], human.names[1]});
    auto pairs = make_expected_pairs();
    pairs.emplace(pairs.begin() + 1, mouse.names[0], human.names[1]);
    CHECK(pair_genes(table, mouse, human).pairs == pairs);
}

TEST_CASE("species that spell most symbols alike still get a column each") {
    GeneNames rat{mouse.names};
    rat.names[0] = "Rt1";
    const auto pairs = pair_genes(make_table({rat.names, mouse.names}), mouse, rat).pairs;
    CHECK(pairs.size() == gene_count);
    CHECK(pairs.front() == std::pair{mouse.names[0], rat.names[0]});
}

TEST_CASE("names pair regardless of case, but placeholders do not") {
    CHECK(pair_names(mouse, human).pairs == make_expected_pairs());
    CHECK(pair_names({mouse.aliases, mouse.names}, human).pairs.front() ==
          std::pair{mouse.aliases[0], human.names[0]});
    const Names missing(gene_count, "NA");
    CHECK(pair_names({mouse.names, missing}, {human.names, missing}).pairs ==
          make_expected_pairs());
    CHECK_ERROR(pair_names({mouse.aliases}, {human.aliases}), "ENSMUSG10000000013");
}

TEST_CASE("a table for other species, or of transcripts, is refused with samples of both sides") {
    const OrthologTable fish = make_table({human.names, make_names("ENSDARG")});
    for (const char* part : {"ENSDARG10000000013", "Gene10000000013", "GENE10000000013"}) {
        CHECK_ERROR(pair_genes(fish, mouse, human), part);
    }
    CHECK_ERROR(pair_genes(make_table({make_names("ENST"), make_names("ENSMUST")}), mouse, human),
                "transcript ids");
    CHECK_ERROR(pair_genes(make_table({human.names}), mouse, human), "has 1 column");
    CHECK_ERROR(pair_genes({}, mouse, human), "has 0 columns");
}

TEST_CASE("the few symbols that all species spell alike are not accepted as a table") {
    GeneNames source{make_names("Gene", 2000)};
    const GeneNames target{make_names("GENE", 2000)};
    std::copy_n(target.names.begin(), 15, source.names.begin());
    CHECK_ERROR(pair_genes(make_table({target.names, target.names}), source, target),
                "too few genes");
}

TEST_CASE("protein and isoform ids are refused with the remedy") {
    CHECK_ERROR(pair_genes(make_table({make_names("NP_"), human.names}), mouse, human),
                "protein ids; replace them");
    Names isoforms = mouse.names;
    for (std::string& name : isoforms) {
        name += ".t1";
    }
    CHECK_ERROR(pair_genes(make_table({isoforms, human.names}), mouse, human), "isoform ids");
}

Names make_hit(const std::string& query, const std::string& subject, const std::string& bit_score) {
    return {query, subject, "41.0", "241", "126",    "5",
            "112", "798",   "22",   "258", "1e-400", bit_score};
}

TEST_CASE("alignment hits in both directions give each pair its highest bit score") {
    OrthologTable table;
    std::vector<double> expected_weights;
    for (Index i = 0; i < gene_count; ++i) {
        table.rows.push_back(make_hit(mouse.names[i], human.names[i], std::format("{}", 100 + i)));
        table.rows.push_back(make_hit(human.names[i], mouse.names[i], "110,5"));
        expected_weights.push_back(std::max(110.5, static_cast<double>(100 + i)));
    }
    table.rows.push_back(make_hit(mouse.names[0], "Absent", "50"));
    table.rows.push_back(make_hit(mouse.names[0], mouse.names[0], "900"));
    table.rows.push_back(make_hit(mouse.names[0], human.names[1], "NA"));
    table.rows.push_back({"# BLAST processed 30 queries"});
    const Orthologs orthologs = pair_genes(table, mouse, human);
    CHECK(orthologs.pairs == make_expected_pairs());
    CHECK(orthologs.weights == expected_weights);
    CHECK(format_ortholog_summary(orthologs) ==
          "Homologs: 30 weighted pairs from 30 of 64 rows of alignment hits; dropped 1 with an "
          "empty gene field, 2 without a gene of each data set, 30 repeating a pair, 1 without a "
          "positive score.");
    CHECK(pair_genes(table, human, mouse).weights == expected_weights);
}

TEST_CASE("a numeric column gives weights only if its header names a similarity") {
    OrthologTable table = make_table({mouse.names, Names(gene_count, "0.25"), human.names});
    table.rows.insert(table.rows.begin(), {"mouse", "distance", "human"});
    CHECK(pair_genes(table, mouse, human).weights.empty());
    table.rows[0][1] = "Similarity";
    CHECK(pair_genes(table, mouse, human).weights == std::vector(gene_count, 0.25));
    for (Index row = 1; row <= 25; ++row) {
        table.rows[row][1] = "-1";
    }
    CHECK_ERROR(pair_genes(table, mouse, human), "25 rows whose score is not a positive number");
}

TEST_CASE("gene lists give every combination, up to max_group_pairs") {
    const GeneNames source{make_names("Gene", 150)};
    const GeneNames target{make_names("GENE", 150)};
    OrthologTable table{{{"Orthogroup", "A", "B"}}};
    Orthologs expected;
    for (Index i = 0; i < 20; i += 2) {
        table.rows.push_back({std::format("OG{}", i),
                              std::format("{}, Absent, {}", source.names[i], source.names[i + 1]),
                              std::format("{},{}", target.names[i], target.names[i + 1])});
        for (const Index offset : {0, 1, 2, 3}) {
            expected.pairs.emplace_back(source.names[i + offset / 2], target.names[i + offset % 2]);
        }
    }
    table.rows.push_back({"OG20", format_list(source.names, 150), format_list(target.names, 150)});
    const Orthologs orthologs = pair_genes(table, source, target);
    CHECK(orthologs.pairs == expected.pairs);
    CHECK(orthologs.table_summary ==
          OrthologTableSummary{.used_rows = 10, .unmatched_rows = 1, .oversized_rows = 1});
}

TEST_CASE("a row per gene is grouped by its key, in any row order and among other species") {
    OrthologTable table{{{"Chromosome", "Symbol", "Organism", "Key", "Synonyms"}}};
    for (Index i = 0; i < gene_count; ++i) {
        const std::string key = std::format("{}", 500 + i);
        const std::string chromosome = std::format("chr{}", i % 12);
        table.rows.push_back({chromosome, mouse.names[i], "mouse, laboratory", key,
                              human.names[(i + 1) % gene_count]});
        table.rows.push_back({chromosome, human.names[i], "human", key, ""});
        table.rows.push_back({chromosome, std::format("gene{}", i), "zebrafish", key, ""});
    }
    table.rows.push_back({"chr1", "", "human", "500", ""});
    for (Index draw = 0; draw < 3; ++draw) {
        const Orthologs orthologs = pair_genes(table, mouse, human);
        CHECK(orthologs.pairs == make_expected_pairs());
        CHECK(orthologs.table_summary == OrthologTableSummary{.format = OrthologFormat::gene_groups,
                                                              .used_rows = 60,
                                                              .incomplete_rows = 1,
                                                              .unmatched_rows = 31});
        table.rows = gather(
            table.rows, Random(0, "rows", draw).shuffle(make_index_range(std::ssize(table.rows))));
    }
}

TEST_CASE("gene columns of species with equal symbols are not read as a row per gene") {
    Names kinds;
    Names chromosomes;
    for (Index i = 0; i < gene_count; ++i) {
        kinds.emplace_back(i % 2 == 0 ? "one2one" : "one2many");
        chromosomes.push_back(std::format("chr{}", i / 2));
    }
    const Orthologs orthologs =
        pair_genes(make_table({chromosomes, mouse.names, kinds, mouse.names}), mouse, mouse);
    CHECK(orthologs.table_summary == OrthologTableSummary{.used_rows = gene_count});
}

TEST_CASE("the delimiter, quoting, titles and compression do not change the pairs") {
    GeneNames source;
    GeneNames target;
    Orthologs expected;
    // As in Ensembl's tables, the first genes have no ortholog.
    std::string plain;
    std::string biomart = "Gene stable ID\tGene name\tMouse gene name\tMouse homology type\n";
    for (int i = 0; i < 150; ++i) {
        plain += std::format("LINC{},\n", i);
        biomart += std::format("ENSG{}\tLINC{}\t\t\n", i, i);
    }
    std::string from_r = "\"mouse\" \"human\"\n";
    std::string from_excel = "\xEF\xBB\xBFOrthologs;\r\n\r\nmouse;human\r\n";
    for (int i = 10; i < 30; ++i) {
        const std::string& from = source.names.emplace_back(std::format("Krt{}", i));
        const std::string& to = target.names.emplace_back(std::format("KRT{}", i));
        expected.pairs.emplace_back(from, to);
        plain += std::format("{},{}\n", to, from);
        biomart += std::format("ENSG2{}\t{}\t{}\tortholog_one2one\n", i, to, from);
        from_r += std::format("\"{}\" \"{}\" \"{}\"\n", i, from, to);
        from_excel += std::format("{};{}\r\n", from, to);
    }
    test::TemporaryDirectory directory;
    for (const std::string& text : {plain, biomart, from_r, from_excel, test::gzipped(biomart)}) {
        CHECK(
            pair_genes(read_orthologs(directory.write("pairs.txt", text)), source, target).pairs ==
            expected.pairs);
    }
    CHECK_ERROR(pair_genes(read_orthologs(directory.write("empty.csv", "")), source, target),
                "empty.csv has 0 columns");
    CHECK_ERROR(read_orthologs(directory / "missing.csv"), "missing.csv");
}

} // namespace satl::ortholog_pairs_test
