#include "../tests/support/feature_problem.hpp"

#include <satl/label/discover_and_match.hpp>
#include <satl/label/two_step.hpp>

#include <benchmark/benchmark.h>

namespace satl::discover_bench {

Indices make_type_sizes(Index cells) {
    Indices counts{400, 200, 130, 100, 70, 50, 30, 14, 5, 1};
    for (Index& count : counts) {
        count = count * cells / 1000;
    }
    return counts;
}

/// Two types are hidden, one of them 0.1% of the cells.
template <class Labeler> void name_hidden_types(benchmark::State& state) {
    test::FeatureProblem problem(test::FeatureProblem::make_related_centres(10),
                                 make_type_sizes(5000), make_type_sizes(state.range()));
    problem.hide_type(2);
    problem.hide_type(9);
    for ([[maybe_unused]] auto iteration : state) {
        const Populations populations = Labeler{}.label(problem, {.threads = 1});
        state.counters["rare_type_is_named"] =
            populations.groups[populations.membership.back()].type == 9 ? 1 : 0;
    }
}

BENCHMARK(name_hidden_types<TwoStep>)->Arg(2000)->Arg(10'000)->Unit(benchmark::kMillisecond);
BENCHMARK(name_hidden_types<DiscoverAndMatch>)
    ->Arg(2000)
    ->Arg(10'000)
    ->Arg(100'000)
    ->Arg(1'000'000)
    ->Unit(benchmark::kMillisecond);

} // namespace satl::discover_bench
