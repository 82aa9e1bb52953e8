#include "support/test.hpp"

#include <satl/project/detail/neural/training.hpp>

#include <set>
#include <vector>

using namespace satl;
namespace nn = satl::detail::nn;

namespace training_test {

/// A network whose loss is a given function of the steps taken.
struct ScriptedNetwork {
    std::function<double(double steps)> loss;
    std::vector<double> rates{};
    std::multiset<Index> trained_cells{};
    Indices validation_cells{};

    Index train(Index cells, const TrainingOptions& options, const Context& context = {}) {
        const auto get_current_loss = [this] { return loss(static_cast<double>(rates.size())); };
        const auto train_step = [&](const Indices& batch, Index, double rate) {
            trained_cells.insert(batch.begin(), batch.end());
            rates.push_back(rate);
            return get_current_loss();
        };
        const auto compute_loss = [&](const Indices& batch) {
            validation_cells = batch;
            return get_current_loss();
        };
        return nn::train({"toy", train_step, compute_loss}, make_index_range(cells), options,
                         context);
    }
};

double compute_decreasing_loss(double steps) { return 1 / steps; }

TEST_CASE("the first plateau lowers the rate, and a second ends the training") {
    ScriptedNetwork network{[](double steps) { return std::max(1.0, 31 - steps); }};
    CHECK(network.train(20, {.rate = 1, .check_every = 10, .patience = 2}) == 70);
    CHECK(network.rates[49] == 1);
    CHECK(network.rates[50] == 0.2);
}

TEST_CASE("training that keeps improving runs all steps, the last tenth at the decayed rate") {
    ScriptedNetwork network{compute_decreasing_loss};
    CHECK(network.train(20, {.rate = 1, .max_steps = 100, .check_every = 5}) == 100);
    CHECK(network.rates[89] == 1);
    CHECK(network.rates[90] == 0.2);
    CHECK(ScriptedNetwork{[](double) { return 1; }}.train(20, {.max_steps = 900, .patience = 0}) ==
          900);
}

TEST_CASE("validation cells are never trained on, and the others equally often") {
    ScriptedNetwork network{compute_decreasing_loss};
    network.train(300, {.batch = 60, .max_steps = 9});
    REQUIRE(network.validation_cells.size() == 30);
    for (const Index cell : make_index_range(300)) {
        const bool held_out = std::ranges::count(network.validation_cells, cell) > 0;
        CHECK(network.trained_cells.count(cell) == (held_out ? 0 : 2));
    }
}

TEST_CASE("fewer cells than a batch are all used in each step") {
    ScriptedNetwork network{compute_decreasing_loss};
    network.train(3, {.batch = 128, .max_steps = 2});
    CHECK(network.trained_cells == std::multiset<Index>{0, 0, 1, 1, 2, 2});
}

TEST_CASE("progress shows the loss, and can cancel") {
    ScriptedNetwork network{compute_decreasing_loss};
    double reported_loss = 0;
    const auto cancel_at_step_20 = [&](const Progress& progress) {
        reported_loss = progress.loss.value_or(0);
        return progress.done < 20;
    };
    CHECK_THROWS_AS(network.train(9, {.check_every = 10}, {.on_progress = cancel_at_step_20}),
                    Cancelled);
    CHECK(network.rates.size() == 20);
    CHECK(reported_loss == compute_decreasing_loss(20));
}

TEST_CASE("a loss of NaN and invalid options are errors") {
    ScriptedNetwork network{[](double steps) { return steps < 7 ? 1 : std::nan(""); }};
    CHECK_ERROR(network.train(9, {}), "training toy failed at step 7");
    CHECK_ERROR((nn::validate_options({.batch = 1}), 0),
                "`training.batch` must be at least 2, got 1");
    CHECK_ERROR((nn::validate_options({.check_every = 0}), 0), "check_every");
    CHECK_ERROR((nn::validate_options({.rate = std::nan("")}), 0),
                "`training.rate` must be in (0, inf), got nan");
}

} // namespace training_test
