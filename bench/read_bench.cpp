#include "../tests/io/support/sample.hpp"

#include <satl/io/read_cells.hpp>
#include <satl/io/write_csv.hpp>

#include <benchmark/benchmark.h>

#include <functional>

namespace read_bench {
using namespace satl;
using namespace satl::test;

const Sample& get_sample() {
    static const Sample cells = Sample::random(2000, 2000);
    return cells;
}

void count_nonzeros(benchmark::State& state, const Matrix& values) {
    state.SetItemsProcessed(state.iterations() * (values.array() != 0).count());
}

/// From the path to the last value, on one thread.
void read_file(benchmark::State& state, const std::function<Path(TemporaryDirectory&)>& save) {
    TemporaryDirectory directory;
    const Path path = save(directory);
    const Context context{.threads = 1};
    for ([[maybe_unused]] auto run : state) {
        for_each_block(read_cells(path, {}, context).data, context, "",
                       [](RowRange, RowBlock& block) { benchmark::DoNotOptimize(block); });
    }
    count_nonzeros(state, get_sample().values);
}

auto make_h5ad_writer(Layout layout, const Storage& storage = {}) {
    return [=](TemporaryDirectory& directory) {
        return get_sample().save_h5ad(directory / "a.h5ad", layout, storage);
    };
}

auto make_table_writer(bool genes_in_rows) {
    return [=](TemporaryDirectory& directory) {
        return directory.write("a.csv", get_sample().table(',', genes_in_rows));
    };
}

Path write_tenx_h5(TemporaryDirectory& directory) {
    return get_sample().save_10x_h5(directory / "a.h5");
}
Path write_tenx_directory(TemporaryDirectory& directory) {
    return get_sample().save_10x(directory, "", true);
}
Path write_loom(TemporaryDirectory& directory) {
    return get_sample().save_loom(directory / "a.loom");
}

BENCHMARK_CAPTURE(read_file, h5ad_csr, make_h5ad_writer(Layout::csr));
BENCHMARK_CAPTURE(read_file, h5ad_gzip,
                  make_h5ad_writer(Layout::csr, {H5T_NATIVE_FLOAT, 16384, {H5Z_FILTER_DEFLATE}}));
BENCHMARK_CAPTURE(read_file, h5ad_csc, make_h5ad_writer(Layout::csc));
BENCHMARK_CAPTURE(read_file, h5ad_dense, make_h5ad_writer(Layout::dense));
BENCHMARK_CAPTURE(read_file, tenx_h5, write_tenx_h5);
BENCHMARK_CAPTURE(read_file, tenx_directory, write_tenx_directory);
BENCHMARK_CAPTURE(read_file, loom, write_loom);
BENCHMARK_CAPTURE(read_file, csv, make_table_writer(false));
BENCHMARK_CAPTURE(read_file, csv_genes_in_rows, make_table_writer(true));

/// Every tenth cell of a streamed file, as fitting on a sample reads them.
void read_scattered_cells(benchmark::State& state) {
    TemporaryDirectory directory;
    const Indices cells =
        indices_where(get_sample().values.rows(), [](Index cell) { return cell % 10 == 0; });
    const Dataset subset =
        read_cells(make_h5ad_writer(Layout::csr, {H5T_NATIVE_FLOAT, 65536})(directory))
            .data.select_cells(cells);
    for ([[maybe_unused]] auto run : state) {
        benchmark::DoNotOptimize(subset.read({0, subset.cell_count()}));
    }
    count_nonzeros(state, take_rows(get_sample().values, cells));
}
BENCHMARK(read_scattered_cells);

void write_labels(benchmark::State& state) {
    const TemporaryDirectory directory;
    const Table labels{{{"cell", get_sample().cells},
                        {"label", get_sample().labels},
                        {"confidence", Numbers(get_sample().cells.size(), 0.987654321)}}};
    for ([[maybe_unused]] auto run : state) {
        write_csv(directory / "labels.csv", labels);
    }
    state.SetItemsProcessed(state.iterations() * labels.rows());
}
BENCHMARK(write_labels);

} // namespace read_bench
