// One pass over 4,000 × 15,000 floats with 10% nonzeros, in each storage layout, on one thread.
#include <satl/core/dataset.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/core/sampling.hpp>

#include <benchmark/benchmark.h>

namespace satl::matrix_bench {

using RowMajorDense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using ColumnMajorDense = Eigen::MatrixXf;
using Csr = Eigen::SparseMatrix<float, Eigen::RowMajor>;
using Csc = Eigen::SparseMatrix<float>;

template <class Layout> Layout make_counts() {
    RowMajorDense counts(4000, 15'000);
    Random random(0, "matrix bench");
    for (float& value : std::span(counts.data(), counts.size())) {
        value = random.uniform() < 0.1 ? static_cast<float>(1 + random.uniform_index(9)) : 0;
    }
    if constexpr (detail::EigenSparse<Layout>) {
        return Csr(counts.sparseView());
    } else {
        return counts;
    }
}

/// The argument is the number of cells read; fewer than 4,000 are a systematic sample.
template <class Layout> void read_matrix(benchmark::State& state) {
    static const auto counts = make_counts<Layout>();
    Dataset data(counts);
    if (state.range() < data.cell_count()) {
        data = data.select_cells(draw_systematic_sample(make_index_range(data.cell_count()),
                                                        state.range(), Random(0, "sample")));
    }
    const Context context{.threads = 1};
    for ([[maybe_unused]] const auto iteration : state) {
        Index entry_count = 0;
        for_each_cell(data, context, "", [&](Index, SparseRow row) { entry_count += row.size(); });
        benchmark::DoNotOptimize(entry_count);
    }
}

template <class Layout> void compute_eigen_sum(benchmark::State& state) {
    const auto counts = make_counts<Layout>();
    for ([[maybe_unused]] const auto iteration : state) {
        benchmark::DoNotOptimize(counts.sum());
    }
}

void convert_csc(benchmark::State& state) {
    const auto counts = make_counts<Csc>();
    for ([[maybe_unused]] const auto iteration : state) {
        benchmark::DoNotOptimize(Dataset(counts));
    }
}

BENCHMARK(read_matrix<Csr>)->Arg(4000)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK(read_matrix<Csc>)->Arg(4000)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK(read_matrix<RowMajorDense>)->Arg(4000)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK(read_matrix<ColumnMajorDense>)->Arg(4000)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK(compute_eigen_sum<ColumnMajorDense>)->Unit(benchmark::kMillisecond);
BENCHMARK(convert_csc)->Unit(benchmark::kMillisecond);

} // namespace satl::matrix_bench
