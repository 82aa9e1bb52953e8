#pragma once

#include <satl/core/context.hpp>
#include <satl/core/indices.hpp>
#include <satl/explain/gene_sets.hpp>
#include <satl/io/detail/gene_sets/fields.hpp>
#include <satl/io/detail/gene_sets/obo.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace satl::detail {

/// GAF's zero-based field indices; those from `taxon` on are not read.
namespace gaf {
inline constexpr std::size_t object = 1;
inline constexpr std::size_t symbol = 2;
inline constexpr std::size_t qualifier = 3;
inline constexpr std::size_t term = 4;
inline constexpr std::size_t aspect = 8;
inline constexpr std::size_t taxon = 12;
} // namespace gaf

inline bool is_gaf_row(const Names& fields) {
    return fields.size() > gaf::taxon && fields[gaf::term].contains(':') &&
           fields[gaf::aspect].size() == 1;
}

/// One set per term of the aspect, with the genes of all its descendants.
inline std::vector<GeneSet> propagate_annotations(const std::vector<Indices>& direct_annotations,
                                                  const Ontology& ontology,
                                                  std::string_view aspect) {
    std::vector<Indices> members(direct_annotations.size());
    for (Index term = 0; term < std::ssize(direct_annotations); ++term) {
        const Indices genes = sort_and_deduplicate(direct_annotations[term]);
        for (const Index ancestor : genes.empty() ? Indices{} : get_ancestors(ontology, term)) {
            members[ancestor].append_range(genes);
        }
    }
    std::vector<GeneSet> sets;
    for (std::size_t i = 0; i < members.size(); ++i) {
        const Ontology::Term& term = ontology.terms[i];
        if (!members[i].empty() && (term.aspect.empty() || term.aspect == aspect)) {
            sets.push_back({term.id, term.name.empty() ? term.id : term.name,
                            sort_and_deduplicate(std::move(members[i]))});
        }
    }
    return sets;
}

/// Reads a GAF 2 file, gzipped or not. A gene belongs to its terms and their ancestors; rows
/// with the qualifier NOT are left out.
[[nodiscard]] inline GeneSets read_gaf(const std::filesystem::path& path, const Ontology& ontology,
                                       std::string_view aspect, const Context& context) {

    GeneSets result{.origin = path.string()};
    std::unordered_map<std::string, Index> gene_indices;
    std::vector<Indices> direct_annotations(ontology.terms.size());
    Index unknown_term_count = 0;
    for_each_line(path, [&](std::string_view line, Index number) {
        const Names fields =
            line.starts_with('!') ? Names{} : split_tab_fields(line, result.origin, number);
        if (fields.empty() || fields[0].starts_with('!')) {
            return;
        }
        if (!is_gaf_row(fields)) {
            throw InputError(
                "{}, line {} is not a GAF 2 row, which has 17 fields between tabs and a "
                "term's id in the fifth; the file is damaged or truncated",
                result.origin, number);
        }
        if (("|" + fields[gaf::qualifier] + "|").contains("|NOT|")) {
            return;
        }
        const auto term = ontology.index_by_id.find(fields[gaf::term]);
        if (term == ontology.index_by_id.end()) {
            ++unknown_term_count;
            return;
        }
        const std::string& symbol = fields[fields[gaf::symbol].empty() ? gaf::object : gaf::symbol];
        const auto insertion = gene_indices.try_emplace(symbol, std::ssize(result.genes));
        if (insertion.second) {
            result.genes.push_back(symbol);
            result.gene_ids.push_back(fields[gaf::object]);
        }
        direct_annotations[term->second].push_back(insertion.first->second);
    });
    result.sets = propagate_annotations(direct_annotations, ontology, aspect);
    if (result.sets.empty()) {
        throw InputError("{} has no annotation to a {} term of {}", result.origin, aspect,
                         ontology.origin);
    }
    if (unknown_term_count > 0) {
        context.note("{} lacks the term of {} of {}. They are left out; use the full ontology of "
                     "the same release to keep them.",
                     ontology.origin, format_count(unknown_term_count, "row"), result.origin);
    }
    return result;
}

} // namespace satl::detail
