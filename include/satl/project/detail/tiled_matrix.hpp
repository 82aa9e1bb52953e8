#pragma once

#include <satl/core/context.hpp>
#include <satl/core/parallel.hpp>
#include <satl/project/detail/neural/sparse_cell.hpp>

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace satl::detail {

/// The dense operands of `TiledRows` have this many columns.
inline constexpr Index dense_panel_width = 64;

/// A block of sparse rows, stored by tile of columns. The rows of a dense operand that one tile
/// touches (256 KiB) fit in the L2 cache, whatever the number of columns.
class TiledRows {
public:
    static constexpr Index tile_width = 1024;

    TiledRows() = default;

    /// Allocates storage for the sparsity pattern of `block`; `assign_row` fills it.
    TiledRows(const RowBlock& block, Index column_count)
        : row_count_(block.rows()), tile_count_(Blocks{column_count, tile_width}.count()),
          offsets_(tile_count_ * row_count_ + 1) {
        for (Index row = 0; row < row_count_; ++row) {
            for (const std::uint32_t column : block.row(row).columns) {
                ++offsets_[column / tile_width * row_count_ + row + 1];
            }
        }
        std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
        entries_.resize(offsets_.back());
    }

    /// `columns` are those of the row in the constructor's block, in ascending order.
    void assign_row(Index row, const std::int32_t* columns, const float* values) {
        for (Index segment = row; segment < tile_count_ * row_count_; segment += row_count_) {
            for (std::size_t k = offsets_[segment]; k < offsets_[segment + 1]; ++k) {
                entries_[k] = {*columns++, *values++};
            }
        }
    }

    [[nodiscard]] Index tile_count() const { return tile_count_; }

    /// `output` (this block's rows) += tile · `operand` (one row per column).
    void add_product(Index tile, const nn::Tensor& operand, float* output) const {
        for (Index row = 0; row < row_count_; ++row, output += dense_panel_width) {
            if (const auto entries = get_entries(tile, row); !entries.empty()) {
                nn::add_sparse_product(entries, operand, output);
            }
        }
    }

    /// `output` (one row per column) += tileᵀ · `operand` (this block's rows).
    void add_transposed_product(Index tile, const float* operand, nn::Tensor& output) const {
        using nn::Simd;
        float* const sums = output.data();
        for (Index row = 0; row < row_count_; ++row, operand += dense_panel_width) {
            std::array<Simd, dense_panel_width / Simd::size> factors;
#pragma GCC unroll 16
            for (Index i = 0; i < std::ssize(factors); ++i) {
                factors[i] = Simd::load(operand + i * Simd::size);
            }
            for (const nn::Entry entry : get_entries(tile, row)) {
                float* const destination = sums + entry.gene * dense_panel_width;
#pragma GCC unroll 16
                for (Index i = 0; i < std::ssize(factors); ++i) {
                    float* const address = destination + i * Simd::size;
                    multiply_add(factors[i], entry.value, Simd::load(address)).store(address);
                }
            }
        }
    }

private:
    [[nodiscard]] std::span<const nn::Entry> get_entries(Index tile, Index row) const {
        const Index segment = tile * row_count_ + row;
        return {entries_.data() + offsets_[segment], entries_.data() + offsets_[segment + 1]};
    }

    Index row_count_ = 0;
    Index tile_count_ = 0;
    std::vector<std::uint32_t> offsets_; ///< Into `entries_`, by tile and then by row.
    std::vector<nn::Entry> entries_;
};

/// `values`, with at most `dense_panel_width` columns, in single precision and padded with zeros.
[[nodiscard]] inline nn::Tensor make_dense_panel(const MatrixView& values) {
    nn::Tensor panel = nn::Tensor::Zero(values.rows(), dense_panel_width);
    panel.leftCols(values.cols()) = values.cast<float>().array();
    return panel;
}

/// A sparse matrix A in single precision, for products with dense panels. Each output row is summed
/// by one task in a fixed order, so results do not depend on the number of threads.
struct TiledMatrix {
    Blocks row_ranges{};
    Index column_count = 0;
    std::vector<TiledRows> blocks{}; ///< One per row range.

    /// A · `panel`.
    [[nodiscard]] nn::Tensor multiply(const nn::Tensor& panel, const Context& context) const {
        nn::Tensor product = nn::Tensor::Zero(row_ranges.rows, dense_panel_width);
        // A task spans several blocks, which share each tile of `panel` while it is in cache.
        parallel_for(
            context.without_callbacks(), "", Blocks{std::ssize(blocks), 4}, [&](RowRange range) {
                for (Index tile = 0; tile < blocks.front().tile_count(); ++tile) {
                    for (Index i = range.first; i < range.end(); ++i) {
                        blocks[i].add_product(tile, panel, &product(row_ranges[i].first, 0));
                    }
                }
            });
        return product;
    }

    /// Aᵀ · `panel`.
    [[nodiscard]] nn::Tensor multiply_transposed(const nn::Tensor& panel,
                                                 const Context& context) const {
        nn::Tensor product = nn::Tensor::Zero(column_count, dense_panel_width);
        parallel_for(context.without_callbacks(), "", blocks.front().tile_count(), [&](Index tile) {
            for (Index i = 0; i < std::ssize(blocks); ++i) {
                blocks[i].add_transposed_product(tile, panel.row(row_ranges[i].first).data(),
                                                 product);
            }
        });
        return product;
    }
};

} // namespace satl::detail
