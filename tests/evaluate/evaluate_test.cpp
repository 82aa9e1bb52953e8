#include "support/pair.hpp"
#include "support/test.hpp"

#include <satl/evaluate/evaluate.hpp>
#include <satl/label/two_step.hpp>
#include <satl/pipeline/pipeline.hpp>

namespace satl::evaluate_test {

/// Ready features, with so much noise that the splits' scores differ.
Species make_noisy_species(Index cells, Index width, Index draw) {
    Random random(7, "evaluate", draw);
    const Matrix centres = Random(7, "centres").normal(5, 6);
    Matrix rows = random.normal(cells, 6);
    Labels labels;
    for (Index cell = 0; cell < cells; ++cell) {
        rows.row(cell) += centres.row(cell % 5);
        labels.push_back(std::format("type_{}", cell % 5));
    }
    return {Matrix(rows * Random(7, "mixing", width).normal(6, width)), labels};
}

Labels make_alternating_split(Index cells) {
    Labels split;
    for (Index cell = 0; cell < cells; ++cell) {
        split.emplace_back(cell % 2 == 0 ? "train" : "Test");
    }
    return split;
}

TEST_CASE("each split scores as a transfer that was never given the hidden labels") {
    const Species source = make_noisy_species(100, 7, 0);
    const Species target = make_noisy_species(150, 9, 1);
    Pipeline pipeline{Identity{}, Identity{}, TwoStep{}};
    pipeline.options.balance = 20;
    const Evaluation evaluation =
        evaluate(source, target, pipeline.recipe(), {.split = make_alternating_split(150)});
    REQUIRE(evaluation.splits.size() == 10);

    double mean = 0;
    for (const SplitScores& split : evaluation.splits) {
        const Labels known = masked(target.labels, split.masked);
        const Indices cells =
            indices_where(150, [&](Index i) { return i % 2 == 1 || !known[i].empty(); });
        const Indices tested =
            indices_where(std::ssize(cells), [&](Index i) { return cells[i] % 2 == 1; });
        Labels given = gather(known, cells);
        for (const Index i : tested) {
            given[i].clear();
        }
        const Result result = pipeline.fit(source, {target.data.select_cells(cells), given});
        const Scores expected = scores(gather(target.labels, gather(cells, tested)),
                                       gather(result.labels, tested), split.masked);
        CHECK(split.scores.seen == doctest::Approx(expected.seen));
        CHECK(split.scores.unseen == doctest::Approx(expected.unseen));
        mean += expected.h / 10;
    }
    CHECK(evaluation.mean.h == doctest::Approx(mean));
}

TEST_CASE("a novel type is right only as unknown, which the paper's method never says") {
    const Recipe recipe = Pipeline{Identity{}, Identity{}, TwoStep{1}}.recipe();
    const Evaluation evaluation =
        evaluate(make_noisy_species(100, 7, 0), make_noisy_species(150, 9, 1), recipe,
                 {.mask = 1, .absent = 1, .novel = 1});
    CHECK(evaluation.mean.unseen == 0);
    CHECK(evaluation.mean.seen > 0.6);
    for (const SplitScores& split : evaluation.splits) {
        CHECK(split.novel == split.masked);
        CHECK(split.absent.size() == 1);
        CHECK(split.absent != split.masked);
    }
}

TEST_CASE("types of one species are kept by default, except with the paper's methods") {
    const Species source = make_noisy_species(100, 7, 0);
    Species target = make_noisy_species(150, 9, 1);
    target.labels = renamed(target.labels, {{"type_4", "other"}});
    const auto count_types = [&](const Recipe& recipe, std::optional<bool> all_types) {
        return evaluate(source, target, recipe, {.mask = 0, .all_types = all_types}).types.size();
    };
    const Recipe paper = Pipeline{Identity{}, Identity{}, TwoStep{1}}.recipe();
    const Recipe discovery_recipe = Pipeline{Identity{}}.recipe();
    CHECK(count_types(discovery_recipe, {}) == 5);
    CHECK(count_types(discovery_recipe, false) == 4);
    CHECK(count_types(paper, {}) == 4);
    CHECK(count_types(paper, true) == 5);
}

TEST_CASE("with labelled_types, a split scores as a transfer with only those types' labels") {
    const Species source = make_noisy_species(100, 7, 0);
    Species target = make_noisy_species(150, 9, 1);
    target.labels = renamed(target.labels, {{"type_4", "other"}});
    const Pipeline pipeline{Identity{}, Identity{}, TwoStep{2}};
    const Evaluation evaluation =
        evaluate(source, target, pipeline.recipe(),
                 {.all_types = true, .split = make_alternating_split(150), .labelled_types = 3});
    REQUIRE(evaluation.splits.size() == 4);
    const Indices test_cells = indices_where(150, [](Index cell) { return cell % 2 == 1; });
    for (const SplitScores& split : evaluation.splits) {
        CHECK(split.masked.size() == 2);
        CHECK(split.novel == Names{"other"});
        Labels given = masked(target.labels, split.masked);
        for (const Index cell : test_cells) {
            given[cell].clear();
        }
        const Labels predicted = pipeline.fit(source, {target.data, given}).predicted;
        CHECK(split.scores.h == doctest::Approx(scores(gather(target.labels, test_cells),
                                                       gather(predicted, test_cells), split.masked)
                                                    .h));
    }
}

TEST_CASE("evaluate applies the marker check, as predict does") {
    const test::Pair pair;
    Species shuffled = simulate(pair.tissue, test::Pair::make_human_options(1));
    DatasetInfo info = shuffled.data.info();
    info.genes = gather(info.genes, Random(1, "foreign").shuffle(make_index_range(280)));
    shuffled.data = shuffled.data.with_info(info);
    const Matrix confusion = evaluate(pair.mouse, {pair.human.data, pair.truth},
                                      Pipeline{Pca{15}}.recipe(), {.mask = 0, .external = shuffled})
                                 .seen_confusion;
    CHECK(confusion.rightCols(1).sum() > 0.95 * confusion.sum());
}

TEST_CASE("external cells are scored in place of the test cells") {
    const test::Pair pair;
    const Species target{pair.human.data, pair.truth};
    EvaluateOptions options{.mask = 0,
                            .external = simulate(pair.tissue, test::Pair::make_human_options(1))};
    const Recipe recipe = Pipeline{Pca{15}}.recipe();
    CHECK(evaluate(pair.mouse, target, recipe, options).mean.h > 0.95);
    options.external->labels =
        renamed(options.external->labels, {{"type_1", "type_2"}, {"type_2", "type_1"}});
    CHECK(evaluate(pair.mouse, target, recipe, options).mean.h ==
          doctest::Approx(0.6).epsilon(0.03));
}

TEST_CASE("a protocol that can't run is refused") {
    const Species cells = make_noisy_species(50, 7, 0);
    const Recipe recipe = Pipeline{Identity{}}.recipe();
    CHECK_ERROR(evaluate(cells, cells, recipe, {.mask = 6}), "too few for `mask` 6");
    CHECK_ERROR(evaluate(cells, cells, recipe, {.absent = -1}), "[0, inf), got -1");
    CHECK_ERROR(evaluate(cells, cells, recipe, {.labelled_types = 6}), "must be in [2, 5]");
    CHECK_ERROR(evaluate(cells, cells, recipe, {.mask = 4}), "at least two must be labelled");
    CHECK_ERROR(evaluate(cells, cells, recipe, {.split = Labels(50, "holdout")}), "train or test");
}

} // namespace satl::evaluate_test
