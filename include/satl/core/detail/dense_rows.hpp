#pragma once

#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

// Compression of dense rows. A vectorised comparison builds a bit mask of the nonzeros, and only
// those are visited: a branch per value would be mispredicted at every nonzero.
namespace satl::detail {

inline constexpr Index mask_width = 64;
inline constexpr Index half_mask_width = mask_width / 2;
inline constexpr Index unroll_count = 10;
inline constexpr Index lane_count = 32;
inline constexpr Index column_major_block_rows = 256;
/// Unused entries after a buffered row, which `append` may overwrite.
inline constexpr Index row_padding = 12;

template <Number Scalar> inline constexpr Index cache_line_size = 64 / sizeof(Scalar);

/// Can omit the first cache line, which holds the preceding values too.
template <Number Scalar> void prefetch_values(const Scalar* values, Index count) {
    for (Index i = count - 1; i >= 0; i -= cache_line_size<Scalar>) {
        __builtin_prefetch(values + i);
    }
}

/// A table vectorises on targets without a variable shift.
inline constexpr std::array<std::uint32_t, half_mask_width> mask_bits = [] {
    std::array<std::uint32_t, half_mask_width> bits{};
    for (unsigned i = 0; i < bits.size(); ++i) {
        bits.at(i) = 1U << i;
    }
    return bits;
}();

/// `bit` for a nonzero value, else 0.
template <Number Scalar> [[nodiscard]] std::uint32_t select_bit(Scalar value, std::uint32_t bit) {
    return bit & (0U - static_cast<std::uint32_t>(is_nonzero(value)));
}

template <Number Scalar> [[nodiscard]] std::uint64_t compute_half_mask(const Scalar* values) {
    std::uint32_t mask = 0;
    for (Index i = 0; i < half_mask_width; ++i) {
        mask |= select_bit(values[i], mask_bits[i]);
    }
    return mask;
}

/// Entries of several rows, each with room for `capacity` of them.
template <Number Scalar> struct RowBuffers {
    Indices sizes{};
    Index capacity = 0;
    // NOLINTBEGIN(*-avoid-c-arrays): a vector would initialise the unused capacity.
    std::unique_ptr<std::int32_t[]> columns{};
    std::unique_ptr<Scalar[]> values{};

    void reserve(Index new_capacity) {
        const std::size_t size = sizes.size() * new_capacity;
        auto new_columns = std::make_unique_for_overwrite<std::int32_t[]>(size);
        auto new_values = std::make_unique_for_overwrite<Scalar[]>(size);
        // NOLINTEND(*-avoid-c-arrays)
        for (Index i = 0; i < std::ssize(sizes); ++i) {
            std::copy_n(columns.get() + i * capacity, sizes[i], &new_columns[i * new_capacity]);
            std::copy_n(values.get() + i * capacity, sizes[i], &new_values[i * new_capacity]);
        }
        columns = std::move(new_columns);
        values = std::move(new_values);
        capacity = new_capacity;
    }

    void prefetch_row_end(Index row) const {
        const Index index = row * capacity + sizes[row] + row_padding;
        __builtin_prefetch(columns.get() + index, 1);
        __builtin_prefetch(values.get() + index, 1);
    }

    /// Appends to `row` the values `tile[bit * stride]` for the set bits of `mask`. The row must
    /// have room for `GroupSize` − 1 more entries than that.
    template <Index GroupSize>
    void append(Index row, std::uint64_t mask, Index first_column, const Scalar* tile,
                Index stride) {
        std::int32_t* column = columns.get() + row * capacity + sizes[row];
        Scalar* value = values.get() + row * capacity + sizes[row];
        sizes[row] += std::popcount(mask);
        while (mask != 0) {
            // A fixed trip count is predictable. Surplus iterations copy bit 0 past the row's end.
#pragma GCC unroll 10
            for (Index i = 0; i < GroupSize; ++i) {
                const Index bit = std::countr_zero(mask) % mask_width;
                *column++ = static_cast<std::int32_t>(first_column + bit);
                *value++ = tile[bit * stride];
                mask &= mask - 1;
            }
        }
    }

    /// Moves the first `row_count` rows to the end of `block`.
    void flush(Index row_count, RowBlock& block) {
        std::size_t total = block.columns.size();
        for (const Index size : sizes) {
            total += size;
        }
        if (row_count > 1 && total > block.columns.capacity()) {
            block.columns.reserve(std::max(total, 2 * block.columns.size()));
            block.values.reserve(block.columns.capacity());
        }
        for (Index i = 0; i < row_count; ++i) {
            const std::array<Index, 2> offsets{i * capacity, i * capacity + sizes[i]};
            block.add_rows(std::span<const Index>(offsets), columns.get(), values.get());
            sizes[i] = 0;
        }
    }
};

/// Appends the `rows` of a row-major matrix whose rows are `stride` values apart.
template <Number Scalar>
void compress_row_major(const Scalar* data, Index stride, Index column_count,
                        std::span<const Index> rows, RowBlock& block) {
    constexpr Index prefetch_distance = 8 * mask_width;
    RowBuffers<Scalar> buffer{Indices(1)};
    buffer.reserve(column_count + row_padding);
    for (const Index row : rows) {
        const Scalar* const values = data + row * stride;
        Index first = 0;
        for (; first + mask_width <= column_count; first += mask_width) {
            if (first + prefetch_distance + mask_width <= column_count) {
                prefetch_values(values + first + prefetch_distance, mask_width);
            }
            const std::uint64_t mask = compute_half_mask(values + first) |
                                       compute_half_mask(values + first + half_mask_width) << 32U;
            buffer.template append<unroll_count>(0, mask, first, values + first, 1);
        }
        std::uint64_t mask = 0;
        for (Index i = first; i < column_count; ++i) {
            mask |= static_cast<std::uint64_t>(is_nonzero(values[i])) << (i - first);
        }
        buffer.template append<unroll_count>(0, mask, first, values + first, 1);
        buffer.flush(1, block);
    }
}

/// Per row of a column-major tile of at most `half_mask_width` columns, the mask of its nonzeros.
template <Number Scalar>
void compute_row_masks(const Scalar* tile, Index stride, Index column_count,
                       std::span<std::uint32_t> masks) {
    const Index row_count = std::ssize(masks);
    Index first = 0;
    for (; first + lane_count <= row_count; first += lane_count) {
        std::array<std::uint32_t, lane_count> lanes{};
        for (Index column = 0; column < column_count; ++column) {
            const Scalar* const values = tile + column * stride + first;
            for (Index i = 0; i < lane_count; ++i) {
                lanes[i] |= select_bit(values[i], mask_bits[column]);
            }
        }
        std::copy_n(lanes.data(), lane_count, &masks[first]);
    }
    for (; first < row_count; ++first) {
        masks[first] = 0;
        for (Index column = 0; column < column_count; ++column) {
            masks[first] |= select_bit(tile[column * stride + first], mask_bits[column]);
        }
    }
}

/// Selected rows whose masks are computed together.
struct RowWindow {
    RowRange rows;      ///< At most `mask_width` rows of the matrix.
    RowRange selection; ///< The elements of the selection that lie in `rows`.
};

[[nodiscard]] inline std::vector<RowWindow> make_row_windows(std::span<const Index> rows) {
    Index row_end = 0;
    for (const Index row : rows) {
        row_end = std::max(row_end, row + 1);
    }
    std::vector<RowWindow> windows;
    for (Index i = 0; i < std::ssize(rows); ++i) {
        const Index offset = windows.empty() ? -1 : rows[i] - windows.back().rows.first;
        if (offset < 0 || offset >= mask_width) {
            windows.push_back({{rows[i], 1}, {i, 1}});
            continue;
        }
        // Whole groups of lanes are faster than the scalar remainder, even with unselected rows.
        RowWindow& window = windows.back();
        const Index count = (offset / lane_count + 1) * lane_count;
        window.rows.count = std::clamp(count, window.rows.count, row_end - window.rows.first);
        ++window.selection.count;
    }
    return windows;
}

/// Fills the empty `buffers` with the `rows` of a column-major matrix. It works on tiles of one
/// window and `mask_width` columns, which stay in the L1 cache. The hardware cannot predict so many
/// short streams, so the next tile is prefetched while the current one is appended.
template <Number Scalar>
void buffer_column_major(const Scalar* data, Index stride, Index column_count,
                         std::span<const Index> rows, RowBuffers<Scalar>& buffers) {
    constexpr Index group_size = 4;
    constexpr Index output_prefetch_distance = 8;
    const std::vector<RowWindow> windows = make_row_windows(rows);
    std::array<std::uint32_t, mask_width> low_masks{};
    std::array<std::uint32_t, mask_width> high_masks{};
    Index max_size = 0;
    for (Index first = 0; first < column_count; first += mask_width) {
        const Index width = std::min(mask_width, column_count - first);
        if (max_size + width + row_padding > buffers.capacity) {
            // Extrapolates the density so far, with a margin of a quarter.
            const Index estimate = max_size * column_count / std::max<Index>(first, 1) * 5 / 4;
            buffers.reserve(std::min(column_count, estimate + 2 * mask_width) + row_padding);
        }
        for (const RowWindow& window : windows) {
            const Scalar* const tile = data + first * stride + window.rows.first;
            compute_row_masks(tile, stride, std::min(width, half_mask_width),
                              std::span(low_masks.data(), window.rows.count));
            compute_row_masks(tile + std::min(width - 1, half_mask_width) * stride, stride,
                              width - half_mask_width,
                              std::span(high_masks.data(), window.rows.count));

            const bool is_last = &window == &windows.back();
            const RowRange next_rows = is_last ? windows.front().rows : (&window + 1)->rows;
            Index next_column = is_last ? first + mask_width : first;
            const Index next_end = std::min(column_count, next_column + mask_width);
            const Index columns_per_row = (mask_width - 1) / window.selection.count + 1;
            for (Index i = window.selection.first; i < window.selection.end(); ++i) {
                const Index end = std::min(next_end, next_column + columns_per_row);
                for (; next_column < end; ++next_column) {
                    prefetch_values(data + next_column * stride + next_rows.first, next_rows.count);
                }
                buffers.prefetch_row_end(
                    std::min(i + output_prefetch_distance, std::ssize(rows) - 1));
                const Index offset = rows[i] - window.rows.first;
                buffers.template append<group_size>(
                    i, low_masks[offset] | std::uint64_t{high_masks[offset]} << 32U, first,
                    tile + offset, stride);
                max_size = std::max(max_size, buffers.sizes[i]);
            }
        }
    }
}

/// Appends the `rows` of a column-major matrix whose columns are `stride` values apart.
template <Number Scalar>
void compress_column_major(const Scalar* data, Index stride, Index column_count,
                           std::span<const Index> rows, RowBlock& block) {
    // The page faults of new buffers would take longer than the compression.
    thread_local RowBuffers<Scalar> buffers{};
    buffers.sizes.assign(column_major_block_rows, 0);
    for (Index first = 0; first < std::ssize(rows); first += column_major_block_rows) {
        const Index row_count = std::min(column_major_block_rows, std::ssize(rows) - first);
        buffer_column_major(data, stride, column_count, rows.subspan(first, row_count), buffers);
        buffers.flush(row_count, block);
    }
}

} // namespace satl::detail
