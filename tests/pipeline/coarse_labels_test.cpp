#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/evaluate/simulate.hpp>
#include <satl/label/no_pseudo_labels.hpp>
#include <satl/label/two_step.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/pipeline/pipeline.hpp>
#include <satl/pipeline/preparation.hpp>

namespace satl::coarse_labels_test {

const Pca small_pca{.components = 15};

/// Types 1 to 3 have half of their labels in the target, and types 4 to 6 none.
struct Fixture {
    Tissue tissue = Tissue::random(6, 3);
    Species source = simulate(tissue, {.species = "mouse", .cells = 400, .genes = 260});
    Species target = simulate(tissue, {.species = "human", .cells = 600, .genes = 280});
    Labels truth = target.labels;

    Fixture() {
        target.labels = masked(truth, {"type_4", "type_5", "type_6"});
        for (std::size_t cell = 1; cell < truth.size(); cell += 2) {
            target.labels[cell].clear();
        }
    }

    [[nodiscard]] Indices find_cells(const Names& types) const {
        return indices_where(std::ssize(truth),
                             [&](Index cell) { return std::ranges::contains(types, truth[cell]); });
    }

    void set_coarse_label(const Indices& cells, Names types) {
        for (const Index cell : cells) {
            target.labels[cell] = "T-cell";
        }
        target.coarse_labels = {{"T cell", std::move(types)}};
    }

    [[nodiscard]] Result fit() const { return Pipeline{small_pca}.fit(source, target); }
};

double compute_share(const Labels& labels, const Names& names) {
    const auto count = std::ranges::count_if(
        labels, [&](const std::string& label) { return std::ranges::contains(names, label); });
    return static_cast<double>(count) / static_cast<double>(labels.size());
}

TEST_CASE("the probability outside a set is divided evenly within it") {
    const RowVector probabilities{{0.5, 0.1, 0.2}};
    CHECK(test::compute_max_difference(restrict_probabilities(probabilities, Codes{0, 1}),
                                       RowVector{{0.7, 0.3, 0}}) < 1e-12);
    CHECK(restrict_probabilities(probabilities, {}) == probabilities);
}

TEST_CASE_FIXTURE(Fixture, "a coarse label is refined, and is no type or anchor") {
    const Names types{"type_4", "type_5"};
    const Indices cells = find_cells(types);
    set_coarse_label(cells, types);
    const Result result = fit();
    CHECK(result.model.types == tissue.types);
    CHECK(result.model.given[3] + result.model.given[4] == 0);
    for (const std::string& type : types) {
        CHECK(compute_share(gather(result.labels, find_cells({type})), {type}) > 0.8);
    }
    const Matrix probabilities = result.model.compute_probabilities(result);
    for (const Index cell : cells) {
        CHECK(probabilities(cell, 3) + probabilities(cell, 4) == doctest::Approx(1));
        CHECK(result.confidence[cell] == doctest::Approx(probabilities.row(cell).maxCoeff()));
        CHECK(result.status[cell] ==
              (result.confidence[cell] >= high_confidence ? Status::named : Status::ambiguous));
    }
}

TEST_CASE_FIXTURE(Fixture, "a population takes a name of its coarse label against its geometry") {
    const Names types{"type_5", "type_6"};
    const Indices cells = find_cells({"type_4"});
    SUBCASE("all of its cells have the label") {
        set_coarse_label(cells, types);
        const Result result = fit();
        CHECK(compute_share(gather(result.predicted, cells), types) == 1);
        CHECK(compute_share(gather(result.model.predict(target.data).predicted, cells), types) >
              0.8);
    }
    SUBCASE("a third of them have it") {
        Indices labelled_cells;
        for (std::size_t i = 0; i < cells.size(); i += 3) {
            labelled_cells.push_back(cells[i]);
        }
        set_coarse_label(labelled_cells, types);
        CHECK(compute_share(gather(fit().predicted, cells), types) > 0.7);
    }
}

TEST_CASE_FIXTURE(Fixture,
                  "a cell that contradicts its coarse label keeps it, without confidence") {
    const Names types{"type_4", "type_5", "type_6"};
    Indices cells = find_cells(types);
    const Index outlier = find_cells({"type_1"}).front();
    cells.push_back(outlier);
    set_coarse_label(cells, types);
    const Result result = fit();
    CHECK(std::ranges::contains(types, result.predicted[outlier]));
    CHECK(result.confidence[outlier] < 0.45);
    CHECK(result.status[outlier] == Status::ambiguous);
    CHECK(result.labels[outlier] == "T-cell");
}

TEST_CASE_FIXTURE(Fixture, "the paper's methods predict within a coarse label") {
    const Names types{"type_5", "type_6"};
    const Indices cells = find_cells({"type_4", "type_5"});
    set_coarse_label(cells, types);
    for (const Result& result :
         {Pipeline{small_pca, small_pca, TwoStep{}}.fit(source, target),
          Pipeline{small_pca, small_pca, NoPseudoLabels{}}.fit(source, target)}) {
        CHECK(compute_share(gather(result.labels, cells), types) == 1);
        CHECK(result.next_labels.empty());
    }
}

TEST_CASE_FIXTURE(Fixture, "coarse types follow a problem's rows and type codes") {
    const Indices cells = find_cells({"type_4"});
    set_coarse_label(cells, {"type_4", "Type 4", "type_6"});
    const PreparedInputs inputs = prepare_inputs(source, target, Pipeline{small_pca}.recipe());
    const LabelProblem problem = make_label_problem(inputs);
    const Indices source_rows = indices_where(
        problem.source.rows(), [&](Index row) { return problem.source_types[row] != 3; });
    const Indices target_rows = indices_where(
        problem.target.rows(), [&](Index row) { return inputs.target.fit_cells[row] >= cells[1]; });
    LabelProblem subset = select_rows(problem, source_rows, target_rows);
    remove_unused_types(subset);
    CHECK(subset.coarse_types.sets == std::vector<Codes>{{4}});
    for (std::size_t row = 0; row < target_rows.size(); ++row) {
        CHECK((subset.coarse_types.set_of_cell[row] == 0) ==
              (truth[inputs.target.fit_cells[target_rows[row]]] == "type_4"));
    }
    subset.coarse_types.sets = {{1, 5}};
    CHECK_ERROR(subset.validate(), "coarse_types.sets");
}

TEST_CASE_FIXTURE(Fixture, "a coarse label must name existing types, if a cell has it") {
    set_coarse_label({}, {"type_4", "typo"});
    CHECK(match_types(source, target).coarse_types.empty());
    set_coarse_label({0}, {"type_4", "typo"});
    CHECK_ERROR(match_types(source, target), "'typo' is in neither species");
    set_coarse_label({0}, {});
    CHECK_ERROR(match_types(source, target), "at least one type");
}

} // namespace satl::coarse_labels_test
