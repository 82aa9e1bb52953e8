#pragma once

#include <satl/core/config.hpp>
#include <satl/explain/side.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace satl {

/// With V a projector's loadings, Λ its features' variances and P the map into the common space:
enum class ImportanceMeasure : std::uint8_t {
    loadings,    ///< V·P, as in the authors' code.
    variance,    ///< V·Λ·P, as in the paper's text.
    correlation, ///< Pearson's r of the gene's expression with the axis.
};

inline constexpr std::array<std::string_view, 3> importance_names{"loadings", "variance",
                                                                  "correlation"};

struct GeneImportance {
    Names genes{};
    Matrix values{}; ///< Genes × axes, signed.
    ImportanceMeasure measure = ImportanceMeasure::loadings;

    /// The genes with a nonzero importance, by descending absolute value.
    [[nodiscard]] Indices rank_genes(Index axis) const;

    [[nodiscard]] Names select_top_genes(Index axis, Index count) const;
};

/// The weight of each gene in each axis of the common space. Without variances the measure falls
/// back to loadings, and without loadings to correlation. The result is empty for a species that
/// was fitted without counts.
[[nodiscard]] GeneImportance
gene_importance(const Side& side, ImportanceMeasure measure = ImportanceMeasure::loadings);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/importance.ipp>
#endif
