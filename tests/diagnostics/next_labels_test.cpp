#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/diagnostics/next_labels.hpp>

#include <cmath>

namespace satl::next_labels_test {

/// The doubt that the answer `outcome` for the row `asked` removes, straight from the definition.
double compute_removed_doubt(const Matrix& probabilities, const Vector& weights, Index asked,
                             Index outcome, bool is_exclusive) {
    double removed_doubt = 0;
    for (Index row = 0; row < probabilities.rows(); ++row) {
        RowVector posterior = probabilities.row(row);
        if (row == asked) {
            posterior = RowVector::Unit(posterior.size(), outcome);
        } else if (is_exclusive) {
            posterior(outcome) = 0;
            posterior /= posterior.sum();
        }
        removed_doubt +=
            weights(row) * std::max(0.0, posterior.maxCoeff() - probabilities.row(row).maxCoeff());
    }
    return removed_doubt;
}

TEST_CASE("a gain is the removed doubt, averaged over the answers") {
    Random random(0, "gains");
    for (Index row_count = 1; row_count < 8; ++row_count) {
        Matrix probabilities = (2 * random.normal(row_count, 5)).array().exp();
        double total_doubt = 0;
        const Vector weights = random.normal(row_count, 1).cwiseAbs();
        for (Index row = 0; row < row_count; ++row) {
            probabilities.row(row) /= probabilities.row(row).sum();
            total_doubt += weights(row) * (1 - probabilities.row(row).maxCoeff());
        }
        const Vector gains = compute_label_gains(probabilities, weights, {0, 1, 2});
        for (Index row = 0; row < row_count; ++row) {
            double expected = 0;
            for (Index outcome = 0; outcome < 5; ++outcome) {
                expected +=
                    probabilities(row, outcome) *
                    compute_removed_doubt(probabilities, weights, row, outcome, outcome < 3);
            }
            CHECK(gains(row) == doctest::Approx(expected / total_doubt));
        }
    }
    CHECK(compute_label_gains(Matrix::Identity(2, 2), Vector::Ones(2), {0, 1}).isZero(0));
    CHECK_ERROR(compute_label_gains(Matrix::Identity(2, 2), Vector::Ones(3), {}), "3 rows");
    CHECK_ERROR(compute_label_gains(Matrix::Identity(2, 2), Vector::Ones(2), {2}),
                "exclusive_outcomes");
}

/// Populations of 300 cells each. Only the first has labels, on its first 100 cells.
struct Fixture {
    static constexpr Index population_size = 300;
    Names types{"a", "b", "c"};
    std::vector<Population> populations{{0, Status::named, RowVector{{0.9, 0, 0}}},
                                        {0, Status::ambiguous, RowVector{{0.8, 0, 0}}},
                                        {1, Status::ambiguous, RowVector{{0, 0.7, 0.3}}},
                                        {2, Status::ambiguous, RowVector{{0, 0.3, 0.7}}},
                                        {no_code, Status::unknown, RowVector{{0.35, 0, 0}}}};
    CellClassifier classifier{.space = {Matrix::Identity(2, 2), RowVector::Zero(2)}};
    GeneProfile profile{};
    TypePrediction prediction{};
    Labels labels = Labels(5 * population_size);
    Matrix features = Matrix(5 * population_size, 2);

    Fixture() {
        for (Index cell = 0; cell < features.rows(); ++cell) {
            // The angle from the population's centre grows with the index.
            const double angle =
                static_cast<double>(cell % population_size) * (cell % 2 == 0 ? 1e-3 : -1e-3);
            features.row(cell) = RowVector{{std::cos(angle), std::sin(angle)}};
            prediction.population.push_back(static_cast<Code>(cell / population_size));
            prediction.status.push_back(cell < 100 ? Status::given : Status::ambiguous);
            labels[cell] = cell < 100 ? "a" : "";
        }
    }

    [[nodiscard]] std::vector<NextLabel> rank_rows(const Labels& clusters = {}) const {
        return rank_next_labels(
            {{classifier, populations, profile}, types, 3, prediction, labels, features},
            encode_categories(clusters));
    }
};

TEST_CASE_FIXTURE(Fixture, "competing populations precede a more doubtful one that stands alone") {
    const std::vector<NextLabel> rows = rank_rows();
    REQUIRE(rows.size() == 4);
    CHECK(std::min(rows[0].population, rows[1].population) == 2);
    CHECK(std::max(rows[0].population, rows[1].population) == 3);
    CHECK(rows[0].gain == doctest::Approx(0.6 / 1.15));
    CHECK(rows[2].population == 4);
    CHECK(rows[2].candidates.front().name == unknown_label);
    CHECK(rows[3].population == 1);
}

TEST_CASE_FIXTURE(Fixture, "typical cells are unlabelled, and run from the centre to the edge") {
    prediction.status[population_size + 3] = Status::given;
    const NextLabel row = rank_rows().back();
    CHECK(row.unlabelled_cell_count == population_size - 1);
    REQUIRE(row.typical_cells.size() == 200);
    CHECK_FALSE(std::ranges::contains(row.typical_cells, population_size + 3));
    CHECK(row.typical_cells.front() - population_size < 5);
    CHECK(row.typical_cells.back() - population_size > 290);
    CHECK(gather(prediction.population, row.typical_cells) == Codes(200, 1));
}

TEST_CASE_FIXTURE(Fixture,
                  "a row lists the unlabelled clusters that lie mostly in its population") {
    Labels clusters(labels.size());
    const auto set_cluster = [&](Index first, Index end, const std::string& name) {
        std::fill(clusters.begin() + first, clusters.begin() + end, name);
    };
    set_cluster(290, 350, "small");
    set_cluster(350, 500, "wide");
    set_cluster(500, 550, "labelled");
    set_cluster(550, 650, "divided");
    prediction.status[500] = Status::given;
    CHECK(rank_rows(clusters).back().clusters == Names{"wide", "small"});
    CHECK_ERROR(rank_rows({"a"}), "1 cluster names for 1500 cells");
}

} // namespace satl::next_labels_test
