#include <satl/project/seurat.hpp>

#include <satl/numeric/moments.hpp>
#include <satl/numeric/products.hpp>
#include <satl/project/detail/expression_fit.hpp>

#include <utility>

namespace satl {

SATL_INLINE Matrix SeuratProjection::transform(const Dataset& data, const Context& context) const {
    const LogExpression::View view = expression(data);
    const Matrix covariates = compute_cell_covariates(data, expression.genes, context);
    Matrix weights = axes.weights;
    for (const Index gene : view.missing) {
        weights.row(gene).setZero();
    }
    Matrix features(data.cell_count(), weights.cols());
    for_each_block(view.values, context, "projecting", [&](RowRange range, const RowBlock& block) {
        Matrix dense = residuals(block, covariates.middleRows(range.first, range.count));
        dense.rowwise() -= axes.mean;
        for (Index i = 0; i < range.count; ++i) {
            if (block.row(i).size() == 0) {
                dense.row(i).setZero();
            }
        }
        features.middleRows(range.first, range.count) = multiply(dense, weights);
    });
    return features;
}

SATL_INLINE Archive SeuratProjection::save() const {
    Archive archive = axes.save();
    archive.put_group("expression", expression.save());
    archive.put_group("residuals", residuals.save());
    return archive;
}

SATL_INLINE SeuratProjection SeuratProjection::load(const Archive& archive) {
    const LogExpression expression = LogExpression::load(archive.group("expression"));
    return {expression, ScaledResiduals::load(archive.group("residuals"), expression.width()),
            LinearAxes::load(archive, expression.width())};
}

SATL_INLINE SeuratProjection Seurat::fit(const Dataset& data, const Context& context) const {
    detail::require_at_least("components", components, 1);
    LogExpression fitted = detail::fit_expression(data, expression, context);
    const Dataset values = fitted(data).values;
    const Matrix covariates = compute_cell_covariates(data, fitted.genes, context);
    ScaledResiduals residuals = ScaledResiduals::fit(values, covariates, regression, context);
    Moments moments(fitted.width());
    const Blocks blocks{values.cell_count()};
    for (Index i = 0; i < blocks.count(); ++i) {
        context.report({"principal components", i, blocks.count()});
        const RowRange range = blocks[i];
        moments.add(residuals(values.read(range), covariates.middleRows(range.first, range.count)),
                    context);
    }
    return {std::move(fitted), std::move(residuals),
            compute_principal_axes(moments, values.cell_count(), components, context)};
}

} // namespace satl
