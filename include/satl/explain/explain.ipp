#include <satl/explain/explain.hpp>

#include <satl/core/parallel.hpp>
#include <satl/explain/detail/gene_tables.hpp>
#include <satl/explain/detail/term_tables.hpp>
#include <satl/project/detail/option_checks.hpp>

#include <array>
#include <format>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// Gene lists and the background that they were selected from.
struct GeneLists {
    std::vector<GeneList> lists{};
    Names background{};
};

inline GeneLists explain_axes(const Side& side, const ExplainOptions& options,
                              Explanation& tables) {
    const GeneImportance importance = gene_importance(side, options.importance);
    GeneLists gene_lists;
    for (Index axis = 0; axis < importance.values.cols(); ++axis) {
        append_rows(tables["importance"], make_importance_table(side, importance, axis));
        gene_lists.lists.push_back({.axis = std::format("{}", axis + 1),
                                    .genes = importance.select_top_genes(axis, options.top)});
    }
    // Against all expressed genes, any subset of the variable genes would test as enriched.
    gene_lists.background =
        gather(importance.genes, indices_where(importance.values.rows(), [&](Index gene) {
                   return !importance.values.row(gene).isZero(0);
               }));
    return gene_lists;
}

inline GeneLists explain_groups(const Model& model, const Side& side, Index top,
                                Explanation& tables, const Context& context) {
    const GeneProfile& profile = side.profile();
    std::vector<std::vector<Marker>> markers(profile.cells.size());
    parallel_for(context, "finding markers", std::ssize(markers), [&](Index group) {
        markers[group] = find_markers(profile, side.types, static_cast<Code>(group), top);
    });
    GeneLists gene_lists{.background = gather(profile.genes, find_expressed_genes(profile))};
    for (Code group = 0; group < std::ssize(markers); ++group) {
        append_rows(tables["markers"], make_marker_table(model, side, group, markers[group]));
        GeneList list{.population = format_population_id(side.is_target ? group : no_code),
                      .label = model.type_name(side.types[group])};
        for (const Marker& marker : markers[group]) {
            list.genes.push_back(profile.genes[marker.gene]);
        }
        gene_lists.lists.push_back(std::move(list));
    }
    return gene_lists;
}

inline void test_gene_lists(const Side& side, const GeneLists& gene_lists, const GeneSets& sets,
                            const EnrichmentOptions& options, std::vector<TermRow>& rows,
                            const Context& context) {
    const Enrichment enrichment(sets, gene_lists.background, options);
    if (enrichment.tested_term_count() == 0) {
        context.note("No term of {} has from {} to {} of the {} in the background.", sets.origin,
                     options.min_size, options.max_size,
                     format_count(enrichment.background_size(), "gene"));
    }
    for (const GeneList& list : gene_lists.lists) {
        for (EnrichedTerm& term : enrichment(list.genes)) {
            rows.push_back(
                {std::string(side.name), &list, enrichment.background_size(), std::move(term)});
        }
    }
}

inline void explain_analogues(const Model& model, Index count, Explanation& tables,
                              const Context& context) {
    const Codes types = find_matched_types(model);
    if (types.size() < 3) {
        context.note("Analogues need genes, and three types that are found in both species.");
        return;
    }
    const auto sides = get_sides(model);
    const std::array profiles{compute_type_profiles(sides[0], types),
                              compute_type_profiles(sides[1], types)};
    const Names names = gather(model.types, Indices(types.begin(), types.end()));
    for (const std::size_t i : {1U, 0U}) {
        const TypeProfiles& queries = profiles.at(i);
        const TypeProfiles& candidates = profiles.at(1 - i);
        const std::vector<Analogue> analogues = find_analogues(queries, candidates, count, context);
        Table table = make_analogue_table(sides.at(i), queries, candidates, names, analogues);
        if (!model.homology.empty()) {
            add_homolog_column(table, model.homology, sides.at(i), queries, candidates, analogues);
        }
        append_rows(tables["analogues"], table);
    }
}

} // namespace detail

SATL_INLINE Explanation explain(const Model& model, const ExplainOptions& options,
                                const Context& context) {
    detail::require_at_least("top", options.top, 1);
    detail::require_at_least("analogues", options.analogues, 0);
    options.enrichment.validate();
    if (model.source.profile.empty() && model.target.profile.empty()) {
        throw InputError(
            "the model was fitted on features alone, so it has no genes to explain; fit "
            "it on counts, or on features of a file that holds counts too");
    }
    Explanation tables;
    std::array<std::array<detail::GeneLists, 2>, 2> lists;
    std::vector<detail::TermRow> terms;
    for (const Side& side : get_sides(model)) {
        if (side.profile().empty()) {
            context.note("The {} was fitted on features alone, so it has no genes to explain.",
                         side.name);
            continue;
        }
        auto& side_lists = lists.at(side.is_target ? 1 : 0);
        side_lists = {detail::explain_axes(side, options, tables),
                      detail::explain_groups(model, side, options.top, tables, context)};
        if (const auto& given_sets = side.is_target ? options.target_sets : options.source_sets) {
            const GeneSets sets = match_gene_names(*given_sets, side.profile().genes);
            for (const detail::GeneLists& gene_lists : side_lists) {
                detail::test_gene_lists(side, gene_lists, sets, options.enrichment, terms, context);
            }
        }
    }
    if (options.source_sets || options.target_sets) {
        tables["enrichment"] = detail::make_enrichment_table(terms);
    }
    if (options.source_sets && options.target_sets) {
        tables["shared_terms"] = detail::make_shared_term_table(terms);
    }
    for (Code population = 0; population < std::ssize(model.homology.supporting_pairs);
         ++population) {
        detail::append_rows(tables["gene_pairs"],
                            detail::make_supporting_pair_table(model, population, options.top));
    }
    if (options.analogues > 0) {
        detail::explain_analogues(model, options.analogues, tables, context);
    }
    return tables;
}

} // namespace satl
