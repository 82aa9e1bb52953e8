#pragma once

#include <satl/core/detail/row_filter.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace satl::detail {

/// Without an early exit, the loop vectorises.
template <Number Value> [[nodiscard]] bool contains_zero(std::span<const Value> values) {
    std::uint32_t zero_mask = 0;
#pragma GCC unroll 4
    for (const Value value : values) {
        zero_mask |= value == 0 ? ~0U : 0U;
    }
    return zero_mask != 0;
}

/// Drops stored zeros and sums duplicate columns. A sorted row is only scanned once.
class RowCanonicalizer {
public:
    explicit RowCanonicalizer(Index cols) : cols_(cols) {}

    /// Canonicalizes the rows from `first_row` on. False if a column is out of range.
    /// `may_have_zeros` is about their values, which the caller can scan in a narrower type.
    [[nodiscard]] bool canonicalize_block(RowBlock& block, Index first_row,
                                          bool may_have_zeros = true) {
        Index row = first_row;
        while (row < block.rows() && are_canonical_columns(block.row(row).columns, cols_) &&
               !(may_have_zeros && contains_zero(block.row(row).values))) {
            ++row;
        }
        const auto is_out_of_range = [this](std::int32_t column) {
            return column < 0 || column >= cols_;
        };
        if (std::count_if(block.columns.begin() + block.offsets[row], block.columns.end(),
                          is_out_of_range) > 0) {
            return false;
        }
        block.rewrite_last_rows(block.rows() - row, [this](Index, SparseRow input,
                                                           std::int32_t* columns, double* values) {
            return sum_duplicates(input, columns, values);
        });
        return true;
    }

private:
    Index sum_duplicates(SparseRow input, std::int32_t* columns, double* values) {
        position_by_column_.resize(cols_);
        Index count = 0;
        for (Index i = 0; i < input.size(); ++i) {
            const std::int32_t column = input.columns[i];
            Index& position = position_by_column_[column];
            if (position < count && columns[position] == column) {
                values[position] += input.values[i];
            } else if (input.values[i] != 0) {
                position = count++;
                columns[position] = column;
                values[position] = input.values[i];
            }
        }
        return count;
    }

    Index cols_;
    Indices position_by_column_; ///< The last output position of each column, in any row.
};

} // namespace satl::detail
