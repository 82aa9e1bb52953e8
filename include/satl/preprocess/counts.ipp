#include <satl/preprocess/counts.hpp>

#include <satl/core/detail/compaction.hpp>
#include <satl/core/error.hpp>
#include <satl/preprocess/detail/count_scan.hpp>
#include <satl/preprocess/resolve_input.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// Rewrites rows of counts to the genes of an index.
class CountRewriter {
public:
    CountRewriter(Dataset data, const GeneMatch& match)
        : data_(std::move(data)), genes_(match.gene_of_column) {
        for (std::int32_t& gene : genes_) {
            if (gene >= 0 && match.columns_per_gene[gene] > 1) {
                gene = toggle_duplicate_mark(gene);
                has_duplicates_ = true;
            }
        }
    }

    void operator()(RowRange range, RowBlock& block) const {
        block.rewrite_last_rows(range.count, [&](Index i, SparseRow row, std::int32_t* columns,
                                                 double* values) {
            const bool has_zeros = summarize_counts(data_, range.first + i, row).minimum == 0;
            const Entries duplicates = has_duplicates_ ? collect_duplicate_entries(row) : Entries{};
            Index size = row.size();
            const bool needs_compaction = rename_columns(row, columns);
            if (needs_compaction || has_zeros) {
                size = compact_entries(row.values, columns, values);
            } else if (values != row.values.data()) {
                std::ranges::copy(row.values, values);
            }
            for (const auto& [gene, value] : duplicates) {
                if (size == 0 || columns[size - 1] != gene) {
                    columns[size] = gene;
                    values[size++] = 0;
                }
                values[size - 1] += value;
            }
            return size;
        });
    }

private:
    using Entries = std::vector<std::pair<std::int32_t, double>>;

    /// Encodes a gene with several columns as a negative number. It is its own inverse.
    static std::int32_t toggle_duplicate_mark(std::int32_t gene) { return -2 - gene; }

    [[nodiscard]] Entries collect_duplicate_entries(SparseRow row) const {
        Entries entries;
        for (Index k = 0; k < row.size(); ++k) {
            if (const std::int32_t gene = genes_[row.columns[k]]; gene < -1 && row.values[k] > 0) {
                entries.emplace_back(toggle_duplicate_mark(gene), row.values[k]);
            }
        }
        std::sort(entries.begin(), entries.end());
        return entries;
    }

    /// Returns whether any column is dropped or has a duplicate name.
    bool rename_columns(SparseRow row, std::int32_t* columns) const {
        const std::int32_t* const genes = genes_.data();
        std::int32_t bits = 0;
        for (const std::int32_t column : row.columns) {
            bits |= * columns++ = genes[column];
        }
        return bits < 0;
    }

    static Index compact_entries(std::span<const double> old_values, std::int32_t* genes,
                                 double* values) {
        return compact_indices(
            std::ssize(old_values),
            [=](Index k) {
                return static_cast<Index>(genes[k] >= 0) & static_cast<Index>(old_values[k] > 0);
            },
            [=](Index output_index, Index k) {
                genes[output_index] = genes[k];
                values[output_index] = old_values[k];
            });
    }

    Dataset data_;
    std::vector<std::int32_t> genes_;
    bool has_duplicates_ = false;
};

} // namespace detail

SATL_INLINE Dataset as_counts(const Dataset& data, const GeneIndex& genes) {
    const Dataset counts =
        data.info().kind == ValueKind::counts ? data : resolve_input(data).counts;
    DatasetInfo info = counts.info();
    info.genes = genes.names;
    info.kind = ValueKind::counts;
    return counts.transform_rows(std::move(info), genes.size(),
                                 detail::CountRewriter(counts, genes.match(counts)));
}

SATL_INLINE GeneIndex find_detected_genes(const Dataset& data, Index min_cells,
                                          const Context& context) {
    const GeneIndex genes = GeneIndex::of(data);
    // Without repeated names, the columns need not be rewritten.
    const Dataset counts = genes.size() < data.gene_count() ? as_counts(data, genes) : data;
    const Eigen::VectorXi cells = sum_over_cells(
        counts, context, "finding expressed genes", Eigen::VectorXi::Zero(genes.size()).eval(),
        [](Eigen::VectorXi& part, SparseRow row) {
            int* const sums = part.data();
            for (Index k = 0; k < row.size(); ++k) {
                sums[row.columns[k]] += static_cast<int>(row.values[k] != 0);
            }
        });
    const Index required_cells = std::max<Index>(1, std::min(min_cells, data.cell_count() / 2));
    const GeneMatch match = genes.match(counts);
    Indices kept;
    for (Index column = 0; column < cells.size(); ++column) {
        if (cells(column) >= required_cells) {
            kept.push_back(match.gene_of_column[column]);
        }
    }
    std::sort(kept.begin(), kept.end());
    if (kept.empty()) {
        throw InputError(
            "{} has no gene that is detected in {}; check that it holds expression counts",
            data.info().origin, format_count(required_cells, "cell"));
    }
    return genes.subset(kept);
}

SATL_INLINE double total_of(SparseRow row) { return detail::summarize_values(row.values).total; }

} // namespace satl
