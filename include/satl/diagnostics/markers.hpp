#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/preprocess/gene_profile.hpp>

#include <vector>

namespace satl {

struct Marker {
    Index gene = 0; ///< An index into the profile's genes.
    /// Cohen's d against the other groups: 0.75 × its mean + 0.25 × its minimum.
    double score = 0;
    double other_mean = 0; ///< Averaged over the other groups, like `other_detection`.
    double other_detection = 0;
};

/// Up to `count` genes that are higher in `group` than in the groups of other types, best first.
/// `types` has one entry per group; each `no_code` is a type of its own.
[[nodiscard]] std::vector<Marker> find_markers(const GeneProfile& profile, const Codes& types,
                                               Code group, Index count);

/// The genes with a count in some cell.
[[nodiscard]] Indices find_expressed_genes(const GeneProfile& profile);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/diagnostics/markers.ipp>
#endif
