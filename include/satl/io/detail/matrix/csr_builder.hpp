#pragma once

#include <satl/core/context.hpp>
#include <satl/core/detail/packed_rows.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/row_block.hpp>
#include <satl/io/detail/matrix/canonicalize_rows.hpp>
#include <satl/io/detail/matrix/row_source.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace satl::detail {

/// Builds a cell-major matrix from entries in any order. Two counting sorts, first by group of
/// cells and then by cell, keep the writes within the processor's cache and the data packed.
class CsrBuilder {
public:
    /// The approximate peak memory of an entry, for rejecting a file by its declared size.
    static constexpr double bytes_per_entry = 6;

    /// Some of the entries of one group of cells.
    struct Tile {
        Index group;
        std::vector<std::uint8_t> cells;
        PackedEntries entries;
    };

    CsrBuilder(Index cell_count, Index gene_count)
        : groups_{cell_count, group_size}, gene_count_(gene_count), tiles_(groups_.count()) {}

    /// Thread-safe. Cells and genes must be in range.
    [[nodiscard]] std::vector<Tile> make_tiles(std::span<const std::int32_t> cells,
                                               std::span<const std::int32_t> genes,
                                               std::span<const double> values) const {
        // A run is a sequence of entries of one group. Runs are sorted instead of entries, so that
        // only the entries of one tile are copied at full width.
        const auto run_starts = std::make_unique_for_overwrite<std::uint32_t[]>(cells.size() + 1);
        std::size_t run_count = 0;
        std::uint32_t previous_group = ~0U;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            run_starts[run_count] = static_cast<std::uint32_t>(i);
            const std::uint32_t group = get_group(cells[i]);
            run_count += static_cast<std::size_t>(group != std::exchange(previous_group, group));
        }
        run_starts[run_count] = static_cast<std::uint32_t>(cells.size());
        Indices ends(groups_.count() + 1);
        for (std::size_t run = 0; run < run_count; ++run) {
            ++ends[get_group(cells[run_starts[run]]) + 1];
        }
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        std::vector<Run> runs(run_count);
        for (std::size_t run = 0; run < run_count; ++run) {
            runs[ends[get_group(cells[run_starts[run]])]++] = {
                run_starts[run], run_starts[run + 1] - run_starts[run]};
        }

        std::vector<Tile> tiles;
        std::vector<std::int32_t> tile_cells;
        std::vector<std::int32_t> tile_genes;
        std::vector<double> tile_values;
        for (Index group = 0, first = 0; group < groups_.count(); first = ends[group++]) {
            if (const auto tile_runs = std::span(runs).subspan(first, ends[group] - first);
                !tile_runs.empty()) {
                const auto cell_runs = gather_runs(cells, tile_runs, tile_cells);
                tiles.push_back({group,
                                 {cell_runs.begin(), cell_runs.end()},
                                 {gather_runs(genes, tile_runs, tile_genes),
                                  gather_runs(values, tile_runs, tile_values)}});
            }
        }
        return tiles;
    }

    /// Returns the size of the tiles in bytes.
    std::size_t add(std::vector<Tile> tiles) {
        std::size_t bytes = 0;
        for (Tile& tile : tiles) {
            bytes += tile.cells.size() + tile.entries.bytes();
            entry_count_ += std::ssize(tile.cells);
            tiles_[tile.group].push_back(std::move(tile));
        }
        return bytes;
    }

    /// Entries with the same cell and gene are summed.
    [[nodiscard]] RowSource finish(const Context& context) {
        const auto matrix = std::make_shared<StackedRows<RowSource>>(gene_count_);
        parallel_fold(
            context, "sorting by cell", groups_.count(),
            [&](Index group) {
                return gene_count_ <= 0x10000 ? sort_group<std::uint16_t>(group)
                                              : sort_group<std::int32_t>(group);
            },
            [&](RowSource rows) { matrix->add(std::move(rows)); });
        return make_row_source(matrix, entry_count_);
    }

private:
    static constexpr std::uint32_t group_size = 256;

    struct Run {
        std::uint32_t first;
        std::uint32_t count;
    };

    [[nodiscard]] static std::uint32_t get_group(std::int32_t cell) {
        return static_cast<std::uint32_t>(cell) / group_size;
    }

    /// The concatenated `runs` of `items`, in `buffer` unless there is only one.
    template <Number T>
    [[nodiscard]] static std::span<const T>
    gather_runs(std::span<const T> items, std::span<const Run> runs, std::vector<T>& buffer) {
        if (runs.size() == 1) {
            return items.subspan(runs[0].first, runs[0].count);
        }
        // Copies of a fixed length overshoot the run, and avoid a mispredicted branch for each.
        constexpr std::size_t step = 16;
        std::size_t size = 0;
        for (const auto [first, count] : runs) {
            if (buffer.size() < size + count + step) {
                buffer.resize(2 * (size + count + step));
            }
            if (first + count + step > items.size()) {
                std::copy_n(&items[first], count, &buffer[size]);
            } else {
                for (std::size_t i = 0; i < count; i += step) {
                    std::memcpy(&buffer[size + i], &items[first + i], step * sizeof(T));
                }
            }
            size += count;
        }
        return std::span(buffer).first(size);
    }

    template <Number Gene> [[nodiscard]] RowSource sort_group(Index group) {
        const std::vector<Tile> tiles = std::move(tiles_[group]);
        Indices offsets(groups_[group].count + 1);
        std::size_t value_bytes = 1;
        for (const Tile& tile : tiles) {
            for (const std::uint8_t cell : tile.cells) {
                ++offsets[cell + 1];
            }
            tile.entries.visit([&](const auto&, const auto& values) {
                value_bytes = std::max(value_bytes, sizeof(values[0]));
            });
        }
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        // Each of these types represents all values of the narrower ones.
        const auto scatter = value_bytes == 1   ? scatter_tiles<Gene, std::uint8_t>
                             : value_bytes == 2 ? scatter_tiles<Gene, std::uint16_t>
                             : value_bytes == 4 ? scatter_tiles<Gene, float>
                                                : scatter_tiles<Gene, double>;
        return scatter(tiles, offsets, gene_count_);
    }

    template <Number Gene, Number Value>
    [[nodiscard]] static RowSource scatter_tiles(const std::vector<Tile>& tiles,
                                                 const Indices& offsets, Index gene_count) {
        const auto genes = std::make_shared_for_overwrite<Gene[]>(offsets.back());
        const auto values = std::make_shared_for_overwrite<Value[]>(offsets.back());
        Indices next = offsets;
        for (const Tile& tile : tiles) {
            tile.entries.visit([&](const auto& tile_genes, const auto& tile_values) {
                scatter_entries(std::span(tile.cells), tile_genes.data(), tile_values.data(),
                                next.data(), genes.get(), values.get());
            });
        }
        const Index row_count = std::ssize(offsets) - 1;
        bool is_canonical = !contains_zero<Value>(std::span(values.get(), offsets.back()));
        for (Index row = 0; is_canonical && row < row_count; ++row) {
            const Index count = offsets[row + 1] - offsets[row];
            is_canonical = are_canonical_columns<Gene>(std::span(genes.get() + offsets[row], count),
                                                       gene_count);
        }
        RowSource rows{row_count, gene_count,
                       [genes, values, offsets](RowRange range, RowBlock& block) {
                           block.add_rows(std::span(offsets).subspan(range.first, range.count + 1),
                                          genes.get(), values.get());
                       }};
        if (is_canonical) {
            rows.scan = [genes, values, offsets](RowRange range, ColumnFlags flags,
                                                 const ScanVisitor& visit) {
                return scan_compressed_rows(offsets.data(), genes.get(), values.get(), range, flags,
                                            visit);
            };
        } else {
            RowBlock block;
            rows.read_rows({0, row_count}, block);
            static_cast<void>(RowCanonicalizer(gene_count).canonicalize_block(block, 0));
            rows.read = [packed_rows = PackedRows(block)](RowRange range, RowBlock& out) {
                packed_rows.read_rows(range, out);
            };
        }
        return rows;
    }

    /// Raw pointers, because a store of a byte could alias the members of a vector.
    template <Number InputGene, Number InputValue, Number Gene, Number Value>
    static void scatter_entries(std::span<const std::uint8_t> cells, const InputGene* input_genes,
                                const InputValue* input_values, Index* next, Gene* genes,
                                Value* values) {
        if constexpr (sizeof(InputGene) <= sizeof(Gene) && sizeof(InputValue) <= sizeof(Value)) {
            for (std::size_t i = 0; i < cells.size(); ++i) {
                const Index position = next[cells[i]]++;
                genes[position] = input_genes[i];
                values[position] = input_values[i];
            }
        }
    }

    Blocks groups_;
    Index gene_count_;
    Index entry_count_ = 0;
    std::vector<std::vector<Tile>> tiles_;
};

/// Reads a gene-major matrix once, and holds it in memory in cell-major order.
[[nodiscard]] inline RowSource transpose_in_memory(const RowSource& genes, MemoryBudget budget,
                                                   const Context& context) {
    budget.require(static_cast<double>(genes.entry_count) * CsrBuilder::bytes_per_entry);
    CsrBuilder builder(genes.cols(), genes.rows());
    // Several entries per cell in a block amortize the overhead of its tiles.
    const Index min_block_rows =
        genes.entry_count > 0 ? 4 * genes.cols() * genes.rows() / genes.entry_count : 0;
    const Blocks blocks{genes.rows(), std::max(genes.block_rows, min_block_rows)};
    double merged_count = 0;
    parallel_fold(
        context, "reading genes", blocks.count(),
        [&](Index index) {
            RowBlock block;
            genes.read_rows(blocks[index], block);
            std::vector<std::int32_t> entry_genes;
            entry_genes.reserve(block.columns.size());
            for (Index i = 0; i < block.rows(); ++i) {
                entry_genes.resize(block.offsets[i + 1],
                                   static_cast<std::int32_t>(blocks[index].first + i));
            }
            return builder.make_tiles(block.columns, entry_genes, block.values);
        },
        [&](std::vector<CsrBuilder::Tile> tiles) {
            budget.add_usage(builder.add(std::move(tiles)),
                             ++merged_count / static_cast<double>(blocks.count()));
        });
    return builder.finish(context);
}

} // namespace satl::detail
