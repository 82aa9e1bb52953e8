#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/explain/enrichment.hpp>

#include <bit>
#include <format>

namespace enrichment_test {
using namespace satl;

Names make_numbered_names(std::string_view prefix, Index count) {
    Names names;
    for (Index i = 0; i < count; ++i) {
        names.push_back(std::format("{}{}", prefix, i));
    }
    return names;
}

TEST_CASE("p-values equal SciPy's, far into the tail") {
    struct Case {
        Index hits, draw_count, marked_count, total;
        double p;
    };
    // scipy.stats.hypergeom.sf(hits - 1, total, marked, drawn), SciPy 1.18.1.
    for (const Case& expected : {Case{1, 100, 5, 20000, 0.02475369761733843},
                                 {3, 100, 50, 15000, 0.004490647426963197},
                                 {2, 10, 10, 20, 0.9994533330446643},
                                 {30, 100, 300, 20000, 5.102818239849994e-31},
                                 {100, 100, 500, 20000, 1.9260225640667884e-165},
                                 {100, 100, 120, 30000, 6.293347343696025e-268},
                                 {60, 100, 2000, 60000, 3.744507677275165e-62},
                                 {5, 100, 2000, 20000, 0.9765383343041097},
                                 {510, 1000, 10000, 20000, 0.2688111265683995},
                                 {700, 2000, 2500, 25000, 1.4564156931830524e-227},
                                 {9, 12, 17, 20, 1.0},
                                 {10, 12, 17, 20, 0.8070175438596491}}) {
        const double p =
            Hypergeometric(expected.total)
                .compute_upper_tail(expected.hits, expected.draw_count, expected.marked_count);
        CHECK(std::abs(p / expected.p - 1) < 1e-9);
    }
}

TEST_CASE("p-values equal a count of every possible draw") {
    constexpr int total = 9;
    const Hypergeometric test(total);
    for (int marked_count = 0; marked_count <= total; ++marked_count) {
        Matrix combination_counts = Matrix::Zero(total + 1, total + 2);
        for (unsigned draw = 0; draw < 1U << total; ++draw) {
            combination_counts(std::popcount(draw),
                               std::popcount(draw & ((1U << marked_count) - 1))) += 1;
        }
        for (Index draw_count = 0; draw_count <= total; ++draw_count) {
            for (Index hits = 0; hits <= total + 1; ++hits) {
                CHECK(test.compute_upper_tail(hits, draw_count, marked_count) ==
                      doctest::Approx(
                          combination_counts.row(draw_count).tail(total + 2 - hits).sum() /
                          combination_counts.row(draw_count).sum())
                          .epsilon(1e-12));
            }
        }
    }
    CHECK_ERROR(test.compute_upper_tail(1, 10, 2), "must be in [0, 9], got 10 and 2");
}

TEST_CASE("q-values equal SciPy's false_discovery_control") {
    const Numbers q = adjust_benjamini_hochberg({0.01, 0.04, 0.03, 0.005, 0.9, 0.04, 0.5});
    const Numbers expected{0.035, 0.056, 0.056, 0.035, 0.9, 0.056, 3.5 / 6};
    for (std::size_t i = 0; i < expected.size(); ++i) {
        CHECK(q[i] == doctest::Approx(expected[i]).epsilon(1e-12));
    }
}

TEST_CASE("only distinct genes of the background count, and every tested term corrects p") {
    const GeneSets sets{make_numbered_names("g", 30),
                        {{"hit", "", {0, 1, 2, 3, 4, 4, 25}},
                         {"missed", "", {10, 11, 12, 13, 14}},
                         {"too small in the background", "", {0, 1, 26, 27, 28}}}};
    const Enrichment test(sets, make_numbered_names("g", 20));
    const auto enriched_terms = test({"g3", "g0", "g1", "g2", "g2", "g25", "unknown"});
    CHECK(test.tested_term_count() == 2);
    CHECK_ERROR(Enrichment(sets, sets.genes, {.max_size = 4}),
                "`max_size` must be at least 5, got 4");
    CHECK_ERROR(Enrichment(sets, sets.genes, {.max_q = 2}), "`max_q` must be in [0, 1], got 2");
    REQUIRE(enriched_terms.size() == 1);
    CHECK(enriched_terms[0].genes == Names{"g3", "g0", "g1", "g2"});
    CHECK(enriched_terms[0].size == 5);
    CHECK(enriched_terms[0].p == doctest::Approx(5.0 / 4845));
    CHECK(enriched_terms[0].q == doctest::Approx(10.0 / 4845));
}

TEST_CASE("random lists rarely have an enriched term") {
    Random random(1, "terms");
    GeneSets sets{make_numbered_names("g", 1000)};
    for (Index term = 0; term < 100; ++term) {
        sets.sets.push_back(
            {std::format("{}", term), "", random.sample(make_index_range(1000), 10 + term)});
    }
    const Enrichment test(sets, sets.genes);
    int false_positive_count = 0;
    for (int iteration = 0; iteration < 200; ++iteration) {
        false_positive_count +=
            test(gather(sets.genes, random.sample(make_index_range(1000), 100))).empty() ? 0 : 1;
    }
    CHECK(false_positive_count <= 10);
}

TEST_CASE("gene sets take the data's gene names, by symbol or by id") {
    const GeneSets sets{{"HLA-A", "INS"}, {}, {"ENSG00000206503", "ENSG00000254647"}};
    CHECK(match_gene_names(sets, {"HLA.A", "INS"}).genes == Names{"HLA.A", "INS"});
    CHECK(match_gene_names(sets, {"ENSG00000254647.7"}).genes[1] == "ENSG00000254647.7");
}

TEST_CASE("gene sets of another species are rejected, although one symbol is identical") {
    GeneSets sets{.genes = make_numbered_names("GENE", 40), .origin = "human.gmt"};
    Names mouse = make_numbered_names("Gene", 40);
    sets.genes[0] = mouse[0] = "C3";
    CHECK_ERROR(match_gene_names(sets, mouse), "human.gmt shares 1 gene");
    CHECK_ERROR(match_gene_names(sets, mouse),
                "GENE5, GENE15, GENE25, GENE35; the data have Gene5");
}

} // namespace enrichment_test
