#include <satl/core/error.hpp>
#include <satl/core/text.hpp>
#include <satl/orthologs/detail/table_formats.hpp>
#include <satl/orthologs/pairs.hpp>

#include <array>
#include <format>
#include <string_view>

namespace satl {

SATL_INLINE Orthologs pair_genes(const OrthologTable& table, const GeneNames& source,
                                 const GeneNames& target) {
    const bool is_alignment = detail::is_alignment_table(table);
    const Index column_count = is_alignment ? 2 : detail::count_table_columns(table);
    if (column_count < 2) {
        throw InputError("{} has {}; a homology table needs at least 2", table.origin,
                         format_count(column_count, "column"));
    }
    const detail::GeneLookups lookups{{source, false}, {target, false}};
    const auto columns = detail::index_table_columns(table, column_count, lookups);
    detail::PairCollector collector;
    if (!is_alignment) {
        collector = detail::collect_annotation_pairs(table, columns, lookups);
    } else if (const auto species = detail::select_species_indices(columns)) {
        collector =
            detail::collect_row_pairs(table, OrthologFormat::alignment_hits, *species, lookups);
    }
    if (std::ssize(collector.scores) < detail::min_ortholog_pairs) {
        if (collector.summary.invalid_score_rows > 0) {
            throw InputError(
                "{} has {} whose score is not a positive number, which leaves {}; at "
                "least {} are needed",
                table.origin, format_count(collector.summary.invalid_score_rows, "row"),
                format_count(collector.scores.size(), "pair"), detail::min_ortholog_pairs);
        }
        throw InputError("{} pairs too few genes of these two data sets: {}, and at least {} are "
                         "needed. {}; {}",
                         table.origin, collector.scores.size(), detail::min_ortholog_pairs,
                         detail::format_sample_genes(source.names, target.names),
                         detail::describe_column_mismatch(columns, lookups));
    }
    Orthologs orthologs = collector.to_orthologs(lookups, table.origin);
    orthologs.table_summary = collector.summary;
    return orthologs;
}

SATL_INLINE Orthologs pair_names(const GeneNames& source, const GeneNames& target) {
    const detail::GeneLookups lookups{{source, true}, {target, true}};
    detail::PairCollector collector;
    for (const Names* names : {&source.names, &source.aliases}) {
        for (const std::string& name : *names) {
            collector.add_group(lookups.source.find_genes(name), lookups.target.find_genes(name));
        }
    }
    if (std::ssize(collector.scores) < detail::min_ortholog_pairs) {
        throw InputError("the two data sets share {}, and at least {} are needed. {}. Give "
                         "`orthologs` a table",
                         format_count(collector.scores.size(), "gene name"),
                         detail::min_ortholog_pairs,
                         detail::format_sample_genes(source.names, target.names));
    }
    return collector.to_orthologs(lookups, "pairing by name");
}

SATL_INLINE std::string format_ortholog_summary(const Orthologs& orthologs) {
    const std::string pairs =
        format_count(orthologs.pairs.size(), orthologs.weights.empty() ? "pair" : "weighted pair");
    if (!orthologs.table_summary) {
        return std::format("Homologs: {}.", pairs);
    }
    const OrthologTableSummary& summary = *orthologs.table_summary;
    const std::array<std::pair<Index, std::string_view>, 5> dropped_rows{{
        {summary.incomplete_rows, "with an empty gene field"},
        {summary.unmatched_rows, "without a gene of each data set"},
        {summary.duplicate_rows, "repeating a pair"},
        {summary.invalid_score_rows, "without a positive score"},
        {summary.oversized_rows, "in an oversized group"},
    }};
    Index row_count = summary.used_rows;
    std::string causes;
    for (const auto& [count, cause] : dropped_rows) {
        row_count += count;
        if (count > 0) {
            causes += std::format("{} {} {}", causes.empty() ? "; dropped" : ",", count, cause);
        }
    }
    constexpr std::array formats{"gene columns", "alignment hits", "gene groups"};
    return std::format("Homologs: {} from {} of {} of {}{}.", pairs, summary.used_rows,
                       format_count(row_count, "row"),
                       formats.at(std::to_underlying(summary.format)), causes);
}

} // namespace satl
