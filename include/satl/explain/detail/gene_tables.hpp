#pragma once

#include <satl/core/table.hpp>
#include <satl/diagnostics/markers.hpp>
#include <satl/explain/analogues.hpp>
#include <satl/explain/importance.hpp>
#include <satl/pipeline/tables.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace satl::detail {

/// Appends `rows` to `table`, which is empty or has the same columns. None holds Categories.
inline void append_rows(Table& table, const Table& rows) {
    if (table.columns.empty()) {
        table = rows;
        return;
    }
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        std::visit(
            [&]<class Values>(Values& values) {
                if constexpr (std::same_as<Values, Categories>) {
                    throw std::logic_error("append_rows does not support a categorical column");
                } else {
                    values.append_range(std::get<Values>(rows.columns[i].values));
                }
            },
            table.columns[i].values);
    }
}

inline Integers make_ranks(std::size_t count) {
    Integers values(count);
    std::ranges::iota(values, 1);
    return values;
}

inline Table make_importance_table(const Side& side, const GeneImportance& importance, Index axis) {
    const Indices genes = importance.rank_genes(axis);
    const auto measure = importance_names.at(static_cast<std::size_t>(importance.measure));
    Table table;
    table.add("species", Names(genes.size(), std::string(side.name)));
    table.add("axis", Integers(genes.size(), axis + 1));
    table.add("rank", make_ranks(genes.size()));
    table.add("gene", gather(importance.genes, genes));
    table.add("importance", genes, [&](Index gene) { return importance.values(gene, axis); });
    table.add("measure", Names(genes.size(), std::string(measure)));
    return table;
}

inline Table make_marker_table(const Model& model, const Side& side, Code group,
                               const std::vector<Marker>& markers) {
    const GeneProfile& profile = side.profile();
    Table table;
    table.add("species", Names(markers.size(), std::string(side.name)));
    table.add("population",
              Names(markers.size(), format_population_id(side.is_target ? group : no_code)));
    table.add("label", Names(markers.size(), model.type_name(side.types[group])));
    table.add("rank", make_ranks(markers.size()));
    table.add("gene", markers, [&](const Marker& row) { return profile.genes[row.gene]; });
    table.add("score", markers, [](const Marker& row) { return row.score; });
    table.add("mean", markers, [&](const Marker& row) { return profile.means(group, row.gene); });
    table.add("other_mean", markers, [](const Marker& row) { return row.other_mean; });
    table.add("detection", markers,
              [&](const Marker& row) { return profile.detection(group, row.gene); });
    table.add("other_detection", markers, [](const Marker& row) { return row.other_detection; });
    return table;
}

inline Table make_analogue_table(const Side& side, const TypeProfiles& queries,
                                 const TypeProfiles& candidates, const Names& types,
                                 const std::vector<Analogue>& analogues) {
    Table table;
    table.add("species", Names(analogues.size(), std::string(side.name)));
    table.add("gene", analogues, [&](const Analogue& row) { return queries.genes[row.gene]; });
    table.add("highest_in", analogues, [&](const Analogue& row) {
        Index type = 0;
        queries.centred.row(row.gene).maxCoeff(&type);
        return types[type];
    });
    table.add("spread", analogues, [&](const Analogue& row) {
        return queries.centred.row(row.gene).norm() / std::sqrt(queries.centred.cols());
    });
    table.add("rank", analogues, [](const Analogue& row) { return row.rank; });
    table.add("analogue", analogues,
              [&](const Analogue& row) { return candidates.genes[row.other]; });
    table.add("score", analogues, [](const Analogue& row) { return row.score; });
    return table;
}

/// The index of each of `genes` in `paired_genes`, or `no_code`.
inline Codes find_paired_genes(const Names& genes, const Names& paired_genes) {
    std::unordered_map<std::string_view, Code> indices;
    for (Code index = 0; index < std::ssize(paired_genes); ++index) {
        indices.emplace(paired_genes[index], index);
    }
    Codes codes;
    codes.reserve(genes.size());
    for (const std::string& gene : genes) {
        const auto entry = indices.find(gene);
        codes.push_back(entry == indices.end() ? no_code : entry->second);
    }
    return codes;
}

/// Adds the column `homolog`: whether the homology table pairs a gene of `side` with its analogue.
inline void add_homolog_column(Table& table, const HomologyRecord& record, const Side& side,
                               const TypeProfiles& queries, const TypeProfiles& candidates,
                               const std::vector<Analogue>& analogues) {
    const Codes source_genes =
        find_paired_genes((side.is_target ? candidates : queries).genes, record.source_genes);
    const Codes target_genes =
        find_paired_genes((side.is_target ? queries : candidates).genes, record.target_genes);
    table.add("homolog", analogues, [&](const Analogue& row) {
        const std::pair pair{source_genes[side.is_target ? row.other : row.gene],
                             target_genes[side.is_target ? row.gene : row.other]};
        return format_boolean(std::ranges::binary_search(record.pairs, pair));
    });
}

/// The first `top` supporting pairs of one population.
inline Table make_supporting_pair_table(const Model& model, Code population, Index top) {
    std::vector<SupportingPair> pairs = model.homology.supporting_pairs[population];
    pairs.resize(std::min<Index>(top, std::ssize(pairs)));
    Table table;
    table.add("population", Names(pairs.size(), format_population_id(population)));
    table.add("label", Names(pairs.size(), model.type_name(model.populations[population].type)));
    table.add("rank", make_ranks(pairs.size()));
    table.add("source_gene", pairs, [](const SupportingPair& row) { return row.source_gene; });
    table.add("target_gene", pairs, [](const SupportingPair& row) { return row.target_gene; });
    table.add("contribution", pairs, [](const SupportingPair& row) { return row.contribution; });
    return table;
}

} // namespace satl::detail
