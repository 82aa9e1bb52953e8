#pragma once

#include <satl/core/types.hpp>
#include <satl/numeric/detail/eigenpair_rows.hpp>

#include <Spectra/SymGEigsSolver.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <stdexcept>

namespace satl::detail {

/// Writes the product of a matrix and its first argument to the second.
using VectorProduct = std::function<void(const double*, double*)>;

/// A·x = λ·B·x with B = LLᵀ, in the form of Spectra's operators. The functions are type-erased, so
/// that Spectra is compiled once for all eigenproblems.
struct GeneralizedEigenproblem {
    using Scalar = double;

    Index size = 0;
    VectorProduct multiply{};                   ///< y ← A·x
    std::function<void(double*)> solve_lower{}; ///< x ← L⁻¹x; empty for B = I.
    std::function<void(double*)> solve_upper{}; ///< x ← L⁻ᵀx; empty for B = I.

    [[nodiscard]] Index rows() const { return size; }
    [[nodiscard]] Index cols() const { return size; }

    void perform_op(const double* input, double* output) const { multiply(input, output); }

    void lower_triangular_solve(const double* input, double* output) const {
        std::copy_n(input, size, output);
        if (solve_lower) {
            solve_lower(output);
        }
    }

    void upper_triangular_solve(const double* input, double* output) const {
        std::copy_n(input, size, output);
        if (solve_upper) {
            solve_upper(output);
        }
    }
};

/// The `count` largest eigenpairs from a Krylov basis of `basis_size` vectors. Empty if the problem
/// is too small for that basis or does not converge. Spectra can report success with a wrong or
/// missing eigenvalue, so the caller must check the result.
[[nodiscard]] inline std::optional<EigenpairRows>
run_lanczos(GeneralizedEigenproblem problem, Index count, Index basis_size, Index max_restarts,
            double tolerance = eigenpair_tolerance / 10) {
    if (basis_size >= problem.size) {
        return std::nullopt;
    }
    try {
        Spectra::SymGEigsSolver<GeneralizedEigenproblem, GeneralizedEigenproblem,
                                Spectra::GEigsMode::Cholesky>
            solver(problem, problem, count, basis_size);
        solver.init();
        solver.compute(Spectra::SortRule::LargestAlge, max_restarts, tolerance);
        if (solver.info() == Spectra::CompInfo::Successful) {
            const Eigen::MatrixXd columns = solver.eigenvectors();
            EigenpairRows pairs{solver.eigenvalues(), Matrix(count, problem.size)};
            std::copy_n(columns.data(), columns.size(), pairs.vectors.data());
            return pairs;
        }
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch)
        // Spectra throws when a breakdown fills its tridiagonal matrix with NaN.
    }
    return std::nullopt;
}

} // namespace satl::detail
