#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/table.hpp>
#include <satl/diagnostics/markers.hpp>
#include <satl/explain/analogues.hpp>
#include <satl/explain/enrichment.hpp>
#include <satl/explain/importance.hpp>

#include <map>
#include <optional>
#include <string>

namespace satl {

struct ExplainOptions {
    Index top = 100;     ///< Markers and gene pairs per group, and genes per list that is tested.
    Index analogues = 5; ///< Per gene; 0 omits the table.
    ImportanceMeasure importance = ImportanceMeasure::loadings;
    std::optional<GeneSets> source_sets{};
    std::optional<GeneSets> target_sets{};
    EnrichmentOptions enrichment{};
};

/// Tables by name: "importance", "markers", "gene_pairs", "analogues", "enrichment" and
/// "shared_terms".
using Explanation = std::map<std::string, Table>;

/// The genes that characterize a model's axes and populations. It needs only the model.
[[nodiscard]] Explanation explain(const Model& model, const ExplainOptions& options = {},
                                  const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/explain.ipp>
#endif
