#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/indices.hpp>
#include <satl/preprocess/counts.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace satl {

struct GeneMoments {
    Vector means{};
    Vector variances{};
};

/// Of counts scaled to `total` per cell. `counts` comes from as_counts.
[[nodiscard]] GeneMoments compute_gene_moments(const Dataset& counts, double total,
                                               const Context& context = {});

/// Each gene's log dispersion, standardised among the genes of similar mean (Seurat's first
/// rule). NaN for a constant gene.
[[nodiscard]] Vector compute_standardized_dispersions(const GeneMoments& moments);

/// The `count` most variable genes, in ascending order of index. Constant genes are never among
/// them.
[[nodiscard]] Indices variable_genes(const GeneMoments& moments, Index count);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/variable_genes.ipp>
#endif
