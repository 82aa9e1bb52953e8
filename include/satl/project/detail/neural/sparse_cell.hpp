#pragma once

#include <satl/core/row_block.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

namespace satl::detail::nn {

struct Entry {
    std::int32_t gene = 0;
    float value = 0;
};

/// A cell's nonzero values.
using SparseCell = std::vector<Entry>;

template <std::invocable<double> Convert>
[[nodiscard]] SparseCell make_sparse_cell(SparseRow row, Convert convert) {
    SparseCell cell(row.size());
    for (Index k = 0; k < row.size(); ++k) {
        cell[k] = {row.columns[k], static_cast<float>(convert(row.values[k]))};
    }
    return cell;
}

/// sums += entries · weights, where the weights are genes × units.
inline void add_sparse_product(std::span<const Entry> entries, const Tensor& weights, float* sums) {
    const Index unit_count = weights.cols();
    for_each_panel<8>(unit_count, [&]<class P>(P, Index first) {
        using L = P::Register;
        std::array<L, P::register_count> panel;
        for (const Entry entry : entries) {
            const float* const row = weights.data() + entry.gene * unit_count + first;
#pragma GCC unroll 8
            for (Index i = 0; i < P::register_count; ++i) {
                panel[i] = multiply_add(L(entry.value), L::load(row + i * L::size), panel[i]);
            }
        }
#pragma GCC unroll 8
        for (Index i = 0; i < P::register_count; ++i) {
            float* const destination = sums + first + i * L::size;
            (panel[i] + L::load(destination)).store(destination);
        }
    });
}

} // namespace satl::detail::nn
