#pragma once

#include <satl/core/config.hpp>
#include <satl/core/types.hpp>

#include <string>
#include <vector>

namespace satl {

struct GeneSet {
    std::string id{}; ///< Identifies the term across species, such as GO:0030073.
    std::string name{};
    Indices members{}; ///< Indices into GeneSets::genes.
};

/// One species' terms and their genes.
struct GeneSets {
    Names genes{};
    std::vector<GeneSet> sets{};
    Names gene_ids{}; ///< A second name for each gene, or none.
    std::string origin = "the gene sets";
};

/// The sets with their genes named as in `measured_genes`, matched by symbol or by id, whichever
/// matches more. Throws InputError if at most 10% of the genes match.
[[nodiscard]] GeneSets match_gene_names(GeneSets sets, const Names& measured_genes);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/gene_sets.ipp>
#endif
