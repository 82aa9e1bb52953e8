#pragma once

#include <satl/core/floating_point.hpp>

#include <Eigen/Core>

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace satl {

using Index = Eigen::Index;

/// The matrix type of all features. A row is a cell, and is contiguous.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<const Matrix>;
using Vector = Eigen::VectorXd;
using RowVector = Eigen::RowVectorXd;

/// Eigen 3.4's allFinite is many times slower on a row-major matrix, and wrong under -ffast-math.
[[nodiscard]] inline bool all_finite(const MatrixView& values) {
    for (Index row = 0; row < values.rows(); ++row) {
        if (!are_bounded(std::span(values.data() + row * values.outerStride(), values.cols()),
                         std::numeric_limits<double>::max())) {
            return false;
        }
    }
    return true;
}

using Names = std::vector<std::string>;
using Indices = std::vector<Index>;
using Integers = std::vector<std::int64_t>;

/// Consecutive rows.
struct RowRange {
    Index first = 0;
    Index count = 0;

    [[nodiscard]] constexpr Index end() const { return first + count; }
};

} // namespace satl
