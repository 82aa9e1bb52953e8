#pragma once

#include <satl/core/parallel.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <concepts>
#include <vector>

namespace satl::detail {

/// The product of a symmetric matrix and a vector, in the matrix's precision. It is bound by memory
/// bandwidth, so it loads each entry of the lower triangle once and uses it twice.
template <std::floating_point Scalar> class SymmetricProduct {
public:
    SymmetricProduct(const Eigen::MatrixX<Scalar>& matrix, const Context& context)
        : matrix_(&matrix), context_(context.without_callbacks()), tasks_{matrix.rows(), 256},
          partial_sums_(tasks_.count() * matrix.rows()) {}

    void operator()(const double* input, double* output) {
        const Index size = matrix_->rows();
        const std::vector<Scalar> x(input, input + size);
        parallel_for(context_, "", tasks_.count(), [&](Index task) {
            const RowRange columns = tasks_[task];
            Scalar* const sums = &partial_sums_[task * size];
            std::fill(sums + columns.first, sums + size, Scalar{0});
            for (Index first = columns.first; first < columns.end(); first += panel_width) {
                add_panel_product(first, x.data(), sums);
            }
        });
        std::fill_n(output, size, 0.0);
        for (Index task = 0; task < tasks_.count(); ++task) {
            for (Index row = tasks_[task].first; row < size; ++row) {
                output[row] += partial_sums_[task * size + row];
            }
        }
    }

private:
    static constexpr Index panel_width = 4;
    using Packet = Eigen::Array<Scalar, 32 / sizeof(Scalar), 1>;

    void add_panel_product(Index first, const Scalar* x, Scalar* y) const {
        const Eigen::MatrixX<Scalar>& matrix = *matrix_;
        const Index size = matrix.rows();
        // The rows above `vector_start` hold the diagonal and the remainder of the vector loop.
        const Index end = std::min(size, first + panel_width);
        const Index vector_start = end + (size - end) % Packet::SizeAtCompileTime;
        for (Index column = first; column < end; ++column) {
            y[column] += matrix(column, column) * x[column];
            for (Index row = column + 1; row < vector_start; ++row) {
                y[row] += matrix(row, column) * x[column];
                y[column] += matrix(row, column) * x[row];
            }
        }
        if (vector_start < size) {
            add_vector_rows(matrix.data() + first * size, size, vector_start, x, y, first);
        }
    }

    static void add_vector_rows(const Scalar* panel, Index size, Index first_row, const Scalar* x,
                                Scalar* y, Index first_column) {
        const Eigen::Array4<Scalar> weights = Eigen::Array4<Scalar>::Map(x + first_column);
        Packet sum0 = Packet::Zero();
        Packet sum1 = sum0;
        Packet sum2 = sum0;
        Packet sum3 = sum0;
        for (Index row = first_row; row < size; row += Packet::SizeAtCompileTime) {
            const Packet inputs = Packet::Map(x + row);
            const Packet a0 = Packet::Map(panel + row);
            const Packet a1 = Packet::Map(panel + size + row);
            const Packet a2 = Packet::Map(panel + 2 * size + row);
            const Packet a3 = Packet::Map(panel + 3 * size + row);
            sum0 += a0 * inputs;
            sum1 += a1 * inputs;
            sum2 += a2 * inputs;
            sum3 += a3 * inputs;
            Packet::Map(y + row) +=
                (a0 * weights(0) + a1 * weights(1)) + (a2 * weights(2) + a3 * weights(3));
        }
        y[first_column] += sum0.sum();
        y[first_column + 1] += sum1.sum();
        y[first_column + 2] += sum2.sum();
        y[first_column + 3] += sum3.sum();
    }

    const Eigen::MatrixX<Scalar>* matrix_;
    Context context_;
    Blocks tasks_;
    std::vector<Scalar> partial_sums_;
};

} // namespace satl::detail
