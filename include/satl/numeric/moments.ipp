#include <satl/numeric/moments.hpp>

#include <satl/core/cell_matrix.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace satl {
namespace detail {

/// One column of a panel of products. It fits in the vector registers.
inline constexpr Index moment_panel_height = 64;
using MomentColumn = Eigen::Array<float, moment_panel_height, 1>;

/// A RowBlock in compressed columns.
struct ColumnBlock {
    struct Entry {
        std::int32_t row;
        float value;
    };

    Index row_count = 0;
    Indices offsets{};
    std::vector<Entry> entries{};

    [[nodiscard]] std::span<const Entry> get_column(Index column) const {
        return {entries.data() + offsets[column], entries.data() + offsets[column + 1]};
    }
};

/// Per column, its rank by ascending number of entries.
inline Indices rank_columns(std::span<const RowBlock> blocks, Index width) {
    Indices ranks(width);
    for (const RowBlock& block : blocks) {
        for (const std::int32_t column : block.columns) {
            ++ranks[column];
        }
    }
    const Indices order = argsort_by(make_index_range(width), [&](Index i) { return ranks[i]; });
    for (Index rank = 0; rank < width; ++rank) {
        ranks[order[rank]] = rank;
    }
    return ranks;
}

/// Each column moves to its entry in `ranks`.
inline ColumnBlock compress_columns(const RowBlock& block, const Indices& ranks) {
    const Index width = std::ssize(ranks);
    ColumnBlock columns{block.rows(), Indices(width + 1)};
    columns.entries.resize(block.columns.size());
    Indices next_entry(width);
    for (const std::int32_t column : block.columns) {
        ++next_entry[column];
    }
    for (Index column = 0; column < width; ++column) {
        columns.offsets[ranks[column] + 1] = next_entry[column];
    }
    std::partial_sum(columns.offsets.begin(), columns.offsets.end(), columns.offsets.begin());
    next_entry = gather(columns.offsets, ranks);
    for (std::int32_t row = 0; row < block.rows(); ++row) {
        const SparseRow entries = block.row(row);
        for (Index k = 0; k < entries.size(); ++k) {
            columns.entries[next_entry[entries.columns[k]]++] = {
                row, static_cast<float>(entries.values[k])};
        }
    }
    return columns;
}

/// Adds to `panel` the products of the block's `columns` with all columns up to their end. Those
/// are made dense, so that each nonzero value costs a few vector instructions and no store.
inline void add_panel_products(const ColumnBlock& block, RowRange columns, float* panel,
                               RowVector& sums) {
    struct alignas(64) DenseRow {
        MomentColumn values = MomentColumn::Zero();
    };
    std::vector<DenseRow> dense_rows(block.row_count);
    for (Index i = 0; i < columns.count; ++i) {
        double sum = 0;
        for (const auto [row, value] : block.get_column(columns.first + i)) {
            dense_rows[row].values(i) = value;
            sum += value;
        }
        sums(columns.first + i) += sum;
    }
    for (Index column = 0; column < columns.end(); ++column) {
        MomentColumn products = MomentColumn::Zero();
        for (const auto& [row, value] : block.get_column(column)) {
            products += value * dense_rows[row].values;
        }
        MomentColumn::Map(panel + column * moment_panel_height) += products;
    }
}

} // namespace detail

SATL_INLINE Moments::Moments(Index width)
    : sums_(RowVector::Zero(width)), panels_(Blocks{width, detail::moment_panel_height}.count()) {}

SATL_INLINE void Moments::add(const MatrixView& rows, const Context& context) {
    const Blocks ranges{rows.rows(), block_height};
    std::vector<RowBlock> blocks(ranges.count());
    parallel_for(context.without_callbacks(), "", ranges.count(),
                 [&](Index i) { read_rows(rows, ranges[i], blocks[i]); });
    add(blocks, context);
}

SATL_INLINE void Moments::add(std::span<const RowBlock> blocks, const Context& context) {
    if (ranks_.empty()) {
        ranks_ = detail::rank_columns(blocks, sums_.size());
    }
    const Context silent_context = context.without_callbacks();
    std::vector<detail::ColumnBlock> column_blocks(blocks.size());
    parallel_for(silent_context, "", std::ssize(blocks),
                 [&](Index i) { column_blocks[i] = detail::compress_columns(blocks[i], ranks_); });
    const Blocks ranges{sums_.size(), detail::moment_panel_height};
    parallel_for(silent_context, "", ranges.count(), [&](Index task) {
        const Index panel = ranges.count() - 1 - task; // The longest first.
        panels_[panel].resize(ranges[panel].end() * ranges.size);
        for (const detail::ColumnBlock& block : column_blocks) {
            detail::add_panel_products(block, ranges[panel], panels_[panel].data(), sums_);
        }
    });
    for (const RowBlock& block : blocks) {
        count_ += static_cast<double>(block.rows());
    }
}

SATL_INLINE RowVector Moments::mean() const {
    RowVector means = RowVector::Zero(sums_.size());
    for (Index column = 0; column < std::ssize(ranks_); ++column) {
        means(column) = sums_(ranks_[column]) / count_;
    }
    return means;
}

SATL_INLINE Moments::Covariance Moments::compute_covariance(const Context& context) const {
    if (count_ == 0) {
        throw InputError("a covariance needs at least 1 row, got 0");
    }
    const Blocks ranges{sums_.size(), detail::moment_panel_height};
    const RowVector means = sums_ / count_;
    const double scale = 1 / std::max(1.0, count_ - 1);
    Eigen::MatrixXf covariance(ranges.rows, ranges.rows);
    parallel_for(context.without_callbacks(), "", ranges, [&](RowRange columns) {
        for (Index panel = columns.first / ranges.size; panel < ranges.count(); ++panel) {
            const RowRange rows = ranges[panel];
            for (Index column = columns.first; column < columns.end(); ++column) {
                const float* const products = &panels_[panel][column * ranges.size];
                for (Index i = 0; i < rows.count; ++i) {
                    covariance(rows.first + i, column) = static_cast<float>(
                        (products[i] - sums_(column) * means(rows.first + i)) * scale);
                }
            }
        }
    });
    return {std::move(covariance), ranks_};
}

} // namespace satl
