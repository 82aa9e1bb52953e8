#pragma once

#include <satl/core/detail/dense_rows.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <Eigen/SparseCore>

#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

// Eigen's matrices as CellMatrix types, and the rules for who owns their values.
namespace satl::detail {

template <class Derived> void accept_dense(const Eigen::DenseBase<Derived>&);
template <class Derived> void accept_sparse(const Eigen::SparseMatrixBase<Derived>&);

template <class M>
concept EigenDense = requires(const M& matrix) { accept_dense(matrix); };

template <class M>
concept EigenSparse = requires(const M& matrix) { accept_sparse(matrix); };

template <class M> inline constexpr bool is_eigen_map = false;
template <class Plain, int Options, class Stride>
inline constexpr bool is_eigen_map<Eigen::Map<Plain, Options, Stride>> = true;

/// A pointer that borrows an lvalue and owns an rvalue.
template <class M> [[nodiscard]] auto borrow_or_own(M&& object) {
    using Object = std::remove_cvref_t<M>;
    if constexpr (std::is_lvalue_reference_v<M>) {
        return std::shared_ptr<const Object>(std::shared_ptr<void>(), std::addressof(object));
    } else {
        return std::shared_ptr<const Object>(std::make_shared<Object>(std::forward<M>(object)));
    }
}

/// A pointer to an Eigen object that stays valid while the matrices that the caller named do.
/// A view is copied, because it may be a local variable. A temporary expression is evaluated,
/// because its operands may be temporaries too, and so is an expression without stored values.
template <class M> [[nodiscard]] auto retain_eigen_object(M&& matrix) {
    using Object = std::remove_cvref_t<M>;
    using Plain = Object::PlainObject;
    constexpr bool has_storage =
        (Object::Flags & (Eigen::DirectAccessBit | Eigen::CompressedAccessBit)) != 0;
    if constexpr (std::derived_from<Object, Plain>) {
        return borrow_or_own(std::forward<M>(matrix));
    } else if constexpr (is_eigen_map<Object> || (has_storage && std::is_lvalue_reference_v<M>)) {
        return borrow_or_own(Object(matrix));
    } else {
        return borrow_or_own(Plain(matrix));
    }
}

/// Dense values in memory, with any strides.
template <class Dense> struct DenseAdapter {
    std::shared_ptr<const Dense> matrix;

    [[nodiscard]] Index rows() const { return matrix->rows(); }
    [[nodiscard]] Index cols() const { return matrix->cols(); }

    /// A column-major matrix is read in long runs of each column.
    [[nodiscard]] Index min_block_rows() const {
        return matrix->colStride() == 1 ? 1 : column_major_block_rows;
    }

    void read_rows(RowRange range, RowBlock& block) const {
        read_selected_rows(make_index_range(range), block);
    }

    void read_selected_rows(std::span<const Index> indices, RowBlock& block) const {
        // The first two cases keep a program from compiling the code of other layouts.
        // NOLINTBEGIN(bugprone-branch-clone)
        if constexpr (Dense::InnerStrideAtCompileTime == 1 && Dense::IsRowMajor) {
            compress_row_major(matrix->data(), matrix->rowStride(), cols(), indices, block);
        } else if constexpr (Dense::InnerStrideAtCompileTime == 1) {
            compress_column_major(matrix->data(), matrix->colStride(), cols(), indices, block);
        } else if (matrix->colStride() == 1) {
            compress_row_major(matrix->data(), matrix->rowStride(), cols(), indices, block);
        } else if (matrix->rowStride() == 1) {
            compress_column_major(matrix->data(), matrix->colStride(), cols(), indices, block);
        } else {
            for (const Index row : indices) {
                for (Index column = 0; column < cols(); ++column) {
                    block.add(column, get_value(row, column));
                }
                block.end_row();
            }
        }
        // NOLINTEND(bugprone-branch-clone)
    }

    void read_dense_rows(RowRange range, std::span<double> values) const {
        double* output = values.data();
        for (Index row = range.first; row < range.end(); ++row) {
            for (Index column = 0; column < cols(); ++column) {
                *output++ = get_value(row, column);
            }
        }
    }

    [[nodiscard]] double get_value(Index row, Index column) const {
        return static_cast<double>(matrix->coeff(row, column));
    }
};

/// A row-major sparse matrix, compressed or not.
template <class Sparse> struct SparseAdapter {
    std::shared_ptr<const Sparse> matrix;

    [[nodiscard]] Index rows() const { return matrix->rows(); }
    [[nodiscard]] Index cols() const { return matrix->cols(); }

    void read_rows(RowRange range, RowBlock& block) const {
        using Offset = Sparse::StorageIndex;
        const Offset* const offsets = matrix->outerIndexPtr();
        if (matrix->isCompressed()) {
            block.add_rows(std::span(offsets + range.first, range.count + 1),
                           matrix->innerIndexPtr(), matrix->valuePtr());
            return;
        }
        for (Index row = range.first; row < range.end(); ++row) {
            const std::array<Offset, 2> bounds{
                offsets[row], static_cast<Offset>(offsets[row] + matrix->innerNonZeroPtr()[row])};
            block.add_rows(std::span<const Offset>(bounds), matrix->innerIndexPtr(),
                           matrix->valuePtr());
        }
    }
};

template <class M> [[nodiscard]] auto adapt_dense(M&& matrix) {
    const auto stored = retain_eigen_object(std::forward<M>(matrix));
    return DenseAdapter<std::remove_cvref_t<decltype(*stored)>>{stored};
}

/// A column-major matrix is converted to a row-major copy once: each block of its rows would
/// otherwise cost a binary search in every column.
template <class M> [[nodiscard]] auto adapt_sparse(M&& matrix) {
    using Object = std::remove_cvref_t<M>;
    if constexpr (Object::IsRowMajor && !Object::IsVectorAtCompileTime) {
        const auto stored = retain_eigen_object(std::forward<M>(matrix));
        return SparseAdapter<std::remove_cvref_t<decltype(*stored)>>{stored};
    } else {
        using Csr = Eigen::SparseMatrix<typename Object::Scalar, Eigen::RowMajor,
                                        typename Object::StorageIndex>;
        return SparseAdapter<Csr>{std::make_shared<Csr>(matrix)};
    }
}

} // namespace satl::detail
