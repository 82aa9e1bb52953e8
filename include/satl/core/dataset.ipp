#include <satl/core/dataset.hpp>

namespace satl {
namespace detail {

/// In each of the last `row_count` rows, adds every repeated column to its first occurrence.
inline void sum_duplicate_entries(RowBlock& block, Index row_count, Index column_count) {
    // Per column, its index in the current row, if the entry there confirms it.
    std::vector<std::int32_t> entry_of_column(column_count);
    block.rewrite_last_rows(row_count,
                            [&](Index, SparseRow row, std::int32_t* columns, double* values) {
                                std::int32_t size = 0;
                                for (Index k = 0; k < row.size(); ++k) {
                                    std::int32_t& entry = entry_of_column[row.columns[k]];
                                    if (entry < size && columns[entry] == row.columns[k]) {
                                        values[entry] += row.values[k];
                                    } else {
                                        entry = size++;
                                        columns[entry] = row.columns[k];
                                        values[entry] = row.values[k];
                                    }
                                }
                                return size;
                            });
}

} // namespace detail

SATL_INLINE Dataset::Dataset(detail::MatrixReader reader, DatasetInfo info)
    : reader_(std::make_shared<const detail::MatrixReader>(std::move(reader))),
      info_(std::make_shared<const DatasetInfo>(std::move(info))) {
    constexpr Index max_gene_count = std::numeric_limits<std::int32_t>::max();
    if (cell_count() < 0 || gene_count() < 0 || gene_count() > max_gene_count) {
        throw InputError("{}: rows() must be at least 0 and cols() in [0, {}], got {} and {}",
                         info_->origin, max_gene_count, cell_count(), gene_count());
    }
    validate_name_count(info_->genes, gene_count(), "gene");
    validate_name_count(info_->cells, cell_count(), "cell");
}

SATL_INLINE void Dataset::read(RowRange range, RowBlock& block) const {
    block.clear();
    append_rows(range, block);
}

SATL_INLINE RowBlock Dataset::read(RowRange range) const {
    RowBlock block;
    read(range, block);
    return block;
}

SATL_INLINE void Dataset::read_dense(RowRange range, std::span<double> values) const {
    const Index width = gene_count();
    if (std::ssize(values) != range.count * width) {
        throw InputError("values must have {} elements, got {}", range.count * width,
                         values.size());
    }
    if (reader_->read_dense_rows) {
        reader_->read_dense_rows(range, values);
        if (const Index i = find_invalid_value(values); i < std::ssize(values)) {
            throw_invalid_value(range.first + i / width, i % width, values[i]);
        }
        return;
    }
    const RowBlock block = read(range);
    std::fill_n(values.data(), values.size(), 0.0);
    for (Index i = 0; i < range.count; ++i) {
        for (Index k = block.offsets[i]; k < block.offsets[i + 1]; ++k) {
            values[i * width + block.columns[k]] += block.values[k];
        }
    }
}

SATL_INLINE Dataset Dataset::with_info(DatasetInfo info) const {
    return {*reader_, std::move(info)};
}

SATL_INLINE Dataset Dataset::transform_rows(
    Names genes, ValueKind kind, std::function<void(RowRange, RowBlock&)> rewrite) const {
    const Index gene_count = std::ssize(genes);
    return transform_rows({std::move(genes), info_->cells, kind, info_->origin}, gene_count,
                          std::move(rewrite));
}

SATL_INLINE Dataset Dataset::transform_rows(
    DatasetInfo info, Index gene_count, std::function<void(RowRange, RowBlock&)> rewrite) const {
    return {make_view_reader(gene_count, std::move(rewrite)), std::move(info)};
}

SATL_INLINE Dataset Dataset::transform_rows(std::function<void(RowRange, RowBlock&)> rewrite,
                                            detail::RowScan scan) const {
    detail::MatrixReader reader = make_view_reader(gene_count(), std::move(rewrite));
    reader.scan_rows = std::move(scan);
    Dataset view = *this;
    view.reader_ = std::make_shared<const detail::MatrixReader>(std::move(reader));
    return view;
}

SATL_INLINE detail::MatrixReader
Dataset::make_view_reader(Index gene_count,
                          std::function<void(RowRange, RowBlock&)> rewrite) const {
    detail::MatrixReader reader{.row_count = cell_count(),
                                .column_count = gene_count,
                                .min_block_rows = min_block_rows(),
                                .is_validated = true};
    reader.read_rows = [parent = *this, transform = std::move(rewrite)](RowRange range,
                                                                        RowBlock& block) {
        parent.append_rows(range, block);
        transform(range, block);
    };
    return reader;
}

SATL_INLINE Dataset Dataset::select_cells(Indices cells) const {
    DatasetInfo info{.genes = info_->genes,
                     .kind = info_->kind,
                     .origin = info_->origin,
                     .is_peak_matrix = info_->is_peak_matrix};
    for (const Index cell : cells) {
        if (cell < 0 || cell >= cell_count()) {
            throw InputError("{} has no cell at index {}", info_->origin, cell);
        }
        info.cells.push_back(cell_name(cell));
    }
    const auto selection = std::make_shared<const Indices>(std::move(cells));
    const auto read_parent_rows = [parent = reader_](std::span<const Index> rows, RowBlock& block) {
        if (parent->read_selected_rows) {
            parent->read_selected_rows(rows, block);
        } else {
            detail::visit_runs(rows, [&](RowRange run) {
                const bool is_first_run = block.rows() == 0;
                parent->read_rows(run, block);
                if (is_first_run && run.count < std::ssize(rows)) {
                    // Untouched capacity costs no memory, and a reallocation would copy the block.
                    block.columns.reserve(2 * block.columns.size() * rows.size() / run.count);
                    block.values.reserve(block.columns.capacity());
                }
            });
        }
    };
    detail::MatrixReader reader{
        .row_count = std::ssize(*selection),
        .column_count = gene_count(),
        .read_rows =
            [=](RowRange range, RowBlock& block) {
                read_parent_rows(std::span(*selection).subspan(range.first, range.count), block);
            },
        .read_selected_rows =
            [=](std::span<const Index> rows, RowBlock& block) {
                read_parent_rows(gather(*selection, Indices(rows.begin(), rows.end())), block);
            },
        .min_block_rows = min_block_rows(),
        .is_validated = reader_->is_validated,
        .is_canonical = reader_->is_canonical};
    if (reader_->scan_rows) {
        reader.scan_rows = [selection, parent = reader_](RowRange range, detail::ColumnFlags flags,
                                                         const detail::ScanVisitor& visit) {
            detail::PartwiseScan scan(range.first, flags, visit);
            detail::visit_runs(std::span(*selection).subspan(range.first, range.count),
                               [&](RowRange run) { scan.scan_part(parent.get(), run); });
            return scan.get_row_count();
        };
    }
    if (reader_->read_dense_rows) {
        reader.read_dense_rows = [selection, parent = reader_](RowRange range,
                                                               std::span<double> values) {
            detail::visit_runs(
                std::span(*selection).subspan(range.first, range.count), [&](RowRange run) {
                    parent->read_dense_rows(run, values.first(run.count * parent->column_count));
                    values = values.subspan(run.count * parent->column_count);
                });
        };
    }
    return {std::move(reader), std::move(info)};
}

SATL_INLINE void Dataset::validate_name_count(const Names& names, Index count,
                                              std::string_view noun) const {
    if (!names.empty() && std::ssize(names) != count) {
        throw InputError("{} has {} but {} {} names; rows must be cells, and columns genes",
                         info_->origin, format_count(count, noun), names.size(), noun);
    }
}

SATL_INLINE void Dataset::append_rows(RowRange range, RowBlock& block) const {
    const Index first_row = block.rows();
    reader_->read_rows(range, block);
    if (block.rows() != first_row + range.count) {
        throw InputError(
            "{}: read_rows appended {} rows, expected {}; call end_row() once per cell",
            info_->origin, block.rows() - first_row, range.count);
    }
    bool is_sorted = true;
    for (Index i = 0; !reader_->is_validated && i < range.count; ++i) {
        const SparseRow row = block.row(first_row + i);
        is_sorted = (reader_->is_canonical || validate_columns(range.first + i, row)) && is_sorted;
        if (const Index k = find_invalid_value(row.values); k < row.size()) {
            throw_invalid_value(range.first + i, row.columns[k], row.values[k]);
        }
    }
    if (!is_sorted) {
        detail::sum_duplicate_entries(block, range.count, gene_count());
    }
}

SATL_INLINE bool Dataset::validate_columns(Index cell, SparseRow row) const {
    if (row.size() == 0) {
        return true;
    }
    // Without an early exit, the loop vectorises. A negative column wraps around.
    auto max_column = static_cast<std::uint32_t>(row.columns[0]);
    std::uint32_t inversion_count = 0;
    for (Index k = 1; k < row.size(); ++k) {
        max_column = std::max(max_column, static_cast<std::uint32_t>(row.columns[k]));
        inversion_count += static_cast<std::uint32_t>(row.columns[k] <= row.columns[k - 1]);
    }
    if (max_column >= gene_count()) {
        throw InputError(
            "{}: cell {} has an entry outside the {} columns; the sparse indices are damaged",
            info_->origin, cell_name(cell), gene_count());
    }
    return inversion_count == 0;
}

SATL_INLINE void Dataset::throw_invalid_value(Index cell, Index gene, double value) const {
    throw InputError("{}: cell {}, column {} holds {}; remove the cell or replace the "
                     "value with a finite number",
                     info_->origin, cell_name(cell), gene_name(gene), format_number(value));
}

SATL_INLINE void for_each_block(const Dataset& data, const Context& context, std::string_view step,
                                const std::function<void(RowRange, RowBlock&)>& visit) {
    parallel_for(context, step, get_row_blocks(data), [&](RowRange range) {
        RowBlock block = data.read(range);
        visit(range, block);
    });
}

SATL_INLINE void for_each_row(const Dataset& data, RowRange range,
                              const std::function<void(Index, SparseRow)>& visit) {
    const Index rows_per_read = std::max<Index>(8, data.min_block_rows());
    RowBlock block;
    for (Index first = range.first; first < range.end(); first += rows_per_read) {
        data.read({first, std::min(rows_per_read, range.end() - first)}, block);
        for (Index i = 0; i < block.rows(); ++i) {
            visit(first + i, block.row(i));
        }
    }
}

SATL_INLINE void for_each_cell(const Dataset& data, const Context& context, std::string_view step,
                               const std::function<void(Index, SparseRow)>& visit) {
    parallel_for(context, step, get_row_blocks(data),
                 [&](RowRange range) { for_each_row(data, range, visit); });
}

SATL_INLINE void
for_each_batch(const Dataset& data, const Context& context, std::string_view step, Index size,
               const std::function<void(RowRange, std::span<const RowBlock>)>& visit) {
    const Blocks batches{data.cell_count(), size};
    std::vector<RowBlock> parts;
    for (Index i = 0; i < batches.count(); ++i) {
        context.report({step, i, batches.count()});
        const Blocks blocks{batches[i].count, std::max<Index>(1, size / 16)};
        parts.resize(blocks.count());
        parallel_for(context.without_callbacks(), "", blocks.count(), [&](Index part) {
            data.read({batches[i].first + blocks[part].first, blocks[part].count}, parts[part]);
        });
        visit(batches[i], parts);
    }
    context.report({step, batches.count(), batches.count()});
}

SATL_INLINE Matrix to_dense(const Dataset& data, const Context& context) {
    Matrix dense(data.cell_count(), data.gene_count());
    parallel_for(context, "reading features", get_row_blocks(data), [&](RowRange range) {
        data.read_dense(range, std::span(dense.data() + range.first * dense.cols(),
                                         range.count * dense.cols()));
    });
    return dense;
}

} // namespace satl
