#include "step_timing.hpp"

#include <satl/core/random.hpp>
#include <satl/evaluate/simulate.hpp>
#include <satl/numeric/quantile.hpp>
#include <satl/project/lpp.hpp>

#include <benchmark/benchmark.h>

namespace network_bench {
using namespace satl;

const Dataset& get_counts() {
    static const Dataset data =
        simulate(Tissue::random(10), {.cells = 2000, .genes = 2000, .depth = 600}).data;
    return data;
}

/// The median of a hundred steps. The argument is the number of threads.
template <bench::Network P> void time_training_step(benchmark::State& state, const P& network) {
    const auto threads = static_cast<int>(state.range(0));
    for ([[maybe_unused]] auto iteration : state) {
        state.SetIterationTime(compute_quantile(
            bench::measure_step_seconds(network, get_counts(), 100, threads), 0.5));
    }
}

void configure_thread_counts(benchmark::internal::Benchmark* run) {
    run->Arg(1)->Arg(2)->Iterations(3)->UseManualTime()->Unit(benchmark::kMillisecond);
}
BENCHMARK_CAPTURE(time_training_step, scetm, ScEtm{})->Apply(configure_thread_counts);
BENCHMARK_CAPTURE(time_training_step, zinb, Dca{})->Apply(configure_thread_counts);
BENCHMARK_CAPTURE(time_training_step, nb, Dca{.noise = DcaNoise::nb})
    ->Apply(configure_thread_counts);

void time_lpp_axes(benchmark::State& state) {
    const Matrix points = Random(0, "points").normal(state.range(0), 100);
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(compute_lpp_axes(points, 4, 50, {.threads = 1}));
    }
}
BENCHMARK(time_lpp_axes)->Arg(2000)->Arg(8000)->Unit(benchmark::kMillisecond);

} // namespace network_bench
