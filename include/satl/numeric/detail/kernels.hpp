#pragma once

#include <satl/core/types.hpp>

// Vector operations on raw arrays. Every distinct Eigen expression is compiled separately, so the
// solvers share these few.
namespace satl::detail {

using FloatMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

[[nodiscard]] inline double compute_dot_product(const double* x, const double* y, Index size) {
    return Eigen::Map<const Vector>(x, size).dot(Eigen::Map<const Vector>(y, size));
}

/// y += factor·x
inline void add_scaled(double factor, const double* x, double* y, Index size) {
    Eigen::Map<Vector>(y, size) += factor * Eigen::Map<const Vector>(x, size);
}

inline void scale_values(double factor, double* x, Index size) {
    Eigen::Map<Vector>(x, size) *= factor;
}

[[nodiscard]] inline const double* get_row(const Matrix& matrix, Index row) {
    return matrix.data() + row * matrix.cols();
}

[[nodiscard]] inline double* get_row(Matrix& matrix, Index row) {
    return matrix.data() + row * matrix.cols();
}

[[nodiscard]] inline bool is_zero_row(const MatrixView& rows, Index row) {
    return are_bounded(std::span(rows.data() + row * rows.outerStride(), rows.cols()), 0);
}

/// Removes from x its components along the first `row_count` rows of the orthonormal `basis`.
inline void orthogonalize_vector(const Matrix& basis, Index row_count, double* x) {
    for (Index i = 0; i < row_count; ++i) {
        const double* const row = get_row(basis, i);
        add_scaled(-compute_dot_product(row, x, basis.cols()), row, x, basis.cols());
    }
}

/// A copy of `columns`, transposed.
[[nodiscard]] inline Matrix transpose_columns(const Matrix& matrix, RowRange columns) {
    Matrix transposed(columns.count, matrix.rows());
    for (Index row = 0; row < matrix.rows(); ++row) {
        for (Index i = 0; i < columns.count; ++i) {
            transposed(i, row) = matrix(row, columns.first + i);
        }
    }
    return transposed;
}

} // namespace satl::detail
