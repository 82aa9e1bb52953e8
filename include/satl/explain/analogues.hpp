#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/explain/side.hpp>

#include <vector>

namespace satl {

/// The genes that vary between types, with their mean expression per type, centred per gene.
struct TypeProfiles {
    Names genes{};
    Matrix centred{}; ///< Genes × types.
};

/// The types that have cells in both species, except those with only ambiguous populations.
[[nodiscard]] Codes find_matched_types(const Model& model);

/// Groups of one type are pooled. Each of the `types` must have cells.
[[nodiscard]] TypeProfiles compute_type_profiles(const Side& side, const Codes& types);

struct Analogue {
    Index gene = 0;  ///< An index into the genes of the query profiles.
    Index other = 0; ///< An index into the genes of the candidate profiles.
    Index rank = 0;  ///< From 1.
    /// The fraction of the gene's variance between types that the analogue explains; at most 1.
    double score = 0;
};

/// For each gene of `queries`, the `count` genes of `candidates` with the nearest profiles. The
/// metric is Euclidean distance, because over a few types hundreds of weakly expressed genes
/// correlate by chance.
[[nodiscard]] std::vector<Analogue> find_analogues(const TypeProfiles& queries,
                                                   const TypeProfiles& candidates, Index count,
                                                   const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/analogues.ipp>
#endif
