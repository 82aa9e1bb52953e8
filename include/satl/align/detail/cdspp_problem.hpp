#pragma once

#include <satl/align/class_moments.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/numeric/detail/cholesky.hpp>
#include <satl/numeric/detail/dense_eigensolver.hpp>
#include <satl/numeric/detail/eigenpair_rows.hpp>
#include <satl/numeric/detail/kernels.hpp>
#include <satl/numeric/detail/lanczos.hpp>
#include <satl/numeric/products.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

namespace satl::detail {

/// An orthonormal basis of the row space, by Gram-Schmidt with reorthogonalisation.
[[nodiscard]] inline Matrix compute_row_basis(const Matrix& rows) {
    constexpr double min_relative_norm = 1e-10;
    const Index width = rows.cols();
    Matrix basis(std::min(rows.rows(), width), width);
    Index rank = 0;
    for (Index i = 0; i < rows.rows() && rank < width; ++i) {
        double* const vector = get_row(basis, rank);
        std::copy_n(get_row(rows, i), width, vector);
        const double initial_norm = std::sqrt(compute_dot_product(vector, vector, width));
        orthogonalize_vector(basis, rank, vector);
        orthogonalize_vector(basis, rank, vector);
        const double norm = std::sqrt(compute_dot_product(vector, vector, width));
        if (norm > min_relative_norm * initial_norm) {
            scale_values(1 / norm, vector, width);
            ++rank;
        }
    }
    return take_rows(basis, make_index_range(rank));
}

/// The generalized eigenproblem A·p = λ·B·p of docs/method.md, with B = LLᵀ. Both solvers return
/// the pairs with a positive eigenvalue, and the whitened eigenvectors Lᵀp.
class CdsppProblem {
public:
    /// `shared_types` are the classes with rows in both species.
    CdsppProblem(const ClassMoments& source, const ClassMoments& target,
                 const Indices& shared_types, double alpha)
        : source_sums_(take_rows(source.sums, shared_types)),
          target_sums_(take_rows(target.sums, shared_types)),
          source_factor_(factorize_block(source, target, alpha)),
          target_factor_(factorize_block(target, source, alpha)) {}

    /// Empty if the problem is too small or rank-deficient, or if the result fails its check.
    [[nodiscard]] std::optional<EigenpairRows> solve_with_lanczos() const {
        constexpr Index max_restarts = 10;
        const Index count =
            std::min({source_sums_.rows(), source_sums_.cols(), target_sums_.cols()});
        auto pairs = run_lanczos({get_size(), [this](const double* x, double* y) { apply_a(x, y); },
                                  [this](double* x) { solve_lower(x); },
                                  [this](double* x) { solve_upper(x); }},
                                 count, 2 * count + 1, max_restarts);
        if (!pairs) {
            return std::nullopt;
        }
        Matrix residuals(count, get_size());
        for (Index i = 0; i < count; ++i) {
            double* const vector = get_row(pairs->vectors, i);
            apply_a(vector, get_row(residuals, i));
            solve_lower(get_row(residuals, i));
            source_factor_.multiply_upper(vector);
            target_factor_.multiply_upper(vector + source_factor_.size());
            add_scaled(-pairs->values(i), vector, get_row(residuals, i), get_size());
        }
        // A has at most `count` positive eigenvalues, so if all these are positive and their
        // vectors are orthonormal, none was skipped.
        const double max_value = pairs->values(0);
        const bool is_valid = has_norm_within(residuals, eigenpair_tolerance * max_value) &&
                              are_orthonormal(pairs->vectors, eigenpair_tolerance) &&
                              pairs->values(count - 1) > min_relative_eigenvalue * max_value;
        return is_valid ? pairs : std::nullopt;
    }

    /// The eigenvalues are the singular values of C = Ls⁻¹SsᵀStLt⁻ᵀ, which this computes within
    /// the row space of C. Its dimension is at most the number of shared types.
    [[nodiscard]] EigenpairRows solve_densely() const {
        const Matrix whitened_target = whiten_rows(target_sums_, target_factor_);
        const Matrix basis = compute_row_basis(whitened_target);
        if (basis.rows() == 0) {
            return {};
        }
        const Matrix reduced = multiply_transpose_by(multiply_by_transpose(whitened_target, basis),
                                                     whiten_rows(source_sums_, source_factor_));
        const EigenpairRows squares =
            compute_dense_eigenpairs(multiply_by_transpose(reduced, reduced), basis.rows());
        const double min_square =
            min_relative_eigenvalue * min_relative_eigenvalue * squares.values(0);
        Index rank = 0;
        while (rank < basis.rows() && squares.values(rank) > min_square) {
            ++rank;
        }
        const Matrix left = multiply(squares.vectors, reduced);
        const Matrix right = multiply(squares.vectors, basis);
        EigenpairRows pairs{Vector(rank), Matrix::Zero(rank, get_size())};
        for (Index i = 0; i < rank; ++i) {
            constexpr double half_norm = std::numbers::sqrt2 / 2;
            pairs.values(i) = std::sqrt(squares.values(i));
            double* const vector = get_row(pairs.vectors, i);
            add_scaled(half_norm / pairs.values(i), get_row(left, i), vector, left.cols());
            add_scaled(half_norm, get_row(right, i), vector + left.cols(), right.cols());
        }
        return pairs;
    }

    /// x ← L⁻ᵀx, which turns a whitened eigenvector into p.
    void solve_upper(double* x) const {
        source_factor_.solve_upper(x);
        target_factor_.solve_upper(x + source_factor_.size());
    }

private:
    /// Smaller eigenvalues count as zero: their axes would be arbitrary null vectors.
    static constexpr double min_relative_eigenvalue = 1e-6;

    [[nodiscard]] Index get_size() const { return source_factor_.size() + target_factor_.size(); }

    /// The diagonal block of B for the species of `own`.
    [[nodiscard]] static CholeskyFactor factorize_block(const ClassMoments& own,
                                                        const ClassMoments& other, double alpha) {
        Vector weights = own.counts;
        add_scaled(0.5, other.counts.data(), weights.data(), weights.size());
        Matrix block = own.sum_second_moments(weights);
        const Matrix sum_products = multiply_transpose_by(own.sums, own.sums);
        add_scaled(-1, sum_products.data(), block.data(), block.size());
        if (!all_finite(block)) {
            throw InputError("the class moments are not finite; check the features");
        }
        for (Index i = 0; i < block.rows(); ++i) {
            block(i, i) += alpha;
        }
        auto factor = CholeskyFactor::factorize(std::move(block));
        if (!factor) {
            throw InputError("alpha = {} is too small for these features; raise it", alpha);
        }
        return std::move(*factor);
    }

    [[nodiscard]] static Matrix whiten_rows(Matrix rows, const CholeskyFactor& factor) {
        for (Index i = 0; i < rows.rows(); ++i) {
            factor.solve_lower(get_row(rows, i));
        }
        return rows;
    }

    /// y ← A·x, through the low-rank factors of A.
    void apply_a(const double* x, double* y) const {
        const Index upper = source_sums_.cols();
        const Index lower = target_sums_.cols();
        std::fill_n(y, upper + lower, 0.0);
        for (Index type = 0; type < source_sums_.rows(); ++type) {
            const double* const source = get_row(source_sums_, type);
            const double* const target = get_row(target_sums_, type);
            add_scaled(compute_dot_product(target, x + upper, lower), source, y, upper);
            add_scaled(compute_dot_product(source, x, upper), target, y + upper, lower);
        }
    }

    void solve_lower(double* x) const {
        source_factor_.solve_lower(x);
        target_factor_.solve_lower(x + source_factor_.size());
    }

    Matrix source_sums_; ///< Of the shared types.
    Matrix target_sums_;
    CholeskyFactor source_factor_;
    CholeskyFactor target_factor_;
};

} // namespace satl::detail
