#pragma once

#include <satl/core/text.hpp>
#include <satl/orthologs/detail/pair_collector.hpp>
#include <satl/orthologs/detail/table_columns.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace satl::detail {

/// A finite number with a decimal point or comma.
inline std::optional<double> parse_table_score(std::string_view field) {
    std::string text(field);
    std::ranges::replace(text, ',', '.');
    double score = 0;
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, score);
    return result.ec == std::errc{} && result.ptr == end && std::isfinite(score)
               ? std::optional(score)
               : std::nullopt;
}

inline constexpr Index bit_score_column = 11;

/// Whether most of up to 100 evenly spaced rows have numbers in columns 3 to 10 and 12. The E-value
/// in column 11 may underflow a double.
inline bool is_alignment_table(const OrthologTable& table) {
    Index balance = 0;
    for (std::size_t row = 0; row < table.rows.size(); row += table.rows.size() / 100 + 1) {
        const auto is_number = [&](Index column) {
            return parse_table_score(get_table_field(table.rows[row], column)).has_value();
        };
        constexpr std::array<Index, 9> numeric_columns{2, 3, 4, 5, 6, 7, 8, 9, bit_score_column};
        balance += std::ranges::all_of(numeric_columns, is_number) ? 1 : -1;
    }
    return balance > 0;
}

/// The column whose header names a similarity.
inline std::optional<Index> find_score_column(const Names& header) {
    constexpr std::array<std::string_view, 4> names{"weight", "score", "similarity", "bitscore"};
    for (Index column = 0; column < std::ssize(header); ++column) {
        if (std::ranges::contains(names, to_lower_case(get_table_field(header, column)))) {
            return column;
        }
    }
    return std::nullopt;
}

/// Reads a table with a group of genes per row. A row of alignment hits may have either direction.
inline PairCollector collect_row_pairs(const OrthologTable& table, OrthologFormat format,
                                       std::array<Index, 2> columns, const GeneLookups& lookups) {
    const bool is_alignment = format == OrthologFormat::alignment_hits;
    const std::optional<Index> score_column =
        is_alignment ? bit_score_column : find_score_column(table.rows.front());
    PairCollector collector{.summary = {.format = format}, .has_scores = score_column.has_value()};
    for (const Names& row : table.rows) {
        const std::string_view source_field = get_table_field(row, columns[0]);
        const std::string_view target_field = get_table_field(row, columns[1]);
        if (source_field.empty() || target_field.empty()) {
            ++collector.summary.incomplete_rows;
            continue;
        }
        Indices source_genes = lookups.source.parse_field(source_field);
        Indices target_genes = lookups.target.parse_field(target_field);
        if (is_alignment && (source_genes.empty() || target_genes.empty())) {
            source_genes = lookups.source.parse_field(target_field);
            target_genes = lookups.target.parse_field(source_field);
        }
        collector.add_group(
            source_genes, target_genes,
            score_column ? parse_table_score(get_table_field(row, *score_column)).value_or(0) : 1);
    }
    return collector;
}

/// Reads a table with a row per gene, whose other columns give the gene's species and group.
class GeneGroupReader {
public:
    GeneGroupReader(const OrthologTable& table, Index gene_column, const GeneLookups& lookups)
        : table_(&table), gene_column_(gene_column) {
        for (const Names& row : table.rows) {
            const std::string_view field = get_table_field(row, gene_column);
            genes_.push_back(
                {lookups.source.parse_field(field), lookups.target.parse_field(field)});
        }
    }

    /// The reading with the most groups that have both species; empty if there is none.
    [[nodiscard]] PairCollector collect_pairs(std::span<const TableColumn> columns) const {
        const std::optional<Sides> sides = assign_sides(columns);
        Groups best_groups;
        Index max_group_count = min_ortholog_pairs - 1;
        for (Index column = 0; sides && column < std::ssize(columns); ++column) {
            if (column == gene_column_) {
                continue;
            }
            Groups groups = group_rows(column, *sides);
            const Index group_count = std::ranges::count_if(groups, [](const auto& entry) {
                return !entry.second.genes[0].empty() && !entry.second.genes[1].empty();
            });
            if (group_count > max_group_count) {
                max_group_count = group_count;
                best_groups = std::move(groups);
            }
        }
        PairCollector collector{.summary = {.format = OrthologFormat::gene_groups}};
        OrthologTableSummary& summary = collector.summary;
        summary.incomplete_rows = std::ranges::count_if(table_->rows, [&](const Names& row) {
            return get_table_field(row, gene_column_).empty();
        });
        summary.unmatched_rows = std::ssize(table_->rows) - summary.incomplete_rows;
        for (const auto& [key, group] : best_groups) {
            summary.unmatched_rows -= group.row_count;
            collector.add_group(group.genes[0], group.genes[1], 1, group.row_count);
        }
        return collector;
    }

private:
    using GenesBySide = std::array<Indices, 2>; ///< The source's, then the target's.
    struct Group {
        GenesBySide genes{};
        Index row_count = 0;
    };
    using Groups = std::map<std::string_view, Group>;
    /// The rows of the source's species and of the target's.
    using Sides = std::array<Indices, 2>;

    /// Finds the column, and its two values, that best separate the genes of the two data sets.
    [[nodiscard]] std::optional<Sides> assign_sides(std::span<const TableColumn> columns) const {
        constexpr std::size_t max_species_count = 200;
        std::optional<Sides> best_sides;
        std::size_t max_product = 0;
        for (Index column = 0; column < std::ssize(columns); ++column) {
            const auto& values = columns[column].values;
            if (column == gene_column_ || values.size() > max_species_count) {
                continue;
            }
            std::vector<Sides> rows_by_value(values.size() + 1); // The last is for empty fields.
            for (Index row = 0; row < std::ssize(genes_); ++row) {
                const auto value =
                    std::ranges::find(values, get_table_field(table_->rows[row], column));
                for (const std::size_t side : {0U, 1U}) {
                    if (!genes_[row][side].empty()) {
                        rows_by_value[value - values.begin()][side].push_back(row);
                    }
                }
            }
            if (const auto sides = select_sides(std::span(rows_by_value).first(values.size()));
                sides && (*sides)[0].size() * (*sides)[1].size() > max_product) {
                max_product = (*sides)[0].size() * (*sides)[1].size();
                best_sides = sides;
            }
        }
        return best_sides;
    }

    static std::optional<Sides> select_sides(std::span<const Sides> rows_by_value) {
        std::vector<TableColumn> candidates;
        for (const Sides& rows : rows_by_value) {
            candidates.push_back(
                {.source_matches = std::ssize(rows[0]), .target_matches = std::ssize(rows[1])});
        }
        return select_species_indices(candidates).transform([&](std::array<Index, 2> species) {
            return Sides{rows_by_value[species[0]][0], rows_by_value[species[1]][1]};
        });
    }

    [[nodiscard]] Groups group_rows(Index key_column, const Sides& sides) const {
        Groups groups;
        for (const std::size_t side : {0U, 1U}) {
            for (const Index row : sides[side]) {
                Group& group = groups[get_table_field(table_->rows[row], key_column)];
                group.genes[side].append_range(genes_[row][side]);
                ++group.row_count;
            }
        }
        groups.erase("");
        return groups;
    }

    const OrthologTable* table_;
    Index gene_column_;
    std::vector<GenesBySide> genes_; ///< Per row.
};

/// Reads a table as `gene_columns` and as `gene_groups`, and keeps the reading that uses more rows.
inline PairCollector collect_annotation_pairs(const OrthologTable& table,
                                              std::span<const TableColumn> columns,
                                              const GeneLookups& lookups) {
    PairCollector by_row;
    if (const auto species = select_species_indices(columns)) {
        by_row = collect_row_pairs(table, OrthologFormat::gene_columns, *species, lookups);
    }
    const auto count_shared_matches = [](const TableColumn& column) {
        return std::min(column.source_matches, column.target_matches);
    };
    const auto gene_column = std::ranges::max_element(columns, {}, count_shared_matches);
    if (columns.size() < 3 || count_shared_matches(*gene_column) == 0) {
        return by_row;
    }
    PairCollector by_group =
        GeneGroupReader(table, gene_column - columns.begin(), lookups).collect_pairs(columns);
    const Index paired_rows = by_row.summary.used_rows + by_row.summary.duplicate_rows;
    return by_group.summary.used_rows > paired_rows ? std::move(by_group) : std::move(by_row);
}

} // namespace satl::detail
