#include "io/support/temporary_directory.hpp"
#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/io/gene_sets.hpp>

#include <format>
#include <map>

namespace gene_sets_test {
using namespace satl;
using Members = std::map<std::string, Names>;

Members get_members_by_id(const GeneSets& sets) {
    Members members;
    for (const GeneSet& set : sets.sets) {
        members[set.id] = gather(sets.genes, set.members);
    }
    return members;
}

GeneSets parse_gene_sets(std::string_view text, const std::optional<Ontology>& ontology = {},
                         std::string_view aspect = biological_process,
                         const Context& context = {}) {
    test::TemporaryDirectory directory;
    return read_gene_sets(directory.write("sets", text), ontology, aspect, context);
}

Ontology parse_ontology(std::string_view text) {
    test::TemporaryDirectory directory;
    return read_obo(directory.write("go.obo", text));
}

constexpr std::string_view obo = R"(format-version: 1.2

[Term]
id: GO:3
name: leaf\! really {source="x"} ! a comment
namespace: biological_process
alt_id: GO:33
relationship: part_of GO:2 ! middle
relationship: regulates GO:4

[Typedef]
id: part_of
is_a: GO:4

[Term]
id: GO:2
namespace: biological_process
is_a: GO:1 {is_inferred="true"} ! root

[Term]
id: GO:1
namespace: biological_process
is_a: GO:2 ! a cycle
is_a: GO:404

[Term]
id: GO:4
namespace: molecular_function

[Term]
id: GO:5
is_obsolete: true
replaced_by: GO:2
)";

std::string make_gaf_row(std::string_view gene, std::string_view term,
                         std::string_view qualifier = "") {
    return std::format(
        "DB\tid-{}\t{}\t{}\t{}\tREF\tIEA\t\tP\t\t\tprotein\ttaxon:1\t20200101\tDB\t\t\n", gene,
        gene, qualifier, term);
}

TEST_CASE("GMT reads the same however it was saved") {
    const std::string plain = "one, two\t\tA\tB\nthree\tna\tB\tC\n";
    for (const std::string& text :
         Names{plain, test::gzipped(plain), "\xef\xbb\xbf" + plain,
               "# a\tcomment\there\nA title\n\n" + plain, "one, two\t\tA\tB\r\nthree\tna\tB\tC",
               "one, two\t\tA\tB\rthree\tna\tB\tC\r",
               "\"one, two\"\t\"\"\t\"A\"\tB\t\t\n\t\t\t\t\nthree\tna\t B \t\tC\tB\nempty\tna\n",
               "one, two\t\tA\nthree\tna\tB\tC\none, two\t\tB\n"}) {
        CHECK(get_members_by_id(parse_gene_sets(text)) ==
              Members{{"one, two", {"A", "B"}}, {"three", {"B", "C"}}});
    }
}

TEST_CASE("a GO id is found in the name or in the description") {
    for (const char* const line :
         {"insulin secretion (GO:0030073)\t\tINS", "GO:0030073\tinsulin secretion\tINS",
          "insulin secretion\tGO:0030073\tINS"}) {
        const GeneSet set = parse_gene_sets(line).sets.at(0);
        CHECK(set.id == "GO:0030073");
        CHECK(set.name == "insulin secretion");
    }
}

TEST_CASE("invalid GMT is refused") {
    CHECK_ERROR(parse_gene_sets(""), "has no gene set");
    CHECK_ERROR(parse_gene_sets("set,,A,B\n"), "between tabs");
    CHECK_ERROR(parse_gene_sets("set\t\tA\nother  A B\n"), "line 2 has no tab");
    CHECK_ERROR(parse_gene_sets("\t\tA\n"), "line 1: the first field");
    CHECK_ERROR(parse_gene_sets("caf\xe9\t\tA\n"), "UTF-8");
    CHECK_ERROR(parse_gene_sets(obo), "is an ontology");
    CHECK_ERROR(parse_gene_sets(make_gaf_row("A", "GO:1")), "needs its ontology");
    CHECK_ERROR(parse_gene_sets("A title\n" + make_gaf_row("A", "GO:1"), parse_ontology(obo)),
                "line 1 is not a GAF 2 row");
    CHECK_ERROR(parse_ontology("set\t\tA\n"), "no [Term]");
}

TEST_CASE("annotations propagate over is_a and part_of, and nothing else") {
    const std::string gaf = "!gaf-version: 2.2\n" + make_gaf_row("A", "GO:33") +
                            make_gaf_row("B", "GO:5") +
                            make_gaf_row("C", "GO:3", "NOT|involved_in") +
                            make_gaf_row("D", "GO:4") + make_gaf_row("E", "GO:9");
    const Ontology ontology = parse_ontology(obo);
    std::string notes;
    const GeneSets sets =
        parse_gene_sets(gaf, ontology, biological_process,
                        {.on_note = [&](std::string_view note) { notes += note; }});
    CHECK(get_members_by_id(sets) ==
          Members{{"GO:1", {"A", "B"}}, {"GO:2", {"A", "B"}}, {"GO:3", {"A"}}});
    CHECK(sets.sets[0].name == "leaf! really");
    CHECK(sets.gene_ids[0] == "id-A");
    CHECK(notes.contains("lacks the term of 1 row"));
    CHECK(get_members_by_id(parse_gene_sets(gaf, ontology, "molecular_function")) ==
          Members{{"GO:4", {"D"}}});
    CHECK_ERROR(parse_gene_sets(gaf, ontology, "process"), "no annotation to a process term");
    CHECK_ERROR(parse_gene_sets(gaf + "DB\tid\tF\t\tGO:", ontology), "line 7 is not a GAF 2 row");
}

TEST_CASE("published files") {
    const auto human = test::find_data_file("genes/go_bp_human.gmt");
    if (!human) {
        return;
    }
    const auto directory = human->parent_path();
    CHECK(read_gene_sets(*human).sets.size() == 6036);
    CHECK(read_gene_sets(directory / "go_bp_mouse.gmt").genes.size() == 4852);
    const GeneSets yeast =
        read_gene_sets(directory / "goa_yeast.gaf", read_obo(directory / "goslim_generic.obo"));
    CHECK(get_members_by_id(yeast).at("GO:0008150").size() == 131);
}

} // namespace gene_sets_test
