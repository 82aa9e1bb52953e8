#pragma once

#include <satl/core/context.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/eigensolver.hpp>
#include <satl/numeric/products.hpp>
#include <satl/project/detail/tiled_matrix.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl::detail {

/// The leading left singular vectors of a matrix.
struct SingularVectors {
    Vector squared_values{}; ///< Descending.
    Matrix vectors{};        ///< Unit columns.
};

/// Block Lanczos iteration on A·Aᵀ, with full reorthogonalization. One pass over A advances
/// `dense_panel_width` vectors, where Spectra's own iteration would need a pass for each. Spectra
/// solves the projected eigenproblem.
class BlockLanczos {
public:
    /// `matrix` must have a row, and outlive this object.
    BlockLanczos(const TiledMatrix& matrix, Context context)
        : matrix_(matrix), context_(std::move(context)) {}

    /// Up to `count` vectors: fewer if the rank is lower. Iterates until each residual ‖A·Aᵀ·u −
    /// σ²·u‖ is at most `tolerance`·σ². Call it once.
    [[nodiscard]] SingularVectors solve(Index count, double tolerance) {
        const Index max_iterations = 30 + 2 * count / dense_panel_width;
        Matrix residual = Random(context_.seed, "Lanczos start")
                              .normal(matrix_.row_ranges.rows, dense_panel_width);
        Matrix gram = compute_inner_products(residual, residual);
        Eigenpairs ritz;
        double noise = 0;
        for (Index iteration = 0; append_basis_block(residual, gram, noise); ++iteration) {
            context_.report({"singular vectors", iteration, max_iterations});
            residual = extend_projection();
            gram = compute_inner_products(residual, residual);
            ritz = compute_top_eigenpairs(projection_, std::min(count, projection_.rows()),
                                          context_.without_callbacks());
            noise = relative_noise * ritz.values(0);
            if (ritz.values.size() == count && has_converged(ritz, gram, tolerance, noise)) {
                break;
            }
            if (iteration + 1 == max_iterations) {
                throw InputError("the SVD did not reach `tolerance` {} in {} iterations; raise it",
                                 tolerance, max_iterations);
            }
        }
        context_.report({"singular vectors", max_iterations, max_iterations});
        const Index rank = (ritz.values.array() > noise).count();
        SingularVectors result{ritz.values.head(rank), Matrix::Zero(residual.rows(), rank)};
        Index offset = 0;
        for (const Matrix& block : basis_) {
            add_product(block, ritz.vectors.block(offset, 0, block.cols(), rank), result.vectors);
            offset += block.cols();
        }
        return result;
    }

private:
    /// The rounding error of a single-precision product, relative to the largest eigenvalue.
    static constexpr double relative_noise = 1e-6;
    static constexpr Index rows_per_task = 1024;

    /// aᵀ·b
    [[nodiscard]] Matrix compute_inner_products(const Matrix& a, const Matrix& b) const {
        const Blocks ranges{a.rows(), rows_per_task};
        Matrix sum = Matrix::Zero(a.cols(), b.cols());
        parallel_fold(
            context_.without_callbacks(), "", ranges.count(),
            [&](Index i) {
                return multiply_transpose_by(a.middleRows(ranges[i].first, ranges[i].count),
                                             b.middleRows(ranges[i].first, ranges[i].count));
            },
            [&](const Matrix& partial_sum) { sum += partial_sum; });
        return sum;
    }

    /// sum += a·b
    void add_product(const Matrix& a, const Matrix& b, Matrix& sum) const {
        parallel_for(context_.without_callbacks(), "", Blocks{a.rows(), rows_per_task},
                     [&](RowRange range) {
                         sum.middleRows(range.first, range.count) +=
                             multiply(a.middleRows(range.first, range.count), b);
                     });
    }

    /// Appends an orthonormal basis of `residual`, without its directions of norm below `noise`.
    /// Returns false if none is left, that is, if the basis spans an invariant subspace.
    bool append_basis_block(const Matrix& residual, const Matrix& gram, double noise) {
        const Eigenpairs pairs =
            select_positive_eigenpairs(compute_top_eigenpairs(gram, gram.rows()));
        const Index width = std::min((pairs.values.array() > noise * noise).count(),
                                     residual.rows() - projection_.rows());
        if (width == 0) {
            return false;
        }
        add_product(residual,
                    pairs.vectors.leftCols(width) *
                        pairs.values.head(width).cwiseSqrt().cwiseInverse().asDiagonal(),
                    basis_.emplace_back(Matrix::Zero(residual.rows(), width)));
        return true;
    }

    /// Extends `projection_` by the last basis block Q. Returns the part of A·Aᵀ·Q that is
    /// orthogonal to the basis.
    [[nodiscard]] Matrix extend_projection() {
        const Index width = basis_.back().cols();
        Matrix residual =
            matrix_
                .multiply(matrix_.multiply_transposed(make_dense_panel(basis_.back()), context_),
                          context_)
                .leftCols(width)
                .cast<double>();
        const Index size = projection_.rows() + width;
        Matrix coefficients = Matrix::Zero(size, width);
        // The first pass is the three-term recurrence; the second removes its rounding errors.
        for (const Index first_block : {std::max<Index>(0, std::ssize(basis_) - 2), Index{0}}) {
            Index offset = size;
            for (Index i = std::ssize(basis_) - 1; i >= first_block; --i) {
                const Matrix products = compute_inner_products(basis_[i], residual);
                add_product(basis_[i], -products, residual);
                offset -= products.rows();
                coefficients.middleRows(offset, products.rows()) += products;
            }
        }
        projection_.conservativeResize(size, size);
        projection_.rightCols(width) = coefficients;
        projection_.bottomRows(width) = coefficients.transpose();
        projection_.bottomRightCorner(width, width) =
            (coefficients.bottomRows(width) + coefficients.bottomRows(width).transpose()) / 2;
        return residual;
    }

    /// The residual of a Ritz vector is the block residual times its last coordinates.
    [[nodiscard]] static bool has_converged(const Eigenpairs& ritz, const Matrix& gram,
                                            double tolerance, double noise) {
        const Matrix coordinates = ritz.vectors.bottomRows(gram.rows()).transpose();
        const Vector squared_norms =
            multiply(coordinates, gram).cwiseProduct(coordinates).rowwise().sum();
        return (squared_norms.array() <= (tolerance * ritz.values.array() + noise).square()).all();
    }

    const TiledMatrix& matrix_;
    Context context_;
    std::vector<Matrix> basis_;  ///< Orthonormal blocks of columns.
    Eigen::MatrixXd projection_; ///< basisᵀ·A·Aᵀ·basis.
};

} // namespace satl::detail
