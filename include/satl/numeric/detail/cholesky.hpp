#pragma once

#include <satl/core/types.hpp>
#include <satl/numeric/detail/kernels.hpp>
#include <satl/numeric/products.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace satl::detail {

/// The factor L of a symmetric positive definite matrix LLᵀ. Eigen's LLT and its triangular solvers
/// would add several seconds to the compilation of every program that includes the header.
class CholeskyFactor {
public:
    /// Reads the lower triangle. Empty if the matrix is not positive definite.
    [[nodiscard]] static std::optional<CholeskyFactor> factorize(Matrix matrix) {
        constexpr Index panel_width = 64;
        const Index size = matrix.rows();
        Vector inverse_diagonal(size);
        for (Index first = 0; first < size; first += panel_width) {
            const Index end = std::min(size, first + panel_width);
            subtract_previous_panels(matrix, {first, end - first});
            for (Index j = first; j < end; ++j) {
                const double* const pivot_row = get_row(matrix, j) + first;
                const double pivot =
                    matrix(j, j) - compute_dot_product(pivot_row, pivot_row, j - first);
                if (!is_finite(pivot) || pivot <= 0) {
                    return std::nullopt;
                }
                matrix(j, j) = std::sqrt(pivot);
                inverse_diagonal(j) = 1 / matrix(j, j);
                for (Index i = j + 1; i < size; ++i) {
                    matrix(i, j) -=
                        compute_dot_product(get_row(matrix, i) + first, pivot_row, j - first);
                    matrix(i, j) *= inverse_diagonal(j);
                }
            }
        }
        return CholeskyFactor(std::move(matrix), std::move(inverse_diagonal));
    }

    [[nodiscard]] Index size() const { return factor_.rows(); }

    /// x ← L⁻¹x
    void solve_lower(double* x) const {
        for (Index i = 0; i < size(); ++i) {
            x[i] = (x[i] - compute_dot_product(get_row(factor_, i), x, i)) * inverse_diagonal_(i);
        }
    }

    /// x ← L⁻ᵀx
    void solve_upper(double* x) const {
        for (Index i = size() - 1; i >= 0; --i) {
            x[i] *= inverse_diagonal_(i);
            add_scaled(-x[i], get_row(factor_, i), x, i);
        }
    }

    /// x ← Lᵀx
    void multiply_upper(double* x) const {
        for (Index i = 0; i < size(); ++i) {
            add_scaled(x[i], get_row(factor_, i), x, i);
            x[i] *= factor_(i, i);
        }
    }

private:
    CholeskyFactor(Matrix factor, Vector inverse_diagonal)
        : factor_(std::move(factor)), inverse_diagonal_(std::move(inverse_diagonal)) {}

    static void subtract_previous_panels(Matrix& matrix, RowRange panel) {
        if (panel.first == 0) {
            return;
        }
        const Index height = matrix.rows() - panel.first;
        const Matrix update =
            multiply_by_transpose(matrix.block(panel.first, 0, height, panel.first),
                                  matrix.block(panel.first, 0, panel.count, panel.first));
        for (Index i = 0; i < height; ++i) {
            add_scaled(-1, get_row(update, i), &matrix(panel.first + i, panel.first), panel.count);
        }
    }

    Matrix factor_;
    Vector inverse_diagonal_;
};

} // namespace satl::detail
