#include <satl/core/sampling.hpp>

#include <satl/core/detail/packed_rows.hpp>

namespace satl {

namespace detail {

/// Holds rows that a Dataset has returned, and so checked.
struct SampledRows : PackedMatrix {
    using PackedMatrix::PackedMatrix;

    static constexpr bool holds_validated_rows = true;
};

} // namespace detail

SATL_INLINE Indices draw_systematic_sample(const Indices& items, Index count, Random random) {
    const Index size = std::ssize(items);
    const Blocks runs{std::min(count, size), 8};
    Indices sample;
    for (Index i = 0; i < runs.count(); ++i) {
        const Index first = runs[i].first * size / runs.rows;
        const Index max_offset = runs[i].end() * size / runs.rows - first - runs[i].count;
        const auto start = items.begin() + first + random.uniform_index(max_offset + 1);
        sample.insert(sample.end(), start, start + runs[i].count);
    }
    return sample;
}

SATL_INLINE Dataset sample_dataset(const Dataset& data, const Indices& cells, Index max_count,
                                   const Context& context) {
    if (std::ssize(cells) <= max_count) {
        return data.select_cells(cells);
    }
    const Dataset sample = data.select_cells(
        draw_systematic_sample(cells, max_count, Random(context.seed, "sample of cells")));
    detail::SampledRows packed_rows(sample.gene_count());
    // Small blocks are packed while they are in the L2 cache.
    const Blocks blocks{sample.cell_count(), std::max<Index>(16, sample.min_block_rows())};
    parallel_fold(
        context, "sampling cells", blocks.count(),
        [&](Index block) { return detail::PackedRows(sample.read(blocks[block])); },
        [&](detail::PackedRows part) { packed_rows.add(std::move(part)); });
    return {std::move(packed_rows), sample.info()};
}

} // namespace satl
