#include <satl/explain/importance.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/numeric/products.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace satl {

SATL_INLINE Indices GeneImportance::rank_genes(Index axis) const {
    return argsort_by(
        indices_where(values.rows(), [&](Index gene) { return values(gene, axis) != 0; }),
        [&](Index gene) { return -std::abs(values(gene, axis)); });
}

SATL_INLINE Names GeneImportance::select_top_genes(Index axis, Index count) const {
    Indices indices = rank_genes(axis);
    indices.resize(std::clamp<Index>(count, 0, std::ssize(indices)));
    return gather(genes, indices);
}

SATL_INLINE GeneImportance gene_importance(const Side& side, ImportanceMeasure measure) {
    auto loadings = side.record.space.projector.get_loadings_if_any();
    if (!loadings || measure == ImportanceMeasure::correlation) {
        return {side.profile().genes, side.profile().correlation, ImportanceMeasure::correlation};
    }
    Matrix axes = side.to_common.axes;
    if (loadings->weights.cols() != axes.rows()) {
        throw InputError(
            "the projector's loadings().weights must have {} (one per feature), got {}",
            format_count(axes.rows(), "column"), loadings->weights.cols());
    }
    if (measure == ImportanceMeasure::variance && loadings->variances.size() == axes.rows()) {
        axes.array().colwise() *= loadings->variances.array();
    } else {
        measure = ImportanceMeasure::loadings;
    }
    return {std::move(loadings->genes), multiply(loadings->weights, axes), measure};
}

} // namespace satl
