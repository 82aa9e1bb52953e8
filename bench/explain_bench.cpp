#include <satl/core/random.hpp>
#include <satl/explain/analogues.hpp>
#include <satl/explain/tsne.hpp>

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace explain_bench {
using namespace satl;

/// Twelve clusters in 50 dimensions.
Matrix draw_clustered_points(Index count) {
    Random random(0, "points");
    const Matrix centres = random.normal(12, 50);
    Matrix points = random.normal(count, 50);
    for (Index i = 0; i < count; ++i) {
        points.row(i) += centres.row(random.uniform_index(12));
    }
    return points;
}

void time_tsne_of_clusters(benchmark::State& state) {
    const Matrix points = draw_clustered_points(state.range(0));
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(tsne(points, {}, {.threads = 1}));
    }
}
BENCHMARK(time_tsne_of_clusters)->Arg(1000)->Arg(5000)->Unit(benchmark::kMillisecond);

/// For peers/tsne_speed.py. The file holds its shape, then the points; the map goes beside it.
void time_tsne_of_file(benchmark::State& state, const std::string& path) {
    std::ifstream file(path);
    Index row_count = 0;
    Index column_count = 0;
    file >> row_count >> column_count;
    Matrix points(row_count, column_count);
    for (double& value : points.reshaped<Eigen::RowMajor>()) {
        file >> value;
    }
    Matrix map;
    for ([[maybe_unused]] auto iteration : state) {
        map = tsne(points, {}, {.threads = 1});
    }
    std::ofstream(path + ".map") << map;
}

const char* const points_file = std::getenv("SATL_TSNE_POINTS");
[[maybe_unused]] const auto* const registered =
    points_file == nullptr
        ? nullptr
        : benchmark::RegisterBenchmark("tsne_of_file", time_tsne_of_file, points_file);

void time_analogues(benchmark::State& state) {
    Random random(0, "profiles");
    const TypeProfiles queries{.centred = random.normal(state.range(0), 12)};
    const TypeProfiles candidates{.centred = random.normal(state.range(0), 12)};
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(find_analogues(queries, candidates, 5, {.threads = 1}));
    }
}
BENCHMARK(time_analogues)->Arg(20'000)->Unit(benchmark::kMillisecond);

} // namespace explain_bench
