#pragma once

#include <satl/core/config.hpp>
#include <satl/core/types.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace satl {

enum class OrthologFormat : std::uint8_t {
    gene_columns,   ///< A column per species, as from BioMart and OrthoFinder.
    alignment_hits, ///< The 12 columns of BLAST, DIAMOND, MMseqs2 and Foldseek.
    gene_groups,    ///< A row per gene, with its group and its species, as from MGI.
};

/// How `pair_genes` read a table. Each row is in exactly one count.
struct OrthologTableSummary {
    OrthologFormat format = OrthologFormat::gene_columns;
    Index used_rows = 0;
    Index duplicate_rows = 0;     ///< Only pairs of earlier rows; a pair keeps its highest score.
    Index incomplete_rows = 0;    ///< A gene field is empty.
    Index unmatched_rows = 0;     ///< The data sets lack the genes of one side. Includes a header.
    Index invalid_score_rows = 0; ///< The score is not a positive number.
    Index oversized_rows = 0;     ///< In a group of more than `max_group_pairs` pairs.

    static constexpr Index max_group_pairs = 10'000;

    bool operator==(const OrthologTableSummary&) const = default;
};

/// Corresponding genes, named as in the two data sets. A gene may be in several pairs.
struct Orthologs {
    std::vector<std::pair<std::string, std::string>> pairs{}; ///< Source gene, target gene.
    std::string origin = "the ortholog table";                ///< The name in messages.
    /// Empty, or a similarity in [0, inf) per pair, such as a bit score. Only ratios matter.
    std::vector<double> weights{};
    std::optional<OrthologTableSummary> table_summary{}; ///< Set by `pair_genes`.
};

/// The text fields of a homology table in any `OrthologFormat`.
struct OrthologTable {
    std::vector<Names> rows{};
    std::string origin = Orthologs{}.origin;
};

/// A data set's genes.
struct GeneNames {
    Names names{};
    Names aliases{}; ///< Empty, or a second name per gene, such as its Ensembl id.
};

/// The table's distinct pairs of genes that both data sets have, sorted by name. The format and the
/// columns are detected from the content. Throws InputError for fewer than 10 pairs.
[[nodiscard]] Orthologs pair_genes(const OrthologTable& table, const GeneNames& source,
                                   const GeneNames& target);

/// Pairs the genes whose names differ only in case. Throws InputError for fewer than 10 pairs.
[[nodiscard]] Orthologs pair_names(const GeneNames& source, const GeneNames& target);

/// The number of pairs and, for a table, its format and the number of dropped rows by cause.
[[nodiscard]] std::string format_ortholog_summary(const Orthologs& orthologs);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/orthologs/pairs.ipp>
#endif
