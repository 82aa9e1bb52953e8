#pragma once

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/text.hpp>
#include <satl/orthologs/pairs.hpp>
#include <satl/preprocess/gene_index.hpp>

#include <algorithm>
#include <format>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace satl::detail {

/// With fewer pairs, any two profiles may correlate.
inline constexpr Index min_ortholog_pairs = 10;

/// Maps a name or an alias to indices into the data set's sorted, distinct gene names.
class GeneLookup {
public:
    GeneLookup(const GeneNames& genes, bool ignore_case)
        : ignore_case_(ignore_case), names_(genes.names) {
        if (!genes.aliases.empty() && genes.aliases.size() != genes.names.size()) {
            throw InputError("`aliases` must be empty or have one entry per gene ({}), got {}",
                             genes.names.size(), genes.aliases.size());
        }
        names_ = sort_and_deduplicate(std::move(names_));
        for (std::size_t i = 0; i < genes.names.size(); ++i) {
            const Index gene = std::ranges::lower_bound(names_, genes.names[i]) - names_.begin();
            genes_by_key_[make_key(genes.names[i])].push_back(gene);
            if (!genes.aliases.empty() && genes.aliases[i] != genes.names[i]) {
                genes_by_key_[make_key(genes.aliases[i])].push_back(gene);
            }
        }
        std::erase_if(genes_by_key_, [](const auto& entry) {
            return entry.first.empty() || entry.second.size() > max_genes_per_name;
        });
    }

    [[nodiscard]] const Names& names() const { return names_; }

    [[nodiscard]] std::span<const Index> find_genes(std::string_view name) const {
        const auto entry = genes_by_key_.find(make_key(name));
        return entry == genes_by_key_.end() ? std::span<const Index>{} : entry->second;
    }

    /// The genes of a table field, which is one name or a list of names.
    [[nodiscard]] Indices parse_field(std::string_view field) const {
        constexpr std::string_view list_separators = ",;|";
        Indices genes(std::from_range, find_genes(field));
        if (!genes.empty() || field.find_first_of(list_separators) == std::string_view::npos) {
            return genes;
        }
        for (std::size_t start = 0; start < field.size();) {
            const std::size_t end =
                std::min(field.find_first_of(list_separators, start), field.size());
            genes.append_range(find_genes(field.substr(start, end - start)));
            start = end + 1;
        }
        return genes;
    }

private:
    [[nodiscard]] std::string make_key(std::string_view name) const {
        std::string key = make_gene_key(trim_whitespace(name));
        return ignore_case_ ? to_lower_case(key) : key;
    }

    /// A name that more genes share, such as "NA", is a placeholder.
    static constexpr std::size_t max_genes_per_name = 10;

    bool ignore_case_;
    Names names_;
    std::unordered_map<std::string, Indices> genes_by_key_;
};

/// Up to three names from the middle, since headers and atypical names sort to the ends.
inline std::string format_sample_names(const Names& names) {
    const auto count = std::min<std::size_t>(3, names.size());
    return count == 0 ? "none"
                      : format_list(std::span(names).subspan((names.size() - count) / 2, count));
}

inline std::string format_sample_genes(const Names& source, const Names& target) {
    return std::format("The source has genes such as {}, and the target {}",
                       format_sample_names(source), format_sample_names(target));
}

} // namespace satl::detail
