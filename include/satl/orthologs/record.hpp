#pragma once

#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <string>
#include <utility>
#include <vector>

namespace satl {

/// A pair of homologs that are both above their species' mean in a match.
struct SupportingPair {
    std::string source_gene{};
    std::string target_gene{};
    double contribution = 0; ///< The pair's term in the cosine of the match.
};

/// What a model stores of a homology table, for `explain`. Prediction does not read it.
struct HomologyRecord {
    static constexpr Index max_supporting_pairs = 100;

    Names source_genes{};
    Names target_genes{};
    /// All pairs of genes that both data sets have, as indices into the two lists, ascending.
    std::vector<std::pair<Code, Code>> pairs{};
    /// Per population, by descending contribution; none unless its type is a source type.
    std::vector<std::vector<SupportingPair>> supporting_pairs{};

    [[nodiscard]] bool empty() const { return pairs.empty(); }
};

} // namespace satl
