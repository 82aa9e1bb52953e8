#include <satl/evaluate/simulate.hpp>
#include <satl/label/fit_labels.hpp>
#include <satl/label/two_step.hpp>
#include <satl/numeric/eigensolver.hpp>
#include <satl/pipeline/pipeline.hpp>
#include <satl/pipeline/preparation.hpp>
#include <satl/project/seurat.hpp>

#include <benchmark/benchmark.h>

namespace satl::pipeline_bench {

/// 4,000 cells, with `depth` counts each over 3,000 genes.
Species simulate_cells(const std::string& species, double depth) {
    return simulate(Tissue::random(10),
                    {.species = species, .cells = 4000, .genes = 3000, .depth = depth});
}

void time_eigenpairs(benchmark::State& state) {
    const Matrix factor = Random(0, "bench").normal(state.range(), state.range());
    const Eigen::MatrixXd matrix = factor * factor.transpose();
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(compute_top_eigenpairs(matrix, state.range() / 40 + 8, {}));
    }
}

template <Projector P> void fit_projector(benchmark::State& state) {
    const Dataset counts = simulate_cells("mouse", static_cast<double>(state.range())).data;
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(P{}.fit(counts).transform(counts));
    }
}

template <PseudoLabeler Labeler> void label_features(benchmark::State& state) {
    Species source = simulate_cells("mouse", 1000);
    Species target = simulate_cells("human", 1000);
    for (Species* species : {&source, &target}) {
        species->data = Pca{}.fit(species->data).transform(species->data);
    }
    target.labels = renamed(target.labels, {{"type_2", ""}, {"type_7", ""}});
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(Pipeline{Identity{}, Identity{}, Labeler{}}.fit(source, target));
    }
}

/// The labelling stage alone, on features that are extracted once.
void refit_labels(benchmark::State& state) {
    const Species source = simulate_cells("mouse", 1000);
    Species target = simulate_cells("human", 1000);
    target.labels = renamed(target.labels, {{"type_2", ""}, {"type_7", ""}});
    const Recipe recipe = Pipeline{}.recipe();
    const PreparedInputs inputs = prepare_inputs(source, target, recipe);
    const LabelProblem problem = make_label_problem(inputs);
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(fit_labels(problem, recipe.labeler, {.fits_alignment = false}));
    }
}

void predict(benchmark::State& state) {
    const Species target = simulate_cells("human", 1000);
    const Model model = Pipeline{}.fit(simulate_cells("mouse", 1000), target).model;
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(model.predict(target.data));
    }
}

BENCHMARK(time_eigenpairs)->Arg(100)->Arg(2000)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(fit_projector<Pca>)->Arg(300)->Arg(5000)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(fit_projector<Seurat>)->Arg(5000)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(label_features<TwoStep>)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(label_features<DiscoverAndMatch>)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(refit_labels)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(predict)->UseRealTime()->Unit(benchmark::kMillisecond);

} // namespace satl::pipeline_bench
