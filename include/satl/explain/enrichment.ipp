#include <satl/explain/enrichment.hpp>

#include <satl/core/indices.hpp>
#include <satl/project/detail/option_checks.hpp>

#include <unordered_set>
#include <utility>

namespace satl {

SATL_INLINE void EnrichmentOptions::validate() const {
    detail::require_at_least("max_size", max_size, min_size);
    if (!(max_q >= 0 && max_q <= 1)) {
        throw InputError("`max_q` must be in [0, 1], got {}", max_q);
    }
}

SATL_INLINE Enrichment::Enrichment(const GeneSets& sets, const Names& background,
                                   const EnrichmentOptions& options)
    : max_q_(options.max_q) {
    options.validate();
    for (const std::string& gene : background) {
        gene_indices_.try_emplace(gene, std::ssize(gene_indices_));
    }
    hypergeometric_ = Hypergeometric(background_size());
    terms_by_gene_.resize(gene_indices_.size());
    Indices indices;
    for (const std::string& gene : sets.genes) {
        indices.push_back(find_gene_index(gene));
    }
    for (const GeneSet& set : sets.sets) {
        Indices members = sort_and_deduplicate(gather(indices, set.members));
        std::erase(members, no_index);
        if (std::ssize(members) >= options.min_size && std::ssize(members) <= options.max_size) {
            for (const Index index : members) {
                terms_by_gene_[index].push_back(std::ssize(terms_));
            }
            terms_.push_back({.id = set.id, .name = set.name, .size = std::ssize(members)});
        }
    }
}

SATL_INLINE std::vector<EnrichedTerm> Enrichment::operator()(const Names& query) const {
    std::unordered_set<Index> query_indices;
    std::vector<Names> hits(terms_.size());
    for (const std::string& gene : query) {
        if (const Index index = find_gene_index(gene);
            index != no_index && query_indices.insert(index).second) {
            for (const Index term : terms_by_gene_[index]) {
                hits[term].push_back(gene);
            }
        }
    }
    Numbers p(terms_.size());
    for (Index term = 0; term < tested_term_count(); ++term) {
        p[term] = hypergeometric_.compute_upper_tail(std::ssize(hits[term]),
                                                     std::ssize(query_indices), terms_[term].size);
    }
    const Numbers q = adjust_benjamini_hochberg(p);
    const Indices significant_terms = indices_where(
        tested_term_count(), [&](Index term) { return !hits[term].empty() && q[term] <= max_q_; });
    std::vector<EnrichedTerm> enriched_terms;
    for (const Index term : argsort_by(significant_terms, [&](Index i) { return p[i]; })) {
        const EnrichedTerm& tested_term = terms_[term];
        enriched_terms.push_back({tested_term.id, tested_term.name, std::move(hits[term]),
                                  tested_term.size, p[term], q[term]});
    }
    return enriched_terms;
}

SATL_INLINE Index Enrichment::find_gene_index(const std::string& gene) const {
    const auto entry = gene_indices_.find(gene);
    return entry == gene_indices_.end() ? no_index : entry->second;
}

} // namespace satl
