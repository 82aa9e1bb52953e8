#pragma once

#include <satl/core/config.hpp>
#include <satl/explain/gene_sets.hpp>
#include <satl/explain/significance.hpp>

#include <string>
#include <unordered_map>
#include <vector>

namespace satl {

struct EnrichmentOptions {
    Index min_size = 5; ///< Terms with fewer or more genes in the background are not tested.
    Index max_size = 500;
    double max_q = 0.05;

    /// Throws InputError for a value out of range.
    void validate() const;
};

struct EnrichedTerm {
    std::string id{};
    std::string name{};
    Names genes{};  ///< The term's genes in the query, in query order.
    Index size = 0; ///< The number of the term's genes in the background.
    double p = 1;
    double q = 1;
};

/// Tests gene lists for terms that are over-represented relative to a background.
class Enrichment {
public:
    /// Gene names are compared exactly; see `match_gene_names`.
    Enrichment(const GeneSets& sets, const Names& background,
               const EnrichmentOptions& options = {});

    [[nodiscard]] Index background_size() const { return std::ssize(gene_indices_); }
    [[nodiscard]] Index tested_term_count() const { return std::ssize(terms_); }

    /// The terms with a hit and q ≤ max_q, by ascending p. Genes outside the background are
    /// ignored.
    [[nodiscard]] std::vector<EnrichedTerm> operator()(const Names& query) const;

private:
    static constexpr Index no_index = -1;

    [[nodiscard]] Index find_gene_index(const std::string& gene) const;

    double max_q_;
    Hypergeometric hypergeometric_{0};
    std::unordered_map<std::string, Index> gene_indices_;
    std::vector<Indices> terms_by_gene_;
    std::vector<EnrichedTerm> terms_;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/enrichment.ipp>
#endif
