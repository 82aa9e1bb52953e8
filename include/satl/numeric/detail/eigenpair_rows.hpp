#pragma once

#include <satl/core/types.hpp>
#include <satl/numeric/detail/kernels.hpp>
#include <satl/numeric/products.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace satl::detail {

/// The relative error that the checks of an iterative eigensolver accept.
inline constexpr double eigenpair_tolerance = 1e-8;

/// Eigenvalues in descending order, and one eigenvector per row.
struct EigenpairRows {
    Vector values{};
    Matrix vectors{};
};

/// Of the Frobenius norm; false for NaN.
[[nodiscard]] inline bool has_norm_within(const Matrix& matrix, double max_norm) {
    const double norm = std::sqrt(compute_dot_product(matrix.data(), matrix.data(), matrix.size()));
    return is_finite(norm) && norm <= max_norm;
}

[[nodiscard]] inline bool are_orthonormal(const Matrix& rows, double tolerance) {
    Matrix gram_error = multiply_by_transpose(rows, rows);
    for (Index i = 0; i < rows.rows(); ++i) {
        gram_error(i, i) -= 1;
    }
    return are_bounded(std::span(gram_error.data(), gram_error.size()), tolerance);
}

/// Makes the entry of largest magnitude in each row positive, whichever solver produced it.
inline void normalize_signs(Matrix& vectors) {
    for (Index i = 0; i < vectors.rows(); ++i) {
        double max_magnitude = 0;
        for (const double value : std::span(get_row(vectors, i), vectors.cols())) {
            max_magnitude = std::abs(value) > std::abs(max_magnitude) ? value : max_magnitude;
        }
        scale_values(max_magnitude < 0 ? -1 : 1, get_row(vectors, i), vectors.cols());
    }
}

} // namespace satl::detail
