#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/detail/eigenpair_rows.hpp>
#include <satl/numeric/detail/kernels.hpp>

#include <Spectra/LinAlg/TridiagEigen.h>
#include <Spectra/Util/SelectionRule.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

// Householder reduction, followed by the tridiagonal solver that Spectra's Lanczos method already
// instantiates. Eigen's SelfAdjointEigenSolver would be the slowest part of the library to compile.
namespace satl::detail {

/// Applies the reflection I − 2vvᵀ to both sides of the leading `size` × `size` lower triangle.
inline void apply_reflection(Matrix& matrix, const double* v, Index size) {
    std::vector<double> w(size);
    for (Index i = 0; i < size; ++i) {
        w[i] = compute_dot_product(get_row(matrix, i), v, i + 1);
        add_scaled(v[i], get_row(matrix, i), w.data(), i);
    }
    add_scaled(-compute_dot_product(v, w.data(), size), v, w.data(), size);
    for (Index i = 0; i < size; ++i) {
        add_scaled(-2 * v[i], w.data(), get_row(matrix, i), i + 1);
        add_scaled(-2 * w[i], v, get_row(matrix, i), i + 1);
    }
}

/// Returns a tridiagonal matrix with the eigenvalues of `matrix`, whose entries are in [-1, 1].
/// Leaves the unit vector of reflection i, or zeros, in the first i entries of row i.
[[nodiscard]] inline Eigen::MatrixXd tridiagonalize(Matrix& matrix) {
    constexpr double negligible_norm = 1e-100;
    Eigen::MatrixXd tridiagonal = Eigen::MatrixXd::Zero(matrix.rows(), matrix.rows());
    for (Index i = matrix.rows() - 1; i >= 0; --i) {
        tridiagonal(i, i) = matrix(i, i);
        double* const v = get_row(matrix, i);
        const double norm = std::sqrt(compute_dot_product(v, v, i));
        if (norm < negligible_norm) {
            std::fill_n(v, i, 0.0);
            continue;
        }
        const double subdiagonal = v[i - 1] > 0 ? -norm : norm;
        tridiagonal(i, i - 1) = subdiagonal;
        v[i - 1] -= subdiagonal;
        scale_values(1 / std::sqrt(compute_dot_product(v, v, i)), v, i);
        apply_reflection(matrix, v, i);
    }
    return tridiagonal;
}

/// The `count` largest eigenpairs of a finite symmetric matrix, in cubic time.
[[nodiscard]] inline EigenpairRows compute_dense_eigenpairs(Matrix matrix, Index count) {
    const Index size = matrix.rows();
    if (size <= 1) { // Spectra's solver reads the subdiagonal, which is empty here.
        EigenpairRows pairs{Vector(count), Matrix(count, size)};
        std::copy_n(matrix.data(), count, pairs.values.data());
        std::fill_n(pairs.vectors.data(), count, 1.0);
        return pairs;
    }
    double scale = std::numeric_limits<double>::min();
    for (const double value : std::span(matrix.data(), matrix.size())) {
        scale = std::max(scale, std::abs(value));
    }
    scale_values(1 / scale, matrix.data(), matrix.size());
    const Spectra::TridiagEigen<double> solver(tridiagonalize(matrix));
    const std::vector<Index> order =
        Spectra::argsort(Spectra::SortRule::LargestAlge, solver.eigenvalues(), size);

    EigenpairRows pairs{Vector(count), Matrix(count, size)};
    for (Index k = 0; k < count; ++k) {
        pairs.values(k) = scale * solver.eigenvalues()(order[k]);
        double* const vector = get_row(pairs.vectors, k);
        std::copy_n(solver.eigenvectors().data() + order[k] * size, size, vector);
        for (Index i = 1; i < size; ++i) {
            const double* const v = get_row(matrix, i);
            add_scaled(-2 * compute_dot_product(v, vector, i), v, vector, i);
        }
    }
    return pairs;
}

} // namespace satl::detail
