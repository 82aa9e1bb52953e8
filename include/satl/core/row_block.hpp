#pragma once

#include <satl/core/types.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace satl {

template <class T>
concept Number = std::is_arithmetic_v<T>;

namespace detail {

/// True for NaN, under -ffast-math too.
template <Number Scalar> [[nodiscard]] constexpr bool is_nonzero(Scalar value) {
    if constexpr (std::same_as<Scalar, float>) {
        return (std::bit_cast<std::uint32_t>(value) << 1U) != 0;
    } else if constexpr (std::floating_point<Scalar>) {
        return get_magnitude_bits(static_cast<double>(value)) != 0;
    } else {
        return value != 0;
    }
}

/// A column index that does not fit becomes -1, which the range check of Dataset rejects.
template <std::integral Column> [[nodiscard]] constexpr std::int32_t narrow_column(Column column) {
    return std::in_range<std::int32_t>(column) ? static_cast<std::int32_t>(column) : -1;
}

/// Calls visit(range) for each maximal run of consecutive indices.
template <std::invocable<RowRange> Visit>
void visit_runs(std::span<const Index> indices, Visit visit) {
    for (std::size_t i = 0; i < indices.size();) {
        RowRange run{indices[i++], 1};
        for (; i < indices.size() && indices[i] == run.end(); ++i) {
            ++run.count;
        }
        visit(run);
    }
}

} // namespace detail

/// The stored entries of one cell, in any column order. In the rows that a Dataset returns, each
/// column occurs at most once.
struct SparseRow {
    std::span<const std::int32_t> columns;
    std::span<const double> values;

    [[nodiscard]] Index size() const { return std::ssize(columns); }
};

/// Consecutive rows in CSR form: the unit in which algorithms read a matrix.
struct RowBlock {
    std::vector<Index> offsets{0};
    std::vector<std::int32_t> columns{};
    std::vector<double> values{};

    [[nodiscard]] Index rows() const { return std::ssize(offsets) - 1; }

    [[nodiscard]] SparseRow row(Index i) const {
        const auto size = static_cast<std::size_t>(offsets[i + 1] - offsets[i]);
        return {{columns.data() + offsets[i], size}, {values.data() + offsets[i], size}};
    }

    [[nodiscard]] Matrix dense(Index width) const {
        Matrix matrix = Matrix::Zero(rows(), width);
        for (Index i = 0; i < rows(); ++i) {
            for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
                matrix(i, columns[k]) += values[k];
            }
        }
        return matrix;
    }

    /// Adds an entry to the current row. Zeros are dropped.
    void add(Index column, double value) {
        if (detail::is_nonzero(value)) {
            columns.push_back(detail::narrow_column(column));
            values.push_back(value);
        }
    }

    void end_row() { offsets.push_back(std::ssize(columns)); }

    /// Appends rows that are compressed already; `row_offsets` has one more entry than there are
    /// rows.
    template <std::integral Offset, std::integral Column, Number Value>
    void add_rows(std::span<const Offset> row_offsets, const Column* column_data,
                  const Value* value_data) {
        const Index shift = std::ssize(columns) - static_cast<Index>(row_offsets.front());
        for (const Offset start : row_offsets.subspan(1)) {
            offsets.push_back(static_cast<Index>(start) + shift);
        }
        [[maybe_unused]] const std::size_t old_size = columns.size();
        columns.insert(columns.end(), column_data + row_offsets.front(),
                       column_data + row_offsets.back());
        if constexpr (sizeof(Column) > sizeof(std::int32_t)) {
            for (std::size_t k = old_size; k < columns.size(); ++k) {
                columns[k] = detail::narrow_column(column_data[static_cast<Index>(k) - shift]);
            }
        }
        values.insert(values.end(), value_data + row_offsets.front(),
                      value_data + row_offsets.back());
    }

    /// Rewrites the last `count` rows in place. `rewrite(i, row, columns, values)` writes the new
    /// entries, no faster than it reads the old ones, and returns their number.
    template <std::invocable<Index, SparseRow, std::int32_t*, double*> Rewrite>
    void rewrite_last_rows(Index count, Rewrite rewrite) {
        const Index first = rows() - count;
        Index entry_count = offsets[first];
        for (Index i = 0; i < count; ++i) {
            const SparseRow old_row = row(first + i);
            offsets[first + i] = entry_count;
            entry_count +=
                rewrite(i, old_row, columns.data() + entry_count, values.data() + entry_count);
        }
        offsets.back() = entry_count;
        columns.resize(entry_count);
        values.resize(entry_count);
    }

    void clear() {
        offsets.resize(1);
        columns.clear();
        values.clear();
    }
};

} // namespace satl
