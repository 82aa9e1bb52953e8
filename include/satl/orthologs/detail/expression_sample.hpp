#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/numeric/products.hpp>
#include <satl/preprocess/counts.hpp>
#include <satl/preprocess/gene_index.hpp>
#include <satl/preprocess/log_expression.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace satl::detail {

/// A species' expression by group of cells, and the per-gene scaling that the groups define.
struct GroupExpressionSummary {
    Vector cell_counts{};      ///< Sampled cells per group.
    RowVector group_weights{}; ///< Proportional to the square root of the size; they sum to 1.
    Matrix means{};            ///< Groups × genes.
    RowVector centre{};        ///< The weighted mean of `means`.
    RowVector scale{};         ///< Multiplies a gene's deviation from `centre`.
    RowVector variance{};      ///< Between the groups, after scaling.
    RowVector cell_variance{}; ///< Between the cells of a group, after scaling.
};

/// log(1 + counts per 10,000) of some genes in some cells, held in memory.
class ExpressionSample {
public:
    ExpressionSample() = default;

    /// `cells` and `genes` are ascending; `genes` index `gene_index`.
    ExpressionSample(const Dataset& data, const GeneIndex& gene_index, const Indices& cells,
                     const Indices& genes, const Context& context)
        : sample_rows_(data.cell_count(), -1), detection_counts_(genes.size()) {
        for (Index row = 0; row < std::ssize(cells); ++row) {
            sample_rows_[cells[row]] = row;
        }
        constexpr double counts_per_cell = 1e4;
        fold_blocks(
            log_normalize(data.select_cells(cells), gene_index, genes, counts_per_cell), context,
            "reading homologs", [](RowRange, const RowBlock& block) { return block; },
            [&](const RowBlock& block) {
                for (Index row = 0; row < block.rows(); ++row) {
                    append_row(block.row(row));
                }
            });
    }

    [[nodiscard]] Index gene_count() const { return std::ssize(detection_counts_); }

    /// Whether the gene is detected in 5 sampled cells, or in half of them if that is fewer.
    [[nodiscard]] bool is_expressed(Index gene) const {
        return detection_counts_[gene] >= std::clamp<Index>(std::ssize(rows_) / 2, 1, 5);
    }

    [[nodiscard]] RowVector compute_mean_expression() const {
        RowVector sums = RowVector::Zero(gene_count());
        for (const auto& row : rows_) {
            for (const auto [gene, value] : row) {
                sums(gene) += value;
            }
        }
        return sums / std::max(1.0, static_cast<double>(rows_.size()));
    }

    /// Each group lists rows of the data set.
    [[nodiscard]] GroupExpressionSummary summarize_groups(std::span<const Indices> groups) const {
        const Index group_count = std::ssize(groups);
        GroupExpressionSummary summary{Vector::Zero(group_count), RowVector::Zero(group_count),
                                       Matrix::Zero(group_count, gene_count())};
        RowVector mean_squares = RowVector::Zero(gene_count());
        for (Index group = 0; group < group_count; ++group) {
            const Indices rows = find_sample_rows(groups[group]);
            if (rows.empty()) {
                continue;
            }
            const auto cell_count = static_cast<double>(rows.size());
            const double weight = std::sqrt(static_cast<double>(groups[group].size()));
            double* const sums = summary.means.row(group).data();
            double* const squares = mean_squares.data();
            const double cell_weight = weight / cell_count;
            for (const Index row : rows) {
                for (const auto [gene, value] : rows_[row]) {
                    sums[gene] += value;
                    squares[gene] += cell_weight * value * value;
                }
            }
            summary.means.row(group) /= cell_count;
            summary.cell_counts(group) = cell_count;
            summary.group_weights(group) = weight;
        }
        const double total_weight = std::max(1.0, summary.group_weights.sum());
        summary.group_weights /= total_weight;
        fit_gene_scales(summary, mean_squares / total_weight);
        return summary;
    }

private:
    struct Entry {
        std::int32_t gene;
        float value;
    };

    void append_row(SparseRow row) {
        auto& entries = rows_.emplace_back(row.size());
        for (Index k = 0; k < row.size(); ++k) {
            entries[k] = {row.columns[k], static_cast<float>(row.values[k])};
            ++detection_counts_[row.columns[k]];
        }
    }

    [[nodiscard]] Indices find_sample_rows(const Indices& cells) const {
        Indices rows;
        for (const Index cell : cells) {
            if (cell < 0 || cell >= std::ssize(sample_rows_)) {
                throw InputError("a target row must be in [0, {}), got {}", sample_rows_.size(),
                                 cell);
            }
            if (sample_rows_[cell] >= 0) {
                rows.push_back(sample_rows_[cell]);
            }
        }
        return rows;
    }

    /// After scaling, a gene's variance between groups is its standard deviation between groups
    /// times the share of its total variance that lies between groups.
    static void fit_gene_scales(GroupExpressionSummary& summary, const RowVector& mean_squares) {
        constexpr double variance_epsilon = 1e-3;
        summary.centre = multiply(summary.group_weights, summary.means);
        RowVector between_variances = RowVector::Zero(summary.centre.size());
        for (Index group = 0; group < summary.means.rows(); ++group) {
            between_variances += summary.group_weights(group) *
                                 (summary.means.row(group) - summary.centre).cwiseAbs2();
        }
        const RowVector total = (mean_squares - summary.centre.cwiseAbs2()).cwiseMax(0);
        const RowVector squared_scale =
            between_variances.array().sqrt() / (total.array() + variance_epsilon);
        summary.scale = squared_scale.cwiseSqrt();
        summary.variance = squared_scale.cwiseProduct(between_variances);
        summary.cell_variance = squared_scale.cwiseProduct(total - between_variances);
    }

    Indices sample_rows_; ///< Per row of the data set, its index in `rows_`, or -1.
    Indices detection_counts_;
    std::vector<std::vector<Entry>> rows_;
};

} // namespace satl::detail
