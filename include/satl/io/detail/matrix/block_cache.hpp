#pragma once

#include <satl/core/detail/packed_rows.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/row_block.hpp>
#include <satl/io/detail/matrix/row_source.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace satl::detail {

/// Caches blocks of a compressed matrix for later passes, until they fill `limit` bytes.
class BlockCache {
public:
    BlockCache(RowSource source, std::int64_t limit)
        : source_(std::move(source)), blocks_{source_.rows(), source_.block_rows},
          slots_(blocks_.count()), remaining_bytes_(limit) {}

    [[nodiscard]] Index rows() const { return source_.rows(); }
    [[nodiscard]] Index cols() const { return source_.cols(); }

    void read_rows(RowRange range, RowBlock& block) const {
        visit_blocks(range, [&](const PackedRows* cached, Index first_row, RowRange rows) {
            if (cached != nullptr) {
                cached->read_rows(rows, block);
            } else {
                source_.read_rows({first_row + rows.first, rows.count}, block);
            }
        });
    }

    [[nodiscard]] Index scan_rows(RowRange range, ColumnFlags flags,
                                  const ScanVisitor& visit) const {
        PartwiseScan scan(range.first, flags, visit);
        visit_blocks(range, [&](const PackedRows* cached, Index, RowRange rows) {
            scan.scan_part(cached, rows);
        });
        return scan.get_row_count();
    }

private:
    /// Calls visit(block or null, its first row, its part of `range`) for each block in order.
    template <std::invocable<const PackedRows*, Index, RowRange> Visit>
    void visit_blocks(RowRange range, Visit visit) const {
        const Index first = range.first / blocks_.size;
        const Index end = Blocks{range.end(), blocks_.size}.count();
        for (Index i = first; i < end; ++i) {
            const Index first_row = std::max(range.first, blocks_[i].first);
            const Index count = std::min(range.end(), blocks_[i].end()) - first_row;
            visit(get_block(i), blocks_[i].first, RowRange{first_row - blocks_[i].first, count});
        }
    }

    struct Slot {
        std::mutex mutex;
        std::optional<PackedRows> rows;
    };

    /// Null if the cache is full and does not hold the block.
    const PackedRows* get_block(Index index) const {
        Slot& slot = slots_[index];
        // While another thread decompresses this block, this thread takes the next free ones.
        constexpr Index max_read_ahead = 64;
        const Index end = std::min(blocks_.count(), index + max_read_ahead);
        std::unique_lock lock(slot.mutex, std::try_to_lock);
        for (Index next = index + 1; !lock && next < end; ++next) {
            if (const std::unique_lock next_lock(slots_[next].mutex, std::try_to_lock); next_lock) {
                fill_slot(next);
            }
            static_cast<void>(lock.try_lock());
        }
        if (!lock) {
            lock.lock();
        }
        fill_slot(index);
        return slot.rows ? &*slot.rows : nullptr;
    }

    /// Requires the slot's lock.
    void fill_slot(Index index) const {
        if (std::optional<PackedRows>& rows = slots_[index].rows; !rows && remaining_bytes_ > 0) {
            RowBlock block;
            source_.read_rows(blocks_[index], block);
            remaining_bytes_ -= static_cast<std::int64_t>(rows.emplace(block).bytes());
        }
    }

    RowSource source_;
    Blocks blocks_;
    mutable std::vector<Slot> slots_;
    mutable std::atomic<std::int64_t> remaining_bytes_;
};

/// A matrix whose rows are cells, ready to be read in several passes. One that is known to exceed
/// the limit is not cached, since a part would save little time.
[[nodiscard]] inline RowSource cache_if_compressed(const RowSource& cells,
                                                   std::int64_t cache_limit) {
    if (!cells.is_compressed) {
        return cells;
    }
    constexpr Index min_entry_bytes = 3;
    const std::int64_t limit =
        std::min(cache_limit, static_cast<std::int64_t>(get_memory_limit() / 8));
    RowSource cached =
        make_row_source(std::make_shared<BlockCache>(
                            cells, cells.entry_count > limit / min_entry_bytes ? 0 : limit),
                        cells.entry_count);
    cached.is_canonical = cells.is_canonical;
    return cached;
}

} // namespace satl::detail
