#pragma once

#include <satl/core/parallel.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <vector>

namespace satl::detail {

/// Multiplies sparse rows by one matrix. In single precision, the usual matrix fits in the L2
/// cache.
class SparseRowProduct {
public:
    explicit SparseRowProduct(const Matrix& weights) : ranges_{weights.cols(), panel_width} {
        for (Index i = 0; i < ranges_.count(); ++i) {
            std::vector<Panel>& rows = panels_.emplace_back(weights.rows(), Panel::Zero());
            for (Index row = 0; row < weights.rows(); ++row) {
                std::copy_n(&weights(row, ranges_[i].first), ranges_[i].count, rows[row].data());
            }
        }
    }

    /// Writes one value per column of the weights.
    void multiply(SparseRow row, double* output) const {
        for (Index i = 0; i < ranges_.count(); ++i) {
            const Panel* const weights = panels_[i].data();
            Panel sums = Panel::Zero();
            for (Index k = 0; k < row.size(); ++k) {
                sums += static_cast<float>(row.values[k]) * weights[row.columns[k]];
            }
            const Panel result = sums; // Without its address taken, `sums` stays in registers.
            std::copy_n(result.data(), ranges_[i].count, output + ranges_[i].first);
        }
    }

private:
    static constexpr Index panel_width = 56;
    using Panel = Eigen::Array<float, panel_width, 1>;

    Blocks ranges_;
    std::vector<std::vector<Panel>> panels_; ///< Per range of columns, padded with zeros.
};

} // namespace satl::detail
