// A whole transfer on several threads, small enough for ThreadSanitizer without optimisation.
#include <satl/evaluate/simulate.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <doctest/doctest.h>

namespace satl::race_test {

TEST_CASE("a transfer on four threads equals its model's prediction on one") {
    const Tissue tissue = Tissue::random(4);
    const Species mouse = simulate(tissue, {.species = "mouse", .cells = 120, .genes = 60});
    const Species human = simulate(tissue, {.species = "human", .cells = 300, .genes = 60});
    const Labels given = masked(human.labels, {"type_2"});

    const Result result =
        Pipeline{}.fit(mouse.data, mouse.labels, human.data, given, {.threads = 4});

    CHECK(result.predicted == result.model.predict(human.data, {.threads = 1}).predicted);
}

} // namespace satl::race_test
