#pragma once

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/numeric/quantile.hpp>
#include <satl/orthologs/pairs.hpp>
#include <satl/preprocess/gene_index.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace satl::detail {

/// Pairs of gene indices, as parallel arrays.
struct WeightedPairs {
    Indices source_genes{};
    Indices target_genes{};
    RowVector weights{};

    [[nodiscard]] Index size() const { return weights.size(); }

    [[nodiscard]] WeightedPairs select_pairs(const Indices& indices) const {
        return {gather(source_genes, indices), gather(target_genes, indices), weights(indices)};
    }
};

/// Per pair, the reduction of `values` over all pairs with the same gene.
template <class Reduce>
RowVector reduce_by_gene(const Indices& genes, const RowVector& values, Reduce reduce) {
    std::vector<double> totals(genes.empty() ? 0 : std::ranges::max(genes) + 1);
    for (Index pair = 0; pair < values.size(); ++pair) {
        totals[genes[pair]] = reduce(totals[genes[pair]], values(pair));
    }
    RowVector result(values.size());
    for (Index pair = 0; pair < values.size(); ++pair) {
        result(pair) = totals[genes[pair]];
    }
    return result;
}

/// Per pair, the geometric mean of its two genes' summed `weights`.
inline RowVector compute_pair_degrees(const WeightedPairs& pairs, const RowVector& weights) {
    return reduce_by_gene(pairs.source_genes, weights, std::plus{})
        .cwiseProduct(reduce_by_gene(pairs.target_genes, weights, std::plus{}))
        .cwiseSqrt();
}

inline void validate_ortholog_weights(const Orthologs& orthologs) {
    if (!orthologs.weights.empty() && orthologs.weights.size() != orthologs.pairs.size()) {
        throw InputError("{}: `weights` must be empty or have one entry per pair ({}), got {}",
                         orthologs.origin, orthologs.pairs.size(), orthologs.weights.size());
    }
    for (std::size_t i = 0; i < orthologs.weights.size(); ++i) {
        if (!std::isfinite(orthologs.weights[i]) || orthologs.weights[i] < 0) {
            throw InputError("{}: `weights` must be in [0, inf), got {} for {} and {}",
                             orthologs.origin, orthologs.weights[i], orthologs.pairs[i].first,
                             orthologs.pairs[i].second);
        }
    }
}

/// The sorted, distinct pairs of known genes, each with its highest positive score.
inline WeightedPairs index_ortholog_pairs(const Orthologs& orthologs, const GeneIndex& source,
                                          const GeneIndex& target) {
    validate_ortholog_weights(orthologs);
    const auto index_names = [](const Names& names) {
        std::unordered_map<std::string_view, Index> indices;
        for (const std::string& name : names) {
            indices.emplace(name, std::ssize(indices));
        }
        return indices;
    };
    const auto source_indices = index_names(source.names);
    const auto target_indices = index_names(target.names);
    std::vector<std::tuple<Index, Index, double>> entries;
    for (std::size_t i = 0; i < orthologs.pairs.size(); ++i) {
        const auto source_gene = source_indices.find(orthologs.pairs[i].first);
        const auto target_gene = target_indices.find(orthologs.pairs[i].second);
        const double score = orthologs.weights.empty() ? 1 : orthologs.weights[i];
        if (source_gene != source_indices.end() && target_gene != target_indices.end() &&
            score > 0) {
            entries.emplace_back(source_gene->second, target_gene->second, score);
        }
    }
    std::ranges::sort(entries);
    WeightedPairs pairs{.weights = RowVector(std::ssize(entries))};
    for (const auto& [source_gene, target_gene, score] : entries) {
        if (pairs.source_genes.empty() || pairs.source_genes.back() != source_gene ||
            pairs.target_genes.back() != target_gene) {
            pairs.source_genes.push_back(source_gene);
            pairs.target_genes.push_back(target_gene);
        }
        pairs.weights(std::ssize(pairs.source_genes) - 1) = score;
    }
    pairs.weights.conservativeResize(std::ssize(pairs.source_genes));
    return pairs;
}

/// Replaces each entry by its rank among the distinct entries, and returns those, ascending.
inline Indices compact_gene_indices(Indices& genes) {
    Indices distinct = sort_and_deduplicate(genes);
    for (Index& gene : genes) {
        gene = std::ranges::lower_bound(distinct, gene) - distinct.begin();
    }
    return distinct;
}

/// Turns scores into weights in (0, 1]. A gene's pairs share its weight, mostly to its reciprocal
/// best hit, and a score below the median best hit reduces the weight in proportion.
inline RowVector convert_scores_to_weights(const WeightedPairs& pairs) {
    const auto maximum = [](double a, double b) { return std::max(a, b); };
    const auto scores = pairs.weights.array();
    const RowVector source_best = reduce_by_gene(pairs.source_genes, pairs.weights, maximum);
    const RowVector target_best = reduce_by_gene(pairs.target_genes, pairs.weights, maximum);
    std::vector<double> best_per_gene;
    for (Index pair = 0; pair < pairs.size(); ++pair) {
        if (pair == 0 || pairs.source_genes[pair] != pairs.source_genes[pair - 1]) {
            best_per_gene.push_back(source_best(pair));
        }
    }
    const double median_best = compute_quantile(std::move(best_per_gene), 0.5);
    constexpr double min_weight = 1e-30; // Keeps the degrees positive.
    const RowVector reciprocity =
        (scores / source_best.array() * (scores / target_best.array())).square().max(min_weight);
    return reciprocity.array() / compute_pair_degrees(pairs, reciprocity).array() *
           (scores / median_best).min(1).max(min_weight);
}

/// The weighted covariance of the paired genes' values, in standard deviations of its distribution
/// under random permutations of the target's genes.
inline double compute_pair_covariance_z_score(const WeightedPairs& pairs,
                                              const RowVector& source_values,
                                              const RowVector& target_values) {
    const RowVector shares = pairs.weights / pairs.weights.sum();
    const auto centre_values = [&](const RowVector& values) -> RowVector {
        return values.array() - shares.dot(values);
    };
    const RowVector terms = centre_values(source_values(pairs.source_genes)).cwiseProduct(shares);
    const RowVector target = centre_values(target_values(pairs.target_genes));
    const double variance = reduce_by_gene(pairs.target_genes, terms, std::plus{}).dot(terms) *
                            shares.dot(target.cwiseAbs2());
    return variance > 1e-24 ? terms.dot(target) / std::sqrt(variance) : 0;
}

} // namespace satl::detail
