#pragma once

#include <satl/core/context.hpp>
#include <satl/core/parallel.hpp>
#include <satl/project/detail/neural/sparse_cell.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

// The input and output layers are processed in tiles of genes and chunks of cells, so that weights,
// outputs and gradients stay in cache from the first product to the update.
namespace satl::detail::nn {

inline constexpr Index tile_size = 72;
inline constexpr Index chunk_size = 64;

using Batch = std::vector<const SparseCell*>;

[[nodiscard]] inline Batch make_batch(const std::vector<SparseCell>& cells,
                                      const Indices& indices) {
    Batch batch;
    for (const Index cell : indices) {
        batch.push_back(&cells[cell]);
    }
    return batch;
}

/// A nonzero value with its indices within a tile and a chunk.
struct TileEntry {
    std::uint16_t gene = 0;
    std::uint16_t cell = 0;
    float value = 0;
};

/// The values of a chunk of cells, sorted by tile. Looking a tile up in each cell would miss the
/// cache every few values.
class TiledChunk {
public:
    void assign(const Batch& batch, RowRange cells, Index gene_count) {
        offsets_.assign(Blocks{gene_count, tile_size}.count() + 2, 0);
        totals_.clear();
        for (const SparseCell* const cell : std::span(batch).subspan(cells.first, cells.count)) {
            double total = 0;
            for (const Entry entry : *cell) {
                ++offsets_[get_tile_index(entry) + 2];
                total += entry.value;
            }
            totals_.push_back(static_cast<float>(total));
        }
        std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
        entries_.resize(offsets_.back());
        for (Index i = 0; i < cells.count; ++i) {
            for (const Entry entry : *batch[cells.first + i]) {
                const std::uint32_t tile = get_tile_index(entry);
                entries_[offsets_[tile + 1]++] = {
                    static_cast<std::uint16_t>(entry.gene - tile * tile_size),
                    static_cast<std::uint16_t>(i), entry.value};
            }
        }
    }

    [[nodiscard]] std::span<const TileEntry> get_tile_entries(RowRange tile) const {
        const Index i = tile.first / tile_size;
        return {entries_.data() + offsets_[i], entries_.data() + offsets_[i + 1]};
    }

    /// The sum of each cell's values.
    [[nodiscard]] const std::vector<float>& totals() const { return totals_; }

private:
    static std::uint32_t get_tile_index(Entry entry) {
        return static_cast<std::uint32_t>(entry.gene) / std::uint32_t{tile_size};
    }

    std::vector<TileEntry> entries_;
    Indices offsets_;
    std::vector<float> totals_;
};

using TiledBatch = std::vector<TiledChunk>;

/// Tiles in a fixed number of groups. A group is one task with partial sums of its own, so the
/// order of additions is the same on any number of threads.
class GeneTiles {
public:
    explicit GeneTiles(Index gene_count) : tiles_{gene_count, tile_size} {}

    [[nodiscard]] Index count() const { return tiles_.count(); }
    [[nodiscard]] Index group_count() const { return std::min<Index>(count(), 8); }

    void for_each_group(const Context& context,
                        const std::function<void(Index, std::span<const RowRange>)>& task) const {
        parallel_for(context.without_callbacks(), "", group_count(), [&](Index group) {
            std::vector<RowRange> tiles;
            for (Index i = group * count() / group_count();
                 i < (group + 1) * count() / group_count(); ++i) {
                tiles.push_back(tiles_[i]);
            }
            task(group, tiles);
        });
    }

private:
    Blocks tiles_;
};

} // namespace satl::detail::nn
