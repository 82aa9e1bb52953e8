#pragma once

#include <satl/core/indices.hpp>
#include <satl/preprocess/detail/count_scan.hpp>
#include <satl/preprocess/quality.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <unordered_set>
#include <utility>
#include <vector>

namespace satl::detail {

/// Computes CellStatistics from the rows that another algorithm reads, which saves a pass.
class StatisticsRecorder {
public:
    StatisticsRecorder(Dataset counts, const Names& mitochondrial_genes)
        : counts_(std::move(counts)), is_recorded_(counts_.cell_count()) {
        const GeneIndex genes = GeneIndex::of(counts_);
        const GeneMatch match = genes.match(counts_);
        const std::unordered_set<std::string> mitochondrial_names(mitochondrial_genes.begin(),
                                                                  mitochondrial_genes.end());
        const auto is_selected = [&](const std::string& gene) {
            return mitochondrial_names.empty() ? is_mitochondrial(gene)
                                               : mitochondrial_names.contains(gene);
        };
        for (const std::int32_t gene : match.gene_of_column) {
            is_mitochondrial_.push_back(static_cast<std::uint8_t>(is_selected(genes.names[gene])));
            duplicate_genes_.push_back(match.columns_per_gene[gene] > 1 ? gene : -1);
            flags_.push_back(static_cast<std::uint8_t>(is_mitochondrial_.back() != 0 ||
                                                       duplicate_genes_.back() >= 0));
        }
        const std::vector<double> zeros(counts_.cell_count());
        statistics_ = {zeros, zeros, zeros, std::ranges::count_if(genes.names, is_selected),
                       counts_.gene_count() - genes.size()};
    }

    /// A view of the recorder's counts that records each row when it is first read.
    [[nodiscard]] static Dataset
    make_recording_view(const std::shared_ptr<StatisticsRecorder>& recorder) {
        const auto record_block = [recorder](RowRange range, RowBlock& block) {
            for (Index cell = range.first; cell < range.end(); ++cell) {
                const SparseRow row = block.row(block.rows() - range.end() + cell);
                recorder->record_row(cell, row, summarize_counts(recorder->counts_, cell, row));
            }
        };
        const auto scan_and_record = [recorder](RowRange range, ColumnFlags flags,
                                                const ScanVisitor& visit) {
            std::vector<std::uint8_t> all_flags(flags.size());
            std::ranges::transform(flags, recorder->flags_, all_flags.begin(),
                                   std::bit_or<std::uint8_t>());
            return recorder->counts_.scan_rows(
                range, all_flags, [&](Index cell, SparseRow row, const CountSummary& summary) {
                    recorder->record_row(cell, row, summary);
                    visit(cell, row, summary);
                });
        };
        return recorder->counts_.transform_rows(record_block, scan_and_record);
    }

    /// Reads the rows that are not recorded yet. Call it once.
    [[nodiscard]] CellStatistics finish(const Context& context) {
        if (!std::ranges::all_of(is_recorded_, [](const auto& flag) { return flag.load(); })) {
            parallel_for(context, "checking cells", get_row_blocks(counts_), [&](RowRange range) {
                scan_counts(counts_, range, flags_,
                            std::bind_front(&StatisticsRecorder::record_row, this));
            });
        }
        return std::move(statistics_);
    }

private:
    /// `row` has at least the entries of `flags_`.
    void record_row(Index cell, SparseRow row, const CountSummary& summary) {
        if (is_recorded_[cell].exchange(true, std::memory_order_relaxed)) {
            return;
        }
        const double total = summary.total;
        statistics_.totals[cell] = total;
        statistics_.detected[cell] =
            static_cast<double>(summary.positive_count - count_duplicates(row));
        if (statistics_.mitochondrial_genes > 0 && total > 0) {
            double sum = 0;
            for (Index k = 0; k < row.size(); ++k) {
                if (is_mitochondrial_[row.columns[k]] != 0) {
                    sum += row.values[k];
                }
            }
            statistics_.mitochondrial_shares[cell] = sum / total;
        }
    }

    /// The positive entries whose gene has an earlier one in the row.
    [[nodiscard]] Index count_duplicates(SparseRow row) const {
        if (statistics_.duplicate_columns == 0) {
            return 0;
        }
        Indices genes;
        for (Index k = 0; k < row.size(); ++k) {
            if (duplicate_genes_[row.columns[k]] >= 0 && row.values[k] > 0) {
                genes.push_back(duplicate_genes_[row.columns[k]]);
            }
        }
        std::sort(genes.begin(), genes.end());
        return std::ssize(std::ranges::unique(genes));
    }

    Dataset counts_;
    std::vector<std::atomic<bool>> is_recorded_;
    std::vector<std::uint8_t> is_mitochondrial_; ///< Per column.
    std::vector<std::int32_t> duplicate_genes_;  ///< Per column; −1 if its name is unique.
    std::vector<std::uint8_t> flags_;            ///< Per column; 1 for either of those.
    CellStatistics statistics_;
};

} // namespace satl::detail
