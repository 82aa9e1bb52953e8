#pragma once

#include <satl/core/types.hpp>
#include <satl/label/shared_rows.hpp>

#include <algorithm>

namespace satl::detail {

/// For its lifetime, moves the `selected` rows (ascending) to the top of a matrix, so that they are
/// contiguous without a copy.
class RowPartition {
public:
    RowPartition(Matrix& matrix, const Indices& selected) : matrix_(matrix), selected_(selected) {
        for (Index row = 0; row < std::ssize(selected_); ++row) {
            swap_row(row);
        }
    }
    RowPartition(const RowPartition&) = delete;
    RowPartition& operator=(const RowPartition&) = delete;
    ~RowPartition() {
        for (Index row = std::ssize(selected_) - 1; row >= 0; --row) {
            swap_row(row);
        }
    }

    [[nodiscard]] SharedRows get_selected_rows() const { return {matrix_, std::ssize(selected_)}; }

private:
    void swap_row(Index row) {
        if (selected_[row] != row) {
            double* const first = matrix_.data() + row * matrix_.cols();
            std::swap_ranges(first, first + matrix_.cols(),
                             matrix_.data() + selected_[row] * matrix_.cols());
        }
    }

    Matrix& matrix_;
    const Indices& selected_;
};

} // namespace satl::detail
