#include <satl/explain/overlap.hpp>

#include <satl/core/indices.hpp>
#include <satl/core/text.hpp>

#include <algorithm>
#include <map>
#include <string_view>

namespace satl {

SATL_INLINE std::vector<Overlap> find_overlaps(const std::vector<Names>& lists) {
    std::map<std::string, Indices> lists_by_gene;
    for (Index list = 0; list < std::ssize(lists); ++list) {
        for (const std::string& gene : lists[list]) {
            if (Indices& list_indices = lists_by_gene[gene];
                list_indices.empty() || list_indices.back() != list) {
                list_indices.push_back(list);
            }
        }
    }
    std::map<Indices, Names> genes_by_region;
    for (const auto& [gene, list_indices] : lists_by_gene) {
        genes_by_region[list_indices].push_back(gene);
    }
    std::vector<Overlap> regions;
    regions.reserve(genes_by_region.size());
    for (const auto& [list_indices, genes] : genes_by_region) {
        regions.push_back({list_indices, genes});
    }
    std::ranges::stable_sort(regions, [](const Overlap& a, const Overlap& b) {
        return a.lists.size() > b.lists.size();
    });
    return regions;
}

SATL_INLINE Table overlap_table(const std::vector<NamedModel>& runs, Index top,
                                ImportanceMeasure measure) {
    struct Row {
        std::string_view species;
        Index axis;
        Overlap region;
    };
    Names names;
    std::map<std::string_view, std::vector<GeneImportance>> by_species;
    for (const NamedModel& run : runs) {
        names.push_back(run.name);
        for (const Side& side : get_sides(run.model)) {
            by_species[side.name].push_back(gene_importance(side, measure));
        }
    }
    std::vector<Row> rows;
    for (const auto& [species, importances] : by_species) {
        const auto all_have_axis = [&fitted = importances](Index axis) {
            return std::ranges::all_of(
                fitted, [&](const GeneImportance& run) { return axis < run.values.cols(); });
        };
        for (Index axis = 0; all_have_axis(axis); ++axis) {
            std::vector<Names> lists;
            for (const GeneImportance& importance : importances) {
                lists.push_back(importance.select_top_genes(axis, top));
            }
            for (const Overlap& region : find_overlaps(lists)) {
                rows.push_back({species, axis + 1, region});
            }
        }
    }
    Table table;
    table.add("species", rows, [](const Row& row) { return std::string(row.species); });
    table.add("axis", rows, [](const Row& row) { return row.axis; });
    table.add("runs", rows, [&](const Row& row) {
        return format_list(gather(names, row.region.lists), names.size());
    });
    table.add("run_count", rows, [](const Row& row) { return std::ssize(row.region.lists); });
    table.add("gene_count", rows, [](const Row& row) { return std::ssize(row.region.genes); });
    table.add("genes", rows, [](const Row& row) {
        return format_list(row.region.genes, row.region.genes.size());
    });
    return table;
}

} // namespace satl
