#include <satl/project/pca.hpp>

#include <satl/numeric/moments.hpp>
#include <satl/numeric/products.hpp>
#include <satl/project/detail/expression_fit.hpp>
#include <satl/project/detail/sparse_row_product.hpp>

#include <span>
#include <utility>

namespace satl {

SATL_INLINE Matrix LinearProjection::transform(const Dataset& data, const Context& context) const {
    const LogExpression::View view = expression(data);
    RowVector mean = axes.mean;
    for (const Index gene : view.missing) {
        mean(gene) = 0;
    }
    const RowVector offset = -multiply(mean, axes.weights);
    const detail::SparseRowProduct product(axes.weights);
    Matrix features(data.cell_count(), axes.weights.cols());
    for_each_cell(view.values, context, "projecting", [&](Index cell, SparseRow row) {
        product.multiply(row, &features(cell, 0));
        if (row.size() > 0) {
            features.row(cell) += offset;
        }
    });
    return features;
}

SATL_INLINE Archive LinearProjection::save() const {
    Archive archive = axes.save();
    archive.put_group("expression", expression.save());
    return archive;
}

SATL_INLINE LinearProjection LinearProjection::load(const Archive& archive) {
    const LogExpression expression = LogExpression::load(archive.group("expression"));
    return {expression, LinearAxes::load(archive, expression.width())};
}

SATL_INLINE LinearProjection Pca::fit(const Dataset& data, const Context& context) const {
    detail::require_at_least("components", components, 1);
    LogExpression fitted = detail::fit_expression(data, expression, context);
    const Dataset values = fitted(data).values;
    Moments moments(fitted.width());
    for_each_batch(
        values, context, "principal components", 16 * Moments::block_height,
        [&](RowRange, std::span<const RowBlock> blocks) { moments.add(blocks, context); });
    return {std::move(fitted),
            compute_principal_axes(moments, values.cell_count(), components, context)};
}

} // namespace satl
