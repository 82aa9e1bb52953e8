#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/types.hpp>

#include <Eigen/Cholesky>

namespace satl::detail::nn {

/// Loadings for nonlinear features: the coefficients, genes × features, of a regression of `values`
/// on `features`. For principal components these are the usual loadings.
[[nodiscard]] inline Matrix compute_regression_loadings(const Dataset& values, Matrix features,
                                                        const Context& context) {
    features.rowwise() -= RowVector(features.colwise().mean());
    Matrix products = Matrix::Zero(values.gene_count(), features.cols());
    fold_blocks(
        values, context, "relating genes to features",
        [&](RowRange range, const RowBlock& block) {
            Matrix block_products = Matrix::Zero(products.rows(), products.cols());
            for (Index i = 0; i < range.count; ++i) {
                const SparseRow row = block.row(i);
                for (Index k = 0; k < row.size(); ++k) {
                    block_products.row(row.columns[k]) +=
                        row.values[k] * features.row(range.first + i);
                }
            }
            return block_products;
        },
        [&](const Matrix& block_products) { products += block_products; });
    // A ridge of 1% stabilizes the coefficients of nearly collinear features.
    Eigen::MatrixXd gram = features.transpose() * features;
    gram.diagonal().array() = gram.diagonal().array() * 1.01 + 1e-12;
    return Eigen::LLT<Eigen::MatrixXd>(gram)
        .solve(Eigen::MatrixXd(products.transpose()))
        .transpose();
}

} // namespace satl::detail::nn
