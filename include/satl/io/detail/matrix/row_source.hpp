#pragma once

#include <satl/core/cell_matrix.hpp>
#include <satl/core/detail/row_filter.hpp>
#include <satl/core/detail/stacked_rows.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace satl::detail {

/// About this many entries per block amortize a task and fit the last-level cache.
inline constexpr Index entries_per_block = Index{1} << 18U;

[[nodiscard]] inline Index compute_block_rows(Index row_count, Index entry_count) {
    return 1 + row_count / (1 + entry_count / entries_per_block);
}

/// A type-erased matrix of a file. Its rows may be cells or genes.
struct RowSource {
    Index row_count = 0;
    Index column_count = 0;
    std::function<void(RowRange, RowBlock&)> read{};
    Index block_rows = 512;     ///< Reading is efficient in whole blocks of this many rows.
    bool is_compressed = false; ///< Whether reading a row again costs more than caching it.
    Index entry_count = 0;      ///< The number of nonzeros, or 0 if that is not known.
    Index min_read_rows = 1;    ///< Smaller reads are slow, because each takes a lock.
    bool is_canonical = false;  ///< Whether the columns of each row are distinct and in range.
    RowScan scan{};             ///< May be empty.

    [[nodiscard]] Index rows() const { return row_count; }
    [[nodiscard]] Index cols() const { return column_count; }
    [[nodiscard]] bool has_canonical_rows() const { return is_canonical; }
    [[nodiscard]] Index min_block_rows() const { return min_read_rows; }

    [[nodiscard]] Index scan_rows(RowRange range, ColumnFlags flags,
                                  const ScanVisitor& visit) const {
        return scan ? scan(range, flags, visit) : 0;
    }

    void read_rows(RowRange range, RowBlock& block) const {
        // Untouched capacity costs no memory, and a reallocation would copy the block.
        if (block.values.empty() && row_count > 0) {
            const Index capacity =
                std::min(entry_count, 2 * (entry_count / row_count) * range.count);
            block.columns.reserve(capacity);
            block.values.reserve(capacity);
        }
        read(range, block);
    }
};

template <CellMatrix M>
[[nodiscard]] RowSource make_row_source(const std::shared_ptr<M>& matrix, Index entry_count = 0) {
    RowSource source{
        .row_count = matrix->rows(),
        .column_count = matrix->cols(),
        .read = [matrix](RowRange range, RowBlock& block) { matrix->read_rows(range, block); },
        .entry_count = entry_count};
    if constexpr (ScansRows<M>) {
        source.scan = std::bind_front(&M::scan_rows, matrix);
    }
    return source;
}

/// Column j becomes column `new_columns[j]` of `count`, or is dropped where that is negative.
[[nodiscard]] inline RowSource remap_columns(RowSource source,
                                             std::vector<std::int32_t> new_columns, Index count) {
    source.column_count = count;
    source.scan = nullptr;
    std::vector<std::int32_t> kept_columns = new_columns;
    std::erase_if(kept_columns, [](std::int32_t column) { return column < 0; });
    std::ranges::sort(kept_columns);
    source.is_canonical =
        source.is_canonical && std::ranges::adjacent_find(kept_columns) == kept_columns.end();
    source.read = [read = std::move(source.read),
                   new_columns = std::move(new_columns)](RowRange range, RowBlock& block) {
        read(range, block);
        block.rewrite_last_rows(range.count,
                                [&](Index, SparseRow row, std::int32_t* columns, double* values) {
                                    Index kept_count = 0;
                                    for (Index i = 0; i < row.size(); ++i) {
                                        columns[kept_count] = new_columns[row.columns[i]];
                                        values[kept_count] = row.values[i];
                                        kept_count += static_cast<Index>(columns[kept_count] >= 0);
                                    }
                                    return kept_count;
                                });
    };
    return source;
}

} // namespace satl::detail
