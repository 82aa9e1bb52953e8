#include <satl/preprocess/quality_control.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/preprocess/resolve_input.hpp>

#include <algorithm>
#include <utility>

namespace satl {

SATL_INLINE QualityControlResult apply_quality_limits(CellStatistics statistics,
                                                      const QualityOptions& options,
                                                      const Context& context) {
    const QualityLimits limits = compute_quality_limits(statistics, options, context);
    std::vector<QualityFlags> flags = limits.flag_cells(statistics);
    return {std::move(flags), std::move(statistics), limits};
}

SATL_INLINE QualityControlResult run_quality_control(const Dataset& data,
                                                     const QualityOptions& options,
                                                     const Context& context) {
    const Dataset counts =
        data.info().kind == ValueKind::counts ? data : resolve_input(data).counts;
    return apply_quality_limits(
        compute_cell_statistics(counts, options.mitochondrial_genes, context), options, context);
}

SATL_INLINE Indices find_passing_cells(const QualityControlResult& quality, const Dataset& data) {
    Indices cells =
        indices_where(data.cell_count(), [&](Index i) { return quality.flags[i] == 0; });
    const auto& detected = quality.statistics.detected;
    const double max_detected = detected.empty() ? 0 : *std::ranges::max_element(detected);
    if (max_detected == 0) {
        throw InputError("{} has no cell to fit on: all values are zero", data.info().origin);
    }
    if (max_detected < quality.limits.min_genes) {
        throw InputError("{}: `min_genes` is {}, but no cell has more than {} detected genes",
                         data.info().origin, quality.limits.min_genes, max_detected);
    }
    if (cells.size() < 2) {
        throw InputError("{}: fewer than two cells pass quality control; relax `min_genes`, "
                         "`max_genes` or `max_mitochondrial`",
                         data.info().origin);
    }
    return cells;
}

} // namespace satl
