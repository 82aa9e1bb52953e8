#pragma once

#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/stored_array.hpp>
#include <satl/io/detail/hdf5/values.hpp>
#include <satl/io/detail/matrix/canonicalize_rows.hpp>
#include <satl/io/detail/matrix/row_source.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace satl::detail::h5 {

/// The datasets `data`, `indices` and `indptr` of a group, as compressed rows.
class SparseMatrix {
public:
    SparseMatrix(const Node& group, Index rows, Index cols)
        : cols_(cols), columns_(group["indices"]), values_(group["data"]),
          offsets_(Values(group["indptr"]).read_integers()) {
        if (std::ssize(offsets_) != rows + 1) {
            group.throw_error("has {} offsets in indptr, where its shape needs {}", offsets_.size(),
                              rows + 1);
        }
        if (offsets_.front() != 0 || !std::ranges::is_sorted(offsets_) ||
            offsets_.back() != values_.rows() || columns_.rows() != values_.rows() ||
            columns_.cols() != 1 || values_.cols() != 1) {
            group.throw_error(
                "has {} values and {} indices, but indptr does not increase from 0 to that number",
                values_.rows(), columns_.rows());
        }
    }

    [[nodiscard]] Index rows() const { return std::ssize(offsets_) - 1; }
    [[nodiscard]] Index cols() const { return cols_; }
    [[nodiscard]] Index entry_count() const { return offsets_.back(); }
    [[nodiscard]] bool is_compressed() const {
        return columns_.is_compressed() || values_.is_compressed();
    }

    [[nodiscard]] bool reads_without_lock() const {
        return columns_.reads_without_lock() && values_.reads_without_lock();
    }

    void read_rows(RowRange range, RowBlock& block) const {
        // Where the layout allows, a few rows at a time, which are checked while in the cache.
        const Index step = reads_without_lock() ? get_cached_row_count() : range.count;
        RowCanonicalizer canonicalizer(cols_);
        for (Index row = range.first; row < range.end(); row += step) {
            const Index first_row = block.rows();
            const bool has_zeros = append_rows({row, std::min(step, range.end() - row)}, block);
            if (!canonicalizer.canonicalize_block(block, first_row, has_zeros)) {
                columns_.node().throw_error("holds an index outside 0 to {}", cols_ - 1);
            }
        }
        values_.node().file().require_unchanged();
    }

    /// See RowScan.
    [[nodiscard]] Index scan_rows(RowRange range, ColumnFlags flags,
                                  const ScanVisitor& visit) const {
        if (!reads_without_lock()) {
            return 0;
        }
        RowFilter filter(flags);
        std::array<Buffer, 2> buffers;
        Index row = range.first;
        for (bool is_complete = true; is_complete && row < range.end();) {
            const RowRange rows{row, std::min(get_cached_row_count(), range.end() - row)};
            const RowRange entries = get_entry_range(rows);
            const auto slice = [&](auto items) {
                return items.subspan(offsets_[row] - entries.first,
                                     offsets_[row + 1] - offsets_[row]);
            };
            std::function<bool()> select_columns = [] { return false; };
            columns_.read_at_once(entries, buffers[0], [&]<Number T>(std::span<const T> columns) {
                if constexpr (std::integral<T> && sizeof(T) >= sizeof(std::int32_t)) {
                    select_columns = [&, columns] { return filter.select_columns(slice(columns)); };
                }
            });
            values_.read_at_once(entries, buffers[1], [&](auto values) {
                while (row < rows.end() && select_columns() &&
                       filter.visit_row(row, slice(values), visit)) {
                    ++row;
                }
            });
            is_complete = row == rows.end();
        }
        values_.node().file().require_unchanged();
        return row - range.first;
    }

private:
    /// So many rows stay in the L2 cache.
    [[nodiscard]] Index get_cached_row_count() const {
        return 1 + compute_block_rows(rows(), entry_count()) / 16;
    }

    [[nodiscard]] RowRange get_entry_range(RowRange rows) const {
        return {offsets_[rows.first], offsets_[rows.end()] - offsets_[rows.first]};
    }

    /// Returns whether any stored value is zero.
    [[nodiscard]] bool append_rows(RowRange range, RowBlock& block) const {
        const Index offset_delta = std::ssize(block.columns) - offsets_[range.first];
        for (Index row = range.first; row < range.end(); ++row) {
            block.offsets.push_back(offsets_[row + 1] + offset_delta);
        }
        columns_.read(get_entry_range(range), [&]<Number T>(std::span<const T> columns) {
            if constexpr (std::integral<T> && sizeof(T) <= sizeof(std::int32_t)) {
                block.columns.append_range(columns);
            } else {
                // Clamped, or narrowing might bring a damaged index back into range.
                block.columns.resize(block.columns.size() + columns.size());
                std::transform(columns.begin(), columns.end(), block.columns.end() - columns.size(),
                               [limit = static_cast<T>(cols_)](T column) {
                                   return static_cast<std::int32_t>(
                                       column >= 0 ? std::min(column, limit) : limit);
                               });
            }
        });
        bool has_zeros = false;
        values_.read(get_entry_range(range), [&](auto values) {
            has_zeros = has_zeros || contains_zero(values);
            block.values.append_range(values);
        });
        return has_zeros;
    }

    Index cols_;
    StoredArray columns_;
    StoredArray values_;
    Integers offsets_;
};

[[nodiscard]] inline RowSource open_sparse_matrix(const Node& group, Index rows, Index cols) {
    const auto matrix = std::make_shared<const SparseMatrix>(group, rows, cols);
    RowSource source = make_row_source(matrix, matrix->entry_count());
    source.block_rows = compute_block_rows(rows, matrix->entry_count());
    source.is_compressed = matrix->is_compressed();
    source.min_read_rows = matrix->reads_without_lock() ? 1 : 64;
    source.is_canonical = true;

    return source;
}

template <Number T> void append_nonzeros(std::span<const T> row, RowBlock& block) {
    const Index start = std::ssize(block.values);
    // Without branches, since zeros can't be predicted: each value overwrites the zero before it.
    const Index end = start + std::ssize(row) - std::ranges::count(row, T{0});
    block.columns.resize(end + 1);
    block.values.resize(end + 1);
    std::int32_t* next = block.columns.data() + start;
    for (std::int32_t column = 0; column < std::ssize(row); ++column) {
        *next = column;
        next += static_cast<Index>(row[column] != 0);
    }
    for (Index entry = start; entry < end; ++entry) {
        block.values[entry] = static_cast<double>(row[block.columns[entry]]);
    }
    block.columns.pop_back();
    block.values.pop_back();
    block.end_row();
}

[[nodiscard]] inline RowSource open_dense_matrix(const Node& dataset) {
    const auto array = std::make_shared<const StoredArray>(dataset);
    const Index cols = array->cols();
    if (cols == 0) {
        throw InputError("{} has no columns", dataset.format_location());
    }
    const auto read = [array, cols](RowRange range, RowBlock& block) {
        array->read(range, [&](auto values) {
            for (Index first = 0; first < std::ssize(values); first += cols) {
                append_nonzeros(values.subspan(first, cols), block);
            }
        });
        array->node().file().require_unchanged();
    };
    const Index chunk_rows = std::max<Index>(1, array->chunk_rows());
    const Index block_rows = chunk_rows * (1 + 4 * entries_per_block / cols / chunk_rows);
    return {array->rows(), cols, read, block_rows, array->is_compressed()};
}

} // namespace satl::detail::h5
