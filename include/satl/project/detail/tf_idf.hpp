#pragma once

#include <satl/core/row_block.hpp>
#include <satl/project/detail/tiled_matrix.hpp>

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace satl::detail {

/// log(1 + `total` · term frequency · `inverse_frequencies`) of a block of positive counts.
[[nodiscard]] inline TiledRows compute_tf_idf(const RowBlock& counts,
                                              const RowVector& inverse_frequencies, double total) {
    const Index peak_count = inverse_frequencies.size();
    TiledRows result(counts, peak_count);
    // Each row is sorted through a bitmap, so that no sum depends on the column order in the file.
    std::vector<std::uint64_t> bitmap((peak_count + 63) / 64);
    std::vector<float> dense_counts(peak_count);
    std::vector<std::int32_t> columns(peak_count);
    Eigen::ArrayXf values = Eigen::ArrayXf::Zero(peak_count);
    for (Index i = 0; i < counts.rows(); ++i) {
        const SparseRow row = counts.row(i);
        for (Index k = 0; k < row.size(); ++k) {
            const auto peak = static_cast<std::uint32_t>(row.columns[k]);
            dense_counts[peak] = static_cast<float>(row.values[k]);
            bitmap[peak / 64] |= std::uint64_t{1} << (peak % 64);
        }
        Index size = 0;
        double depth = 0;
        for (std::int32_t word = 0; word < std::ssize(bitmap); ++word) {
            for (std::uint64_t bits = std::exchange(bitmap[word], 0); bits != 0; bits &= bits - 1) {
                columns[size] = word * 64 + std::countr_zero(bits);
                depth += dense_counts[columns[size++]];
            }
        }
        const double scale = depth > 0 ? total / depth : 0;
        for (Index k = 0; k < size; ++k) {
            values(k) = static_cast<float>(scale * dense_counts[columns[k]] *
                                           inverse_frequencies(columns[k]));
        }
        values.head(size) = values.head(size).log1p();
        result.assign_row(i, columns.data(), values.data());
    }
    return result;
}

} // namespace satl::detail
