#pragma once

#include <satl/core/table.hpp>
#include <satl/explain/enrichment.hpp>

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace satl::detail {

/// The top genes of an axis, or else of a group of cells.
struct GeneList {
    std::string axis{};
    std::string population{};
    std::string label{};
    Names genes{};
};

struct TermRow {
    std::string species{};
    const GeneList* list = nullptr;
    Index background = 0;
    EnrichedTerm term{};
};

inline std::string format_full_list(const Names& names) { return format_list(names, names.size()); }

inline Table make_enrichment_table(const std::vector<TermRow>& rows) {
    Table table;
    table.add("species", rows, [](const TermRow& row) { return row.species; });
    table.add("axis", rows, [](const TermRow& row) { return row.list->axis; });
    table.add("population", rows, [](const TermRow& row) { return row.list->population; });
    table.add("label", rows, [](const TermRow& row) { return row.list->label; });
    table.add("term", rows, [](const TermRow& row) { return row.term.id; });
    table.add("name", rows, [](const TermRow& row) { return row.term.name; });
    table.add("p", rows, [](const TermRow& row) { return row.term.p; });
    table.add("q", rows, [](const TermRow& row) { return row.term.q; });
    table.add("hits", rows, [](const TermRow& row) { return std::ssize(row.term.genes); });
    table.add("list_size", rows, [](const TermRow& row) { return std::ssize(row.list->genes); });
    table.add("term_size", rows, [](const TermRow& row) { return row.term.size; });
    table.add("background", rows, [](const TermRow& row) { return row.background; });
    table.add("genes", rows, [](const TermRow& row) { return format_full_list(row.term.genes); });
    return table;
}

/// The terms that both species have on one axis, or under one label. The source's rows come first.
inline Table make_shared_term_table(const std::vector<TermRow>& rows) {
    struct Pair {
        const TermRow* source;
        const TermRow* target;
    };
    std::map<std::tuple<std::string_view, std::string_view, std::string_view>, const TermRow*>
        source_rows;
    std::vector<Pair> pairs;
    for (const TermRow& row : rows) {
        const decltype(source_rows)::key_type key{row.list->axis, row.list->label, row.term.id};
        if (row.species == "source") {
            source_rows.try_emplace(key, &row);
        } else if (const auto match = source_rows.find(key); match != source_rows.end()) {
            pairs.push_back({match->second, &row});
        }
    }
    Table table;
    table.add("axis", pairs, [](Pair pair) { return pair.target->list->axis; });
    table.add("population", pairs, [](Pair pair) { return pair.target->list->population; });
    table.add("label", pairs, [](Pair pair) { return pair.target->list->label; });
    table.add("term", pairs, [](Pair pair) { return pair.target->term.id; });
    table.add("name", pairs, [](Pair pair) { return pair.target->term.name; });
    table.add("source_q", pairs, [](Pair pair) { return pair.source->term.q; });
    table.add("target_q", pairs, [](Pair pair) { return pair.target->term.q; });
    table.add("source_genes", pairs,
              [](Pair pair) { return format_full_list(pair.source->term.genes); });
    table.add("target_genes", pairs,
              [](Pair pair) { return format_full_list(pair.target->term.genes); });
    return table;
}

} // namespace satl::detail
