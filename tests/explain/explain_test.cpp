#include "support/test.hpp"
#include "support/toy_model.hpp"

#include <satl/core/indices.hpp>
#include <satl/explain/explain.hpp>
#include <satl/explain/overlap.hpp>

namespace explain_test {
using namespace satl;

template <std::copyable Values = Names>
Values get_column(const Table& table, std::string_view name) {
    for (const Table::Column& candidate : table.columns) {
        if (candidate.name == name) {
            return std::get<Values>(candidate.values);
        }
    }
    throw Error("no column {}", name);
}

/// One term for each group's ten genes.
GeneSets make_toy_sets(const SpeciesRecord& record) {
    GeneSets sets{record.profile.genes};
    for (Index gene = 0; gene < 40; ++gene) {
        sets.sets.resize(gene / 10 + 1, {std::format("term{}", gene / 10)});
        sets.sets.back().members.push_back(gene);
    }
    return sets;
}

TEST_CASE("importance equals the sum over features, with and without their variances") {
    const Model model = test::toy_model();
    for (const Side& side : get_sides(model)) {
        const Loadings loadings = *side.record.space.projector.get_loadings_if_any();
        Matrix unweighted = Matrix::Zero(40, 3);
        Matrix weighted = unweighted;
        for (Index gene = 0; gene < 40; ++gene) {
            for (Index axis = 0; axis < 3; ++axis) {
                for (Index feature = 0; feature < 5; ++feature) {
                    const double term =
                        side.to_common.axes(feature, axis) * loadings.weights(gene, feature);
                    unweighted(gene, axis) += term;
                    weighted(gene, axis) += term * loadings.variances(feature);
                }
            }
        }
        CHECK(test::compute_max_difference(gene_importance(side).values, unweighted) < 1e-12);
        CHECK(test::compute_max_difference(
                  gene_importance(side, ImportanceMeasure::variance).values, weighted) < 1e-12);
    }
}

TEST_CASE("genes rank by absolute importance") {
    const GeneImportance importance{{"a", "b", "c", "d"}, Eigen::Vector4d(1, -3, 0, 2)};
    CHECK(importance.select_top_genes(0, 2) == Names{"b", "d"});
    CHECK(importance.select_top_genes(0, 9) == Names{"b", "d", "a"});
}

TEST_CASE("a projector without loadings is explained by correlation") {
    Model model = test::toy_model();
    model.target.space = {};
    const GeneImportance importance = gene_importance(get_sides(model)[1]);
    CHECK(importance.measure == ImportanceMeasure::correlation);
    CHECK(test::compute_max_difference(importance.values, model.target.profile.correlation) == 0);
}

TEST_CASE("markers are the genes that are high in the group alone") {
    GeneProfile profile = test::toy_model().target.profile;
    const auto find_top_markers = [&](const Codes& types) {
        return find_markers(profile, types, 1, 99);
    };
    REQUIRE(find_top_markers({0, 1, 2, 3}).size() == 10);
    const Marker first = find_top_markers({0, 1, 2, 3})[0];
    CHECK(first.gene == 10);
    CHECK(first.score == doctest::Approx(3.9 / std::sqrt(0.3 + 1.0 / 15 + 0.05)));
    CHECK(first.other_mean == doctest::Approx(0.1));

    profile.means(2, 10) = profile.means(1, 10);
    CHECK(find_top_markers({0, 1, 2, 3})[0].gene == 11);
    CHECK(find_top_markers({0, no_code, no_code, 3})[0].gene == 11);
    // A second population of the same type, or one of a few doublets, is not a comparison group.
    CHECK(find_top_markers({0, 1, 1, 3})[0].gene == 10);
    profile.cells[2] = 3;
    CHECK(find_top_markers({0, 1, 2, 3})[0].score == doctest::Approx(first.score));
    CHECK(find_top_markers({1, 1, 2, 1})[0].gene == 11);
    CHECK(find_top_markers({1, 1, 1, 1}).empty());
}

TEST_CASE("analogues are found by profile, whatever the names and the baseline") {
    Model model = test::toy_model();
    model.source.profile.means =
        (model.source.profile.means.rowwise().reverse().array() + 1).eval();
    const Table table = explain(model, {.analogues = 1}).at("analogues");
    REQUIRE(table.rows() == 80);
    for (Index gene = 0; gene < 40; ++gene) {
        CHECK(get_column(table, "gene")[gene] == std::format("H{}", gene));
        CHECK(get_column(table, "analogue")[gene] == std::format("m{}", 39 - gene));
        CHECK(get_column(table, "highest_in")[gene] == model.types[gene / 10]);
        CHECK(get_column<Numbers>(table, "score")[gene] == doctest::Approx(1));
    }
}

TEST_CASE("populations of one type are pooled by size, and ambiguous types are omitted") {
    Model model = test::toy_model();
    model.populations[3].status = Status::ambiguous;
    CHECK(find_matched_types(model) == Codes{0, 1, 2});
    model.populations[3] = Population::of_type(0, 4);
    model.target.group_sizes = {30, 10, 10, 10};
    const TypeProfiles profiles =
        compute_type_profiles(get_sides(model)[1], find_matched_types(model));
    const auto row = std::ranges::find(profiles.genes, "H0") - profiles.genes.begin();
    CHECK(profiles.centred(row, 0) - profiles.centred(row, 1) == doctest::Approx(0.75 * 4.9));

    model.populations[2] = {no_code, Status::unknown, RowVector::Zero(4)};
    CHECK_FALSE(explain(model).contains("analogues"));
}

TEST_CASE("terms are shared where both species have them under one label") {
    Model model = test::toy_model();
    std::swap(model.populations[2], model.populations[3]);
    const Explanation tables = explain(model, {.source_sets = make_toy_sets(model.source),
                                               .target_sets = make_toy_sets(model.target)});
    CHECK(get_column(tables.at("enrichment"), "label") ==
          Names{"a", "b", "c", "d", "a", "b", "d", "c"});
    CHECK(get_column(tables.at("shared_terms"), "term") == Names{"term0", "term1"});
    CHECK(get_column(tables.at("shared_terms"), "source_genes")[0].starts_with("m0, m1, m2"));
    CHECK_ERROR(explain(model, {.source_sets = make_toy_sets(model.target)}), "another species");
}

TEST_CASE("an axis is tested against the genes that have a loading") {
    Model model = test::toy_model();
    for (SpeciesRecord* record : {&model.source, &model.target}) {
        Matrix weights = Matrix::Ones(25, 5);
        weights.topRows(10) *= 9;
        record->space.projector = AnyFittedProjector(test::FixedLoadingsProjection{
            {gather(record->profile.genes, make_index_range(25)), weights}});
    }
    const Explanation tables = explain(model, {.top = 10,
                                               .source_sets = make_toy_sets(model.source),
                                               .target_sets = make_toy_sets(model.target)});
    CHECK(get_column<Integers>(tables.at("enrichment"), "background") ==
          Integers{25, 25, 25, 40, 40, 40, 40, 25, 25, 25, 40, 40, 40, 40});
    CHECK(get_column(tables.at("shared_terms"), "axis") == Names{"1", "2", "3", "", "", "", ""});
}

TEST_CASE("a species without genes is omitted, and a model without any is rejected") {
    Model model = test::toy_model();
    test::remove_gene_data(model.source);
    std::string notes;
    const Explanation tables =
        explain(model, {}, {.on_note = [&](std::string_view note) { notes += note; }});
    CHECK(get_column(tables.at("markers"), "species") == Names(40, "target"));
    CHECK(notes.starts_with("The source was fitted on features alone"));
    test::remove_gene_data(model.target);
    CHECK_ERROR(explain(model), "no genes to explain");
}

TEST_CASE("overlaps are the regions of a Venn diagram") {
    const auto regions = find_overlaps({{"a", "b", "c", "c"}, {"b", "c", "d"}, {"c"}});
    REQUIRE(regions.size() == 4);
    CHECK(regions[0].genes == Names{"c"});
    CHECK(regions[1].lists == Indices{0, 1});
    CHECK(regions[1].genes == Names{"b"});

    const Model model = test::toy_model();
    const Table table = overlap_table({{"one", model}, {"two", model}}, 7);
    CHECK(get_column(table, "runs") == Names(6, "one, two"));
    CHECK(get_column<Integers>(table, "gene_count") == Integers(6, 7));
}

} // namespace explain_test
