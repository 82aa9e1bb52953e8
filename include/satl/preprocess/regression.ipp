#include <satl/preprocess/regression.hpp>

namespace satl {

SATL_INLINE Matrix compute_cell_covariates(const Dataset& data, const GeneIndex& genes,
                                           const Context& context) {
    const CellStatistics cells = compute_cell_statistics(as_counts(data, genes), {}, context);
    Matrix covariates(data.cell_count(), covariate_count);
    for (Index cell = 0; cell < covariates.rows(); ++cell) {
        covariates.row(cell) << 1, cells.totals[cell], cells.mitochondrial_shares[cell];
    }
    return covariates;
}

SATL_INLINE ScaledResiduals ScaledResiduals::fit(const Dataset& values, const Matrix& covariates,
                                                 const RegressionOptions& options,
                                                 const Context& context) {
    const Matrix to_basis = compute_basis_transform(covariates, options);
    const Matrix basis = multiply(covariates, to_basis);
    // Per gene: the coordinates in the basis, and the sum of squares.
    using Sums = Eigen::Array<double, covariate_count + 1, Eigen::Dynamic>;
    Sums sums = Sums::Zero(covariate_count + 1, values.gene_count());
    fold_blocks(
        values, context, "regressing",
        [&](RowRange range, const RowBlock& block) {
            Sums part = Sums::Zero(sums.rows(), sums.cols());
            for (Index i = 0; i < range.count; ++i) {
                const SparseRow row = block.row(i);
                const auto covariate = basis.row(range.first + i);
                for (Index k = 0; k < row.size(); ++k) {
                    part.col(row.columns[k]) +=
                        row.values[k] *
                        Eigen::Array4d(covariate(0), covariate(1), covariate(2), row.values[k]);
                }
            }
            return part;
        },
        [&](const Sums& part) { sums += part; });

    const Matrix coordinates = sums.topRows(covariate_count);
    ScaledResiduals fitted{multiply(to_basis, coordinates), Matrix(2, covariate_count),
                           RowVector::Ones(values.gene_count()), options.clip};
    fitted.bounds << covariates.colwise().minCoeff(), covariates.colwise().maxCoeff();
    for (Index gene = 0; gene < values.gene_count(); ++gene) {
        const double squares = sums(covariate_count, gene);
        if (const double residual_squares = squares - coordinates.col(gene).squaredNorm();
            residual_squares > 1e-12 * squares) {
            fitted.scales(gene) =
                std::sqrt(static_cast<double>(basis.rows() - 1) / residual_squares);
        }
    }
    return fitted;
}

SATL_INLINE Matrix ScaledResiduals::operator()(const RowBlock& block,
                                               const MatrixView& covariates) const {
    Matrix dense(block.rows(), scales.size());
    for (Index i = 0; i < block.rows(); ++i) {
        const RowVector covariate =
            covariates.row(i).cwiseMax(bounds.row(0)).cwiseMin(bounds.row(1));
        dense.row(i) = -multiply(covariate, coefficients);
        const SparseRow row = block.row(i);
        for (Index k = 0; k < row.size(); ++k) {
            dense(i, row.columns[k]) += row.values[k];
        }
        dense.row(i) = dense.row(i).cwiseProduct(scales).cwiseMin(clip);
    }
    return dense;
}

SATL_INLINE Archive ScaledResiduals::save() const {
    Archive archive;
    archive.put("coefficients", coefficients);
    archive.put("bounds", bounds);
    archive.put("scales", Matrix(scales));
    archive.put_number("clip", clip);
    return archive;
}

SATL_INLINE ScaledResiduals ScaledResiduals::load(const Archive& archive, Index genes) {
    return {archive.matrix("coefficients", covariate_count, genes),
            archive.matrix("bounds", 2, covariate_count), archive.matrix("scales", 1, genes),
            archive.number("clip")};
}

SATL_INLINE Matrix ScaledResiduals::compute_basis_transform(const Matrix& covariates,
                                                            const RegressionOptions& options) {
    const std::array is_enabled{true, options.total_counts, options.mitochondrial_share};
    Matrix to_basis = Matrix::Zero(covariate_count, covariate_count);
    for (Index i = 0; i < covariate_count; ++i) {
        const Matrix basis = multiply(covariates, to_basis);
        const Matrix covariate = covariates.col(i);
        Matrix combination = -multiply(to_basis, multiply_transpose_by(basis, covariate));
        combination(i) += 1;
        const double length = multiply(covariates, combination).norm();
        if (is_enabled.at(i) && length > 0.01 * covariate.norm()) {
            to_basis.col(i) = combination / length;
        }
    }
    return to_basis;
}

} // namespace satl
