#include <satl/explain/gene_sets.hpp>

#include <satl/core/error.hpp>
#include <satl/preprocess/gene_index.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace satl {

namespace detail {

/// Evenly spaced, since sorted gene lists start with atypical names.
inline std::string format_example_genes(const Names& genes) {
    const std::size_t count = std::min<std::size_t>(4, genes.size());
    Names examples;
    for (std::size_t i = 0; i < count; ++i) {
        examples.push_back(genes[(2 * i + 1) * genes.size() / (2 * count)]);
    }
    return examples.empty() ? "none" : format_list(examples);
}

} // namespace detail

SATL_INLINE GeneSets match_gene_names(GeneSets sets, const Names& measured_genes) {
    std::unordered_map<std::string, const std::string*> measured_by_key;
    for (const std::string& gene : measured_genes) {
        measured_by_key.try_emplace(make_gene_key(gene), &gene);
    }
    const auto count_measured = [&](const Names& names) {
        return std::ranges::count_if(names, [&](const std::string& name) {
            return measured_by_key.contains(make_gene_key(name));
        });
    };
    if (sets.gene_ids.size() == sets.genes.size() &&
        count_measured(sets.gene_ids) > count_measured(sets.genes)) {
        std::swap(sets.genes, sets.gene_ids);
    }
    // A few symbols, such as C3, are identical in every species.
    if (const Index shared_count = count_measured(sets.genes);
        10 * shared_count <= std::min(std::ssize(sets.genes), std::ssize(measured_genes))) {
        throw InputError("{} shares {} with the data, so it is for another species or uses other "
                         "ids. It has {}; the data have {}",
                         sets.origin, format_count(shared_count, "gene"),
                         detail::format_example_genes(sets.genes),
                         detail::format_example_genes(measured_genes));
    }
    for (std::string& gene : sets.genes) {
        if (const auto entry = measured_by_key.find(make_gene_key(gene));
            entry != measured_by_key.end()) {
            gene = *entry->second;
        }
    }
    return sets;
}

} // namespace satl
