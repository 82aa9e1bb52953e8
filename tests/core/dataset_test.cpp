#include "support/test.hpp"

#include <satl/core/csr_view.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/detail/packed_rows.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>

#include <limits>
#include <vector>

using namespace satl;
using test::compute_max_difference;

namespace {

Matrix make_sparse_values(Index rows, Index cols) {
    return Random(1, "dataset").normal(rows, cols).array().round().max(0).matrix();
}

struct Diagonal {
    Index size;

    [[nodiscard]] Index rows() const { return size; }
    [[nodiscard]] Index cols() const { return size; }
    static void read_rows(RowRange range, RowBlock& block) {
        for (Index row = range.first; row < range.end(); ++row) {
            block.add(row, 1);
            block.end_row();
        }
    }
};

static_assert(CellMatrix<Diagonal> && !CellMatrix<std::vector<double>>);

/// Reads through the sparse path, which to_dense bypasses for a dense matrix.
Matrix read_all_rows(const Dataset& data) {
    return data.read({0, data.cell_count()}).dense(data.gene_count());
}

} // namespace

TEST_CASE("every kind of matrix reads as the same rows") {
    const Matrix values = make_sparse_values(1100, 7);
    const Eigen::MatrixXf column_major = values.cast<float>();
    const Eigen::SparseMatrix<double> csc = values.sparseView();
    const Eigen::SparseMatrix<double, Eigen::RowMajor> csr = values.sparseView();
    const std::span offsets(csr.outerIndexPtr(), csr.rows() + 1);
    const std::span columns(csr.innerIndexPtr(), csr.nonZeros());
    const std::span entries(csr.valuePtr(), csr.nonZeros());

    for (const Dataset& data :
         {Dataset(values), Dataset(column_major), Dataset(csc), Dataset(csr),
          Dataset(Eigen::Map<const Matrix>(values.data(), values.rows(), values.cols())),
          Dataset(CsrView(values.cols(), offsets, columns, entries))}) {
        CHECK(compute_max_difference(to_dense(data), values) == 0);
    }
    CHECK(compute_max_difference(to_dense(Diagonal{600}), Matrix::Identity(600, 600)) == 0);
}

TEST_CASE("dense layouts give the same entries, whole and sampled, at any width") {
    const Indices cells = Random(0, "cells").sample(make_index_range(70), 40);
    for (const Index width : {1, 31, 64, 97, 700}) {
        CAPTURE(width);
        Matrix values = make_sparse_values(70, width);
        values.row(3).tail(width / 2).setConstant(2); // Denser than the first columns predict.
        const Eigen::MatrixXf column_major = values.cast<float>();
        Eigen::MatrixXi padded = Eigen::MatrixXi::Ones(140, width);
        Eigen::Map<Eigen::MatrixXi, 0, Eigen::Stride<Eigen::Dynamic, 2>> strided(padded.data(), 70,
                                                                                 width, {140, 2});
        strided = values.cast<int>();
        Eigen::SparseMatrix<double, Eigen::RowMajor> uncompressed = values.sparseView();
        uncompressed.reserve(Eigen::VectorXi::Constant(70, 2));
        for (const Dataset& data :
             {Dataset(values), Dataset(column_major), Dataset(strided), Dataset(uncompressed)}) {
            CHECK(compute_max_difference(read_all_rows(data), values) == 0);
            CHECK(std::ssize(data.read({0, 70}).values) == (values.array() != 0).count());
            const Dataset sample = data.select_cells(cells);
            CHECK(compute_max_difference(read_all_rows(sample), take_rows(values, cells)) == 0);
            CHECK(compute_max_difference(to_dense(sample), take_rows(values, cells)) == 0);
            CHECK(compute_max_difference(read_all_rows(sample.select_cells({5, 1})),
                                         take_rows(values, {cells[5], cells[1]})) == 0);
        }
    }
}

TEST_CASE("column-major rows can be selected at any interval, in any order and repeatedly") {
    const Matrix values = make_sparse_values(300, 130);
    const Eigen::MatrixXd column_major = values;
    const Dataset data(column_major);
    for (const Index step : {0, 1, 3, 31, 63, 64, 299}) {
        CAPTURE(step);
        Indices cells;
        for (Index i = 0; i < 280; ++i) {
            cells.push_back((5 + i * step) % 300);
        }
        const Dataset sample = data.select_cells(cells);
        CHECK(compute_max_difference(read_all_rows(sample), take_rows(values, cells)) == 0);
    }
    CHECK(compute_max_difference(data.read({0, 300}).dense(130), values) == 0);
    CHECK(data.read({0, 0}).rows() == 0);
}

TEST_CASE("to_dense uses read_dense_rows where a matrix has it") {
    struct DenseOnly : Diagonal {
        static void read_dense_rows(RowRange /*range*/, std::span<double> values) {
            std::ranges::fill(values, 7);
        }
    };
    CHECK(to_dense(DenseOnly{{3}}) == Matrix::Constant(3, 3, 7));
}

TEST_CASE("a dataset outlives temporary expressions and local views") {
    const Matrix values = make_sparse_values(30, 20);
    const Dataset transposed(make_sparse_values(30, 20).transpose());
    const Dataset scaled(2 * make_sparse_values(30, 20));
    const Dataset sparse(Eigen::SparseMatrix<double>(values.sparseView()).transpose());
    Eigen::Map<const Matrix> map(values.data(), 30, 20);
    const Dataset mapped(map);
    std::construct_at(&map, nullptr, 0, 0);
    const std::vector<int> offsets{0, 1};
    const std::vector<int> ones{1};
    const std::vector<int> zeros{0};
    CsrView view(2, offsets, ones, ones);
    const Dataset view_dataset(view);
    view = CsrView(2, offsets, zeros, zeros);

    const Matrix overwrites_freed_memory = Matrix::Constant(30, 20, -1);
    CHECK(compute_max_difference(to_dense(transposed), values.transpose()) == 0);
    CHECK(compute_max_difference(to_dense(sparse), values.transpose()) == 0);
    CHECK(compute_max_difference(to_dense(scaled), 2 * values) == 0);
    CHECK(compute_max_difference(to_dense(mapped), values) == 0);
    CHECK(to_dense(view_dataset) == Matrix{{0, 1}});
}

TEST_CASE("duplicate entries are summed") {
    const std::vector<int> offsets{0, 4, 6, 8};
    const std::vector<int> columns{2, 0, 2, 2, 1, 1, 2, 0};
    const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8};
    const RowBlock block = Dataset(CsrView(3, offsets, columns, values)).read({0, 3});
    CHECK(block.offsets == Indices{0, 2, 3, 5});
    CHECK(block.columns == std::vector<std::int32_t>{2, 0, 1, 2, 0});
    CHECK(block.values == std::vector<double>{8, 2, 11, 7, 8});
}

TEST_CASE("a 64-bit column index is range-checked before it is narrowed") {
    const Integers offsets{0, 1};
    const Integers columns{(std::int64_t{1} << 32U) + 1};
    const std::vector<float> values{1};
    CHECK_ERROR(to_dense(CsrView(3, offsets, columns, values)), "outside the 3 columns");
    CHECK_ERROR(Dataset(CsrView(columns[0] + 1, offsets, columns, values)), "[0, 2147483647]");
    RowBlock block;
    block.add(columns[0], 1);
    CHECK(block.columns[0] == -1);
}

TEST_CASE("packed rows use the narrowest lossless type") {
    const auto count_value_bytes = [](double value) {
        const RowBlock block{{0, 1}, {0}, {value}};
        const detail::PackedRows packed(block);
        RowBlock unpacked;
        packed.read_rows({0, 1}, unpacked);
        CHECK(unpacked.values == block.values);
        return packed.bytes() - detail::PackedRows(RowBlock{{0, 0}}).bytes() - 2;
    };
    for (const auto& [value, expected] :
         std::vector<std::pair<double, std::size_t>>{{0, 1},
                                                     {1, 1},
                                                     {255, 1},
                                                     {256, 2},
                                                     {65535, 2},
                                                     {65536, 4},
                                                     {-1, 4},
                                                     {0.5, 4},
                                                     {2.5, 4},
                                                     {0.7, 8},
                                                     {16777217, 8},
                                                     {0x1p-200, 8},
                                                     {0x1p200, 8}}) {
        CAPTURE(value);
        CHECK(count_value_bytes(value) == expected);
    }
}

TEST_CASE("a named matrix is borrowed, not copied") {
    Matrix values = Matrix::Ones(2, 2);
    const Dataset data(values);
    values(1, 1) = 5;
    CHECK(to_dense(data)(1, 1) == 5);
}

TEST_CASE("selected cells keep their values and names") {
    const Matrix values = make_sparse_values(20, 3);
    const Indices cells{7, 8, 9, 2, 2, 19};
    const Dataset selection = Dataset(values).select_cells(cells);
    CHECK(compute_max_difference(to_dense(selection), take_rows(values, cells)) == 0);
    CHECK(selection.cell_name(3) == "3");
    CHECK_ERROR(Dataset(values).select_cells({20}), "no cell at index 20");
}

TEST_CASE("a value that is not finite is reported with its cell and column") {
    Matrix values = Matrix::Ones(2, 2);
    const Dataset data(values, {.genes = {"Ins1", "Gcg"}, .cells = {"a", "b"}, .origin = "x.csv"});
    values(1, 0) = std::numeric_limits<double>::infinity();
    CHECK_ERROR(to_dense(data), "x.csv: cell b, column Ins1 holds inf");
    values(1, 0) = std::numeric_limits<double>::quiet_NaN();
    CHECK_ERROR(to_dense(data), "x.csv: cell b, column Ins1 holds nan");
    CHECK_ERROR(read_all_rows(data), "x.csv: cell b, column Ins1 holds nan");
}

TEST_CASE("inconsistent sizes are rejected") {
    CHECK_ERROR(Dataset(Matrix(2, 3), {.genes = {"a", "b"}}), "3 genes but 2 gene names");
    const std::vector<int> offsets{0, 1};
    const std::vector<int> columns{4};
    const std::vector<float> values{1};
    CHECK_ERROR(to_dense(CsrView(3, offsets, columns, values)), "outside the 3 columns");
    CHECK_ERROR(CsrView(3, offsets, std::vector<int>{}, values), "CSR arrays are inconsistent");
}
