#pragma once

#include <satl/core/detail/eigen_adapters.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <concepts>
#include <span>
#include <utility>
#include <vector>

namespace satl {

/// A type that appends a range of its rows to a block. Several threads may call it at once.
template <class M>
concept ReadsRows =
    requires(const M& matrix, RowRange range, RowBlock& block) { matrix.read_rows(range, block); };

template <class M>
concept HasRowCount = requires(const M& matrix) {
    { matrix.rows() } -> std::convertible_to<Index>;
};

template <class M>
concept HasColumnCount = requires(const M& matrix) {
    { matrix.cols() } -> std::convertible_to<Index>;
};

namespace detail {

template <class M>
concept EigenMatrix = EigenDense<M> || EigenSparse<M>;

} // namespace detail

/// Cells × genes, read in blocks of rows: Eigen's dense and sparse matrices, maps and expressions
/// of either storage order, CsrView, and any type with rows(), cols() and read_rows(range, block).
/// These optional members give a type faster paths, or change how a Dataset holds it:
///
///     void read_selected_rows(std::span<const Index> rows, RowBlock&) const;
///     void read_dense_rows(RowRange, std::span<double> row_major_values) const;
///     Index min_block_rows() const;
///     bool has_canonical_rows() const; // Columns are distinct and in range: no check is needed.
///     static constexpr bool is_view = true;
template <class M>
concept CellMatrix =
    HasRowCount<M> && HasColumnCount<M> && (ReadsRows<M> || detail::EigenMatrix<M>);

/// For a CellMatrix that wraps a dense Eigen matrix.
template <class Derived>
    requires((Derived::Flags & Eigen::DirectAccessBit) != 0)
void read_rows(const Eigen::DenseBase<Derived>& matrix, RowRange range, RowBlock& block) {
    detail::adapt_dense(matrix.derived()).read_rows(range, block);
}

} // namespace satl
