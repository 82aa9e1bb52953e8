#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/text.hpp>
#include <satl/orthologs/detail/pair_collector.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace satl::detail {

/// Trimmed; empty beyond the row's last field.
inline std::string_view get_table_field(const Names& row, Index column) {
    return column < std::ssize(row) ? trim_whitespace(row[column]) : std::string_view{};
}

inline Index count_table_columns(const OrthologTable& table) {
    Index column_count = 0;
    for (const Names& row : table.rows) {
        column_count = std::max(column_count, std::ssize(row));
    }
    return column_count;
}

/// A column's distinct non-empty fields, and how many of them name genes of each data set.
struct TableColumn {
    std::vector<std::string_view> values{}; ///< In order of appearance.
    Index source_matches = 0;
    Index target_matches = 0;
};

/// 0 below 1% of both the values and the genes, since unrelated species share a few symbols (C3).
inline Index count_gene_matches(std::span<const std::string_view> values, const GeneLookup& genes) {
    const Index count = std::ranges::count_if(
        values, [&](std::string_view value) { return !genes.parse_field(value).empty(); });
    return 100 * count >= std::min(std::ssize(values), std::ssize(genes.names())) ? count : 0;
}

inline std::vector<TableColumn> index_table_columns(const OrthologTable& table, Index column_count,
                                                    const GeneLookups& lookups) {
    std::vector<TableColumn> columns(column_count);
    for (Index index = 0; index < column_count; ++index) {
        TableColumn& column = columns[index];
        std::unordered_set<std::string_view> seen{""};
        for (const Names& row : table.rows) {
            if (const std::string_view field = get_table_field(row, index);
                seen.insert(field).second) {
                column.values.push_back(field);
            }
        }
        column.source_matches = count_gene_matches(column.values, lookups.source);
        column.target_matches = count_gene_matches(column.values, lookups.target);
    }
    return columns;
}

/// The two different indices, for the source and the target, with the largest positive product of
/// matches.
inline std::optional<std::array<Index, 2>>
select_species_indices(std::span<const TableColumn> candidates) {
    std::optional<std::array<Index, 2>> best;
    Index max_product = 0;
    const Indices matching = indices_where(std::ssize(candidates), [&](Index i) {
        return candidates[i].source_matches + candidates[i].target_matches > 0;
    });
    for (const Index source : matching) {
        for (const Index target : matching) {
            const Index product =
                candidates[source].source_matches * candidates[target].target_matches;
            if (source != target && product > max_product) {
                max_product = product;
                best = {source, target};
            }
        }
    }
    return best;
}

/// "transcript", "protein" or "isoform" if `id` is such an id; otherwise empty.
inline std::string_view classify_sequence_id(std::string_view id, const GeneLookups& lookups) {
    const std::size_t first_digit = id.find_first_of("0123456789");
    const char ensembl_type =
        id.starts_with("ENS") && first_digit != std::string_view::npos ? id[first_digit - 1] : ' ';
    const auto has_prefix = [&](std::string_view prefix) { return id.starts_with(prefix); };
    if (ensembl_type == 'T' || std::ranges::any_of(std::array{"NM_", "XM_", "FBtr"}, has_prefix)) {
        return "transcript";
    }
    if (ensembl_type == 'P' ||
        std::ranges::any_of(std::array{"NP_", "XP_", "FBpp", "sp|", "tr|", "AF-"}, has_prefix)) {
        return "protein";
    }
    const std::string_view stem = id.substr(0, id.find_last_of(".-_"));
    const bool has_gene_stem =
        !lookups.source.find_genes(stem).empty() || !lookups.target.find_genes(stem).empty();
    return has_gene_stem ? "isoform" : "";
}

/// Sample values of each column, and the remedy, for a table that gives too few pairs.
inline std::string describe_column_mismatch(std::span<const TableColumn> columns,
                                            const GeneLookups& lookups) {
    Names samples;
    std::string_view id_kind;
    for (const TableColumn& column : columns) {
        if (column.values.empty()) {
            continue;
        }
        Names values(column.values.begin(), column.values.end());
        std::ranges::sort(values);
        samples.push_back(std::format("({})", format_sample_names(values)));
        if (id_kind.empty() && column.source_matches + column.target_matches == 0) {
            id_kind = classify_sequence_id(values[values.size() / 2], lookups);
        }
    }
    const std::string remedy =
        id_kind.empty()
            ? "Give `orthologs` a table for these two species, with the gene names of the data sets"
            : std::format("It has {} ids; replace them with the gene names of the data sets, in "
                          "the table or in the FASTA headers that it was made from",
                          id_kind);
    return std::format("the table's columns hold {}. {}", format_list(samples, 6), remedy);
}

} // namespace satl::detail
