#pragma once

#include <satl/core/cell_matrix.hpp>
#include <satl/core/config.hpp>
#include <satl/core/detail/row_filter.hpp>
#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace satl {

/// The scale of the values of a matrix.
enum class ValueKind : std::uint8_t {
    automatic, ///< Counts or log values; detected from the values.
    counts,    ///< Proportional to molecules or reads; fractions are fine.
    log,       ///< log(1 + normalised counts).
    features,  ///< Ready features, such as principal components.
};

struct DatasetInfo {
    Names genes{}; ///< Without names, genes are matched by position.
    Names cells{};
    ValueKind kind = ValueKind::automatic;
    std::string origin = "the matrix"; ///< The name of the data in messages, such as its file name.
    bool is_peak_matrix = false;       ///< Whether the columns are known to be chromatin peaks.
};

namespace detail {

/// A CellMatrix with its type erased. Of the functions, all but `read_rows` may be empty.
struct MatrixReader {
    Index row_count = 0;
    Index column_count = 0;
    std::function<void(RowRange, RowBlock&)> read_rows{};
    std::function<void(std::span<const Index>, RowBlock&)> read_selected_rows{};
    std::function<void(RowRange, std::span<double>)> read_dense_rows{};
    RowScan scan_rows{};
    Index min_block_rows = 1;
    bool is_validated = false; ///< Whether `read_rows` returns only valid entries.
    bool is_canonical = false; ///< Whether the columns of each row are distinct and in range.
};

template <CellMatrix M>
[[nodiscard]] MatrixReader erase_matrix_type(const std::shared_ptr<const M>& matrix) {
    MatrixReader reader{
        static_cast<Index>(matrix->rows()), static_cast<Index>(matrix->cols()),
        [matrix](RowRange range, RowBlock& block) { matrix->read_rows(range, block); }};
    if constexpr (requires(std::span<const Index> rows, RowBlock& block) {
                      matrix->read_selected_rows(rows, block);
                  }) {
        reader.read_selected_rows = [matrix](std::span<const Index> rows, RowBlock& block) {
            matrix->read_selected_rows(rows, block);
        };
    }
    if constexpr (requires(std::span<double> values) {
                      matrix->read_dense_rows(RowRange{}, values);
                  }) {
        reader.read_dense_rows = [matrix](RowRange range, std::span<double> values) {
            matrix->read_dense_rows(range, values);
        };
    }
    if constexpr (ScansRows<M>) {
        reader.scan_rows = [matrix](RowRange range, ColumnFlags flags, const ScanVisitor& visit) {
            return matrix->scan_rows(range, flags, visit);
        };
    }
    if constexpr (requires { requires M::holds_validated_rows; }) {
        reader.is_validated = true;
    }
    if constexpr (requires { matrix->min_block_rows(); }) {
        reader.min_block_rows = static_cast<Index>(matrix->min_block_rows());
    }
    if constexpr (requires { matrix->has_canonical_rows(); }) {
        reader.is_canonical = matrix->has_canonical_rows();
    }
    return reader;
}

template <class M> [[nodiscard]] MatrixReader make_matrix_reader(M&& matrix) {
    using Object = std::remove_cvref_t<M>;
    if constexpr (!CellMatrix<Object>) {
        static_assert(HasRowCount<Object>, "a CellMatrix needs `Index rows() const`");
        static_assert(HasColumnCount<Object>, "a CellMatrix needs `Index cols() const`");
        static_assert(ReadsRows<Object>,
                      "a CellMatrix needs `void read_rows(RowRange, RowBlock&) const`");
        return {};
    } else if constexpr (EigenDense<Object>) {
        return erase_matrix_type(borrow_or_own(adapt_dense(std::forward<M>(matrix))));
    } else if constexpr (EigenSparse<Object>) {
        return erase_matrix_type(borrow_or_own(adapt_sparse(std::forward<M>(matrix))));
    } else if constexpr (requires { requires Object::is_view; }) {
        return erase_matrix_type(borrow_or_own(Object(matrix)));
    } else {
        return erase_matrix_type(borrow_or_own(std::forward<M>(matrix)));
    }
}

/// Lacks at most one member of CellMatrix, so that a static_assert can name that member.
template <class M>
concept CellMatrixCandidate = (HasRowCount<M> && HasColumnCount<M>) ||
                              (ReadsRows<M> && (HasRowCount<M> || HasColumnCount<M>));

} // namespace detail

/// A CellMatrix with its names. Copies of a Dataset share the values.
///
/// - An lvalue matrix is borrowed: it must outlive the Dataset and keep its size.
/// - An rvalue matrix is moved in, and a temporary Eigen expression is evaluated.
/// - A view (Eigen::Map, a named block or transpose, CsrView) is copied; its values are borrowed.
/// - A column-major sparse matrix is converted to a row-major copy.
class Dataset {
public:
    template <class M>
        requires detail::CellMatrixCandidate<std::remove_cvref_t<M>>
    // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
    Dataset(M&& matrix, DatasetInfo info = {})
        : Dataset(detail::make_matrix_reader(std::forward<M>(matrix)), std::move(info)) {}

    [[nodiscard]] Index cell_count() const { return reader_->row_count; }
    [[nodiscard]] Index gene_count() const { return reader_->column_count; }
    [[nodiscard]] const DatasetInfo& info() const { return *info_; }

    /// The name, or the position counted from 1 where there are no names.
    [[nodiscard]] std::string cell_name(Index cell) const { return get_name(info_->cells, cell); }
    [[nodiscard]] std::string gene_name(Index gene) const { return get_name(info_->genes, gene); }

    /// Throws on a non-finite value or a column out of range, and sums duplicate entries.
    void read(RowRange range, RowBlock& block) const;

    [[nodiscard]] RowBlock read(RowRange range) const;

    /// Writes `range.count` × `gene_count()` values in row-major order, with the checks of read().
    void read_dense(RowRange range, std::span<double> values) const;

    /// For the library's own passes; see detail::RowScan. It is 0 for a matrix without a scan.
    [[nodiscard]] Index scan_rows(RowRange range, detail::ColumnFlags flags,
                                  const detail::ScanVisitor& visit) const {
        return reader_->scan_rows ? reader_->scan_rows(range, flags, visit) : 0;
    }

    /// Reads of fewer rows are inefficient for this matrix.
    [[nodiscard]] Index min_block_rows() const { return reader_->min_block_rows; }

    /// The same values under other names or as another kind.
    [[nodiscard]] Dataset with_info(DatasetInfo info) const;

    /// A view with other genes and values. `rewrite(range, block)` changes the last
    /// `range.count` rows of the block in place, and keeps them finite and in range.
    [[nodiscard]] Dataset transform_rows(Names genes, ValueKind kind,
                                         std::function<void(RowRange, RowBlock&)> rewrite) const;

    /// The same, with any `info`. One without cell names is faster to create.
    [[nodiscard]] Dataset transform_rows(DatasetInfo info, Index gene_count,
                                         std::function<void(RowRange, RowBlock&)> rewrite) const;

    /// The same, with this data set's names and kind, which are not copied.
    [[nodiscard]] Dataset transform_rows(std::function<void(RowRange, RowBlock&)> rewrite,
                                         detail::RowScan scan = {}) const;

    /// A view of some cells, in the given order.
    [[nodiscard]] Dataset select_cells(Indices cells) const;

private:
    Dataset(detail::MatrixReader reader, DatasetInfo info);

    static std::string get_name(const Names& names, Index index) {
        return names.empty() ? std::to_string(index + 1) : names[index];
    }

    [[nodiscard]] detail::MatrixReader
    make_view_reader(Index gene_count, std::function<void(RowRange, RowBlock&)> rewrite) const;

    void validate_name_count(const Names& names, Index count, std::string_view noun) const;

    void append_rows(RowRange range, RowBlock& block) const;

    /// Returns whether the columns of `row` are strictly ascending.
    [[nodiscard]] bool validate_columns(Index cell, SparseRow row) const;

    [[noreturn]] void throw_invalid_value(Index cell, Index gene, double value) const;

    std::shared_ptr<const detail::MatrixReader> reader_;
    std::shared_ptr<const DatasetInfo> info_;
};

/// A block of typical counts takes a few megabytes, and so stays in the processor's cache.
[[nodiscard]] inline Blocks get_row_blocks(const Dataset& data) { return {data.cell_count(), 256}; }

/// Calls visit(range, block) for each block of rows, in parallel.
void for_each_block(const Dataset& data, const Context& context, std::string_view step,
                    const std::function<void(RowRange, RowBlock&)>& visit);

/// Calls visit(cell, row) for each cell of `range` in turn. It reads few rows at a time, so that
/// they stay in the L2 cache.
void for_each_row(const Dataset& data, RowRange range,
                  const std::function<void(Index, SparseRow)>& visit);

/// The same for all cells, in parallel.
void for_each_cell(const Dataset& data, const Context& context, std::string_view step,
                   const std::function<void(Index, SparseRow)>& visit);

/// Calls visit(range, blocks) for each batch of `size` rows in turn, after reading it in parallel
/// as about 16 blocks.
void for_each_batch(const Dataset& data, const Context& context, std::string_view step, Index size,
                    const std::function<void(RowRange, std::span<const RowBlock>)>& visit);

/// Computes a part from each block in parallel, and merges the parts in block order.
template <std::invocable<RowRange, const RowBlock&> Compute,
          std::invocable<std::invoke_result_t<Compute, RowRange, const RowBlock&>> Merge>
void fold_blocks(const Dataset& data, const Context& context, std::string_view step,
                 Compute compute, Merge merge) {
    const Blocks blocks = get_row_blocks(data);
    parallel_fold(
        context, step, blocks.count(),
        [&](Index block) { return compute(blocks[block], data.read(blocks[block])); }, merge);
}

/// Calls add_row(part, row) for each cell in parallel, and returns the sum of the parts in block
/// order. Each part starts as `zero`.
template <std::copyable Sum, std::invocable<Sum&, SparseRow> AddRow>
[[nodiscard]] Sum sum_over_cells(const Dataset& data, const Context& context, std::string_view step,
                                 const Sum& zero, AddRow add_row) {
    const Blocks blocks = get_row_blocks(data);
    Sum total = zero;
    parallel_fold(
        context, step, blocks.count(),
        [&](Index block) {
            Sum part = zero;
            for_each_row(data, blocks[block], [&](Index, SparseRow row) { add_row(part, row); });
            return part;
        },
        [&](const Sum& part) { total += part; });
    return total;
}

/// For narrow matrices such as ready features, not for counts.
[[nodiscard]] Matrix to_dense(const Dataset& data, const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/dataset.ipp>
#endif
