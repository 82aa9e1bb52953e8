#pragma once

#include <satl/evaluate/simulate.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>

namespace satl::test {

/// Two small simulated species. The human has half of its labels, and none of `hidden`.
struct Pair {
    Tissue tissue = Tissue::random(5, 3);
    Species mouse = simulate(tissue, {.species = "mouse", .cells = 300, .genes = 260});
    Species human = simulate(tissue, make_human_options());
    Labels truth = human.labels;
    Names hidden{"type_2"};

    Pair() {
        human.labels = masked(truth, hidden);
        for (std::size_t cell = 1; cell < truth.size(); cell += 2) {
            human.labels[cell].clear();
        }
    }

    [[nodiscard]] static SimulationOptions make_human_options(Index draw = 0) {
        return {.species = "human", .cells = 600, .genes = 280, .draw = draw};
    }
};

} // namespace satl::test
