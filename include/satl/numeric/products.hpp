#pragma once

#include <satl/core/config.hpp>
#include <satl/core/types.hpp>

// Eigen compiles its matrix product separately for every operand type, at a second or more each.
// These three take any row-major matrix, block or row without a copy, and are compiled once.
namespace satl {

/// a·b
[[nodiscard]] Matrix multiply(const MatrixView& a, const MatrixView& b);

/// a·bᵀ: each row of `a` with each row of `b`.
[[nodiscard]] Matrix multiply_by_transpose(const MatrixView& a, const MatrixView& b);

/// aᵀ·b
[[nodiscard]] Matrix multiply_transpose_by(const MatrixView& a, const MatrixView& b);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/products.ipp>
#endif
