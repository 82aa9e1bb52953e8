#pragma once

#include <satl/core/random.hpp>
#include <satl/core/types.hpp>
#include <satl/project/detail/neural/simd.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>

namespace satl::detail::nn {

/// Networks compute in single precision. Operators act element by element.
using Tensor = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
using TensorView = Eigen::Ref<const Tensor>;
using TensorSpan = Eigen::Ref<Tensor>;

/// Uniform between −bound and bound.
[[nodiscard]] inline Tensor draw_uniform(Index rows, Index cols, double bound, Random& random) {
    Tensor values(rows, cols);
    std::generate_n(values.data(), values.size(),
                    [&] { return static_cast<float>(bound * (2 * random.uniform() - 1)); });
    return values;
}

/// Standard normal. Box and Muller's transform vectorises when it is applied to whole arrays.
[[nodiscard]] inline Tensor draw_normal(Index rows, Index cols, Random& random) {
    const Tensor uniforms = draw_uniform(rows, cols, 1, random).abs().max(1e-20F);
    return (-2 * uniforms.log()).sqrt() * draw_uniform(rows, cols, std::numbers::pi, random).cos();
}

/// The left operand of a product: a tensor, or its transpose without a copy.
struct StridedOperand {
    const float* data;
    Index row_stride;
    Index column_stride;
};

[[nodiscard]] inline StridedOperand as_operand(const TensorView& a) {
    return {a.data(), a.outerStride(), 1};
}
[[nodiscard]] inline StridedOperand as_transposed_operand(const TensorView& a) {
    return {a.data(), 1, a.outerStride()};
}

enum class WriteMode : std::uint8_t { replace, add };

/// `Rows` rows of one panel of a product, summed in registers.
template <class P, Index Rows>
void multiply_panel(StridedOperand a, const TensorView& b, TensorSpan& c, Index row, Index column,
                    WriteMode mode) {
    using L = P::Register;
    constexpr Index count = Rows * P::register_count;
    float* const origin = &c(row, column);
    const Index c_stride = c.outerStride();
    const auto get_output_address = [&](Index i) {
        return origin + i / P::register_count * c_stride + i % P::register_count * L::size;
    };
    std::array<L, count> sums;
    const float* left = a.data + row * a.row_stride;
    const float* right = b.data() + column;
    for (Index k = 0; k < b.rows(); ++k) {
#pragma GCC unroll 24
        for (Index i = 0; i < count; ++i) {
            sums[i] = multiply_add(
                L(left[k * a.column_stride + i / P::register_count * a.row_stride]),
                L::load(right + k * b.outerStride() + i % P::register_count * L::size), sums[i]);
        }
    }
#pragma GCC unroll 24
    for (Index i = 0; i < count; ++i) {
        (mode == WriteMode::add ? sums[i] + L::load(get_output_address(i)) : sums[i])
            .store(get_output_address(i));
    }
}

/// c = a·b, or c += a·b. The operands are cache-resident tiles, for which a general matrix product
/// spends as long on packing as on arithmetic.
inline void multiply(StridedOperand a, const TensorView& b, TensorSpan c,
                     WriteMode mode = WriteMode::replace) {
    // Six rows of sums and one of b must fit the registers: 32 with AVX-512, else 16.
    constexpr Index max_registers = simd_width >= 16 ? 4 : 2;
    for_each_panel<max_registers>(c.cols(), [&]<class P>(P, Index column) {
        Index row = 0;
        for (; row + 6 <= c.rows(); row += 6) {
            multiply_panel<P, 6>(a, b, c, row, column, mode);
        }
        for (; row + 2 <= c.rows(); row += 2) {
            multiply_panel<P, 2>(a, b, c, row, column, mode);
        }
        if (row < c.rows()) {
            multiply_panel<P, 1>(a, b, c, row, column, mode);
        }
    });
}

[[nodiscard]] inline Tensor multiply(const TensorView& a, const TensorView& b) {
    Tensor c(a.rows(), b.cols());
    multiply(as_operand(a), b, c);
    return c;
}

/// Adds whole rows, which is faster on this storage order than colwise().sum().
[[nodiscard]] inline Row sum_columns(const Tensor& values) {
    Row sums = Row::Zero(values.cols());
    for (Index row = 0; row < values.rows(); ++row) {
        sums += values.row(row);
    }
    return sums;
}

/// values · scale + shift in each row.
inline void scale_and_shift(Tensor& values, const Row& scale, const Row& shift) {
    for (Index row = 0; row < values.rows(); ++row) {
        values.row(row) = values.row(row) * scale + shift;
    }
}

} // namespace satl::detail::nn
