#pragma once

#include <satl/orthologs/detail/gene_lookup.hpp>
#include <satl/orthologs/pairs.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>

namespace satl::detail {

struct GeneLookups {
    GeneLookup source;
    GeneLookup target;
};

/// The distinct pairs of one reading of a table, and the count of its rows by outcome.
struct PairCollector {
    OrthologTableSummary summary{};
    bool has_scores = false;
    std::map<std::pair<Index, Index>, double> scores{}; ///< By source and target gene index.

    /// Adds every combination of the genes, which come from `row_count` rows.
    void add_group(std::span<const Index> source_genes, std::span<const Index> target_genes,
                   double score = 1, Index row_count = 1) {
        const Index pair_count = std::ssize(source_genes) * std::ssize(target_genes);
        if (pair_count == 0) {
            summary.unmatched_rows += row_count;
        } else if (score <= 0) {
            summary.invalid_score_rows += row_count;
        } else if (pair_count > OrthologTableSummary::max_group_pairs) {
            summary.oversized_rows += row_count;
        } else {
            const std::size_t previous_size = scores.size();
            for (const Index source_gene : source_genes) {
                for (const Index target_gene : target_genes) {
                    double& max_score = scores[{source_gene, target_gene}];
                    max_score = std::max(max_score, score);
                }
            }
            (scores.size() > previous_size ? summary.used_rows : summary.duplicate_rows) +=
                row_count;
        }
    }

    [[nodiscard]] Orthologs to_orthologs(const GeneLookups& lookups, std::string origin) const {
        Orthologs orthologs{.origin = std::move(origin)};
        orthologs.pairs.reserve(scores.size());
        for (const auto& [genes, score] : scores) {
            orthologs.pairs.emplace_back(lookups.source.names()[genes.first],
                                         lookups.target.names()[genes.second]);
            if (has_scores) {
                orthologs.weights.push_back(score);
            }
        }
        return orthologs;
    }
};

} // namespace satl::detail
