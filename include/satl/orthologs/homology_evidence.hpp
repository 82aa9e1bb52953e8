#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>
#include <satl/orthologs/pairs.hpp>
#include <satl/orthologs/record.hpp>

#include <memory>
#include <span>
#include <vector>

namespace satl {

namespace detail {
struct HomologyData;
} // namespace detail

/// How well a homology table and a source fit the target.
struct HomologyFit {
    Index pair_count = 0; ///< Pairs whose genes both species express.
    /// In [0, 1]; it multiplies every log likelihood ratio. It is 0 if the pairs agree with the
    /// expression no better than shuffled pairs would. A source of another tissue keeps it at 1.
    double weight = 0;
    /// The mean cosine of a cluster with its most similar source type.
    double mean_best_cosine = 0;
    /// The share of the clusters' cells whose cluster has a positive log likelihood ratio.
    double counterpart_share = 0;
};

/// Target rows, and the source type that they are matched with.
struct HomologyMatch {
    Indices rows{};
    Code type = no_code;
};

/// Compares groups of target cells with the source's types over weighted pairs of homologs.
/// docs/orthologs.md has the method. Copies share their data, and all members are thread-safe.
///
/// Each member takes `clusters`: disjoint lists of target rows that partition the cells of interest
/// more finely than their types do. They define the target's gene means and scales.
class HomologyEvidence {
public:
    static constexpr Index default_max_cells = 10'000;

    /// Reads about `max_cells` cells of each species, once; other target rows are ignored later.
    /// `source_types` has a code below `type_count` per source cell, or `no_code` to exclude it.
    HomologyEvidence(const Orthologs& orthologs, const Dataset& source,
                     std::span<const Code> source_types, Code type_count, const Dataset& target,
                     const Context& context = {}, Index max_cells = default_max_cells);

    /// Unions × source types: the log likelihood ratio of "the union is that type" against "it is
    /// no source type", at most 5. Each union lists indices into `clusters`. A ratio is relative to
    /// the type's best match among all clusters and unions, so pass all candidates in one call. It
    /// is 0 for a union or type without sampled cells.
    [[nodiscard]] Matrix compute_log_likelihood_ratios(std::span<const Indices> clusters,
                                                       std::span<const Indices> unions) const;

    [[nodiscard]] HomologyFit assess_fit(std::span<const Indices> clusters) const;

    /// Per match, up to `max_count` pairs by descending contribution.
    [[nodiscard]] std::vector<std::vector<SupportingPair>>
    find_supporting_pairs(std::span<const Indices> clusters, std::span<const HomologyMatch> matches,
                          Index max_count) const;

private:
    std::shared_ptr<const detail::HomologyData> data_;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/orthologs/homology_evidence.ipp>
#endif
