#include <satl/numeric/eigensolver.hpp>

#include <satl/core/random.hpp>
#include <satl/numeric/detail/dense_eigensolver.hpp>
#include <satl/numeric/detail/eigenpair_rows.hpp>
#include <satl/numeric/detail/kernels.hpp>
#include <satl/numeric/detail/lanczos.hpp>
#include <satl/numeric/detail/symmetric_product.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace satl {
namespace detail {

/// Whether `bound`·I − A is positive definite on the complement of the orthonormal `vectors`.
///
/// This runs conjugate gradients on a standard normal right-hand side. While every curvature is
/// positive, the residual's component along an eigenvector above `bound` cannot shrink. So once the
/// residual is below ε, such an eigenvector exists only if that random component was below ε.
inline bool is_remaining_spectrum_below(double bound, const Matrix& vectors,
                                        const VectorProduct& apply_matrix) {
    constexpr double max_residual = 1e-4;
    constexpr int max_iterations = 1000;
    const Index size = vectors.cols();
    Matrix residual = Random(0, "eigenpair check").normal(1, size);
    orthogonalize_vector(vectors, vectors.rows(), residual.data());
    Matrix direction = residual;
    Matrix product(1, size);
    double squared_norm = compute_dot_product(residual.data(), residual.data(), size);
    for (int i = 0; i < max_iterations && squared_norm > max_residual * max_residual; ++i) {
        apply_matrix(direction.data(), product.data());
        add_scaled(-bound, direction.data(), product.data(), size);
        const double curvature = -compute_dot_product(direction.data(), product.data(), size);
        if (!is_finite(curvature) || curvature <= 0) {
            return false;
        }
        add_scaled(squared_norm / curvature, product.data(), residual.data(), size);
        orthogonalize_vector(vectors, vectors.rows(), residual.data());
        const double previous_squared_norm = std::exchange(
            squared_norm, compute_dot_product(residual.data(), residual.data(), size));
        scale_values(squared_norm / previous_squared_norm, direction.data(), size);
        add_scaled(1, residual.data(), direction.data(), size);
    }
    return squared_norm <= max_residual * max_residual;
}

/// A symmetric matrix of either precision, of which only the lower triangle is read.
struct SymmetricOperator {
    Index size = 0;
    double norm = 0; ///< Frobenius.
    VectorProduct multiply{};
    std::function<double(Index row, Index column)> get_lower_entry{};
};

template <std::floating_point Scalar>
SymmetricOperator make_symmetric_operator(const Eigen::MatrixX<Scalar>& matrix,
                                          const Context& context) {
    const Index size = matrix.rows();
    double squares = 0;
    for (Index column = 0; column < size; ++column) {
        const double diagonal = matrix(column, column);
        squares += 2 * static_cast<double>(matrix.col(column).tail(size - column).squaredNorm()) -
                   diagonal * diagonal;
    }
    return {size, std::sqrt(squares), SymmetricProduct<Scalar>(matrix, context),
            [&matrix](Index row, Index column) -> double { return matrix(row, column); }};
}

inline bool are_top_eigenpair_rows(const SymmetricOperator& matrix, const EigenpairRows& pairs,
                                   double tolerance) {
    // A random combination of the residuals has about their norm, and takes one product.
    constexpr Index probe_count = 4;
    Matrix weights = Random(0, "residual probes").normal(probe_count, pairs.values.size());
    const Matrix probes = multiply(weights, pairs.vectors);
    for (Index i = 0; i < weights.size(); ++i) {
        weights.data()[i] *= pairs.values(i % weights.cols());
    }
    Matrix residuals(probe_count, matrix.size);
    for (Index i = 0; i < probe_count; ++i) {
        matrix.multiply(get_row(probes, i), get_row(residuals, i));
    }
    add_scaled(-1, multiply(weights, pairs.vectors).data(), residuals.data(), residuals.size());
    // A skipped eigenvalue leaves no residual.
    const double bound = pairs.values(pairs.values.size() - 1) + tolerance * matrix.norm;
    return has_norm_within(residuals, std::sqrt(probe_count) * tolerance * matrix.norm) &&
           are_orthonormal(pairs.vectors, tolerance) &&
           is_remaining_spectrum_below(bound, pairs.vectors, matrix.multiply);
}

struct EigensolverSettings {
    Index basis_size = 0;
    double lanczos_tolerance = 0; ///< Of each residual, relative to its eigenvalue.
    double check_tolerance = 0;   ///< Relative to the matrix's norm.
};

inline Eigenpairs solve_eigenproblem(const SymmetricOperator& matrix, Index count,
                                     EigensolverSettings settings) {
    const Index size = matrix.size;
    if (count < 1 || count > size) {
        throw InputError("the number of eigenpairs must be in [1, {}], got {}", size, count);
    }
    constexpr Index max_restarts = 100;
    auto rows =
        run_lanczos({size, matrix.multiply}, count, std::max<Index>(settings.basis_size, 12),
                    max_restarts, settings.lanczos_tolerance);
    const bool needs_dense_solver =
        !rows || !are_top_eigenpair_rows(matrix, *rows, settings.check_tolerance);
    if (needs_dense_solver) {
        Matrix copy(size, size);
        for (Index i = 0; i < size; ++i) {
            for (Index j = i; j < size; ++j) {
                copy(i, j) = copy(j, i) = matrix.get_lower_entry(j, i);
            }
        }
        if (!all_finite(copy)) {
            throw InputError("the eigenproblem is not finite; check the data for extreme values");
        }
        rows = compute_dense_eigenpairs(std::move(copy), count);
    }
    normalize_signs(rows->vectors);
    Eigenpairs pairs{std::move(rows->values), Eigen::MatrixXd(size, count), needs_dense_solver};
    std::copy_n(rows->vectors.data(), rows->vectors.size(), pairs.vectors.data());
    return pairs;
}

} // namespace detail

SATL_INLINE bool are_top_eigenpairs(const Eigen::MatrixXd& matrix, const Eigenpairs& pairs,
                                    const Context& context) {
    detail::EigenpairRows rows{pairs.values, Matrix(pairs.vectors.cols(), pairs.vectors.rows())};
    std::copy_n(pairs.vectors.data(), pairs.vectors.size(), rows.vectors.data());
    return detail::are_top_eigenpair_rows(detail::make_symmetric_operator(matrix, context), rows,
                                          detail::eigenpair_tolerance);
}

SATL_INLINE Eigenpairs compute_top_eigenpairs(const Eigen::MatrixXd& matrix, Index count,
                                              const Context& context) {
    return detail::solve_eigenproblem(
        detail::make_symmetric_operator(matrix, context), count,
        {2 * count + 1, detail::eigenpair_tolerance / 10, detail::eigenpair_tolerance});
}

SATL_INLINE Eigenpairs approximate_top_eigenpairs(const Eigen::MatrixXf& matrix, Index count,
                                                  const Context& context) {
    constexpr double tolerance = 1e-3;
    return detail::solve_eigenproblem(
        detail::make_symmetric_operator(matrix, context), count,
        {count + std::max<Index>(30, count / 2), tolerance, tolerance});
}

SATL_INLINE Eigenpairs select_positive_eigenpairs(Eigenpairs pairs, double min_ratio) {
    Index rank = 1;
    while (rank < pairs.values.size() && pairs.values(rank) > min_ratio * pairs.values(0)) {
        ++rank;
    }
    pairs.values.conservativeResize(rank);
    pairs.vectors.conservativeResize(Eigen::NoChange, rank);
    return pairs;
}

} // namespace satl
