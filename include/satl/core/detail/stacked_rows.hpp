#pragma once

#include <satl/core/cell_matrix.hpp>
#include <satl/core/detail/row_filter.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

namespace satl::detail {

/// Calls visit(part, rows of that part) for the parts that `range` overlaps, in order. `starts`
/// holds the first row of each part, and the number of all rows at its end.
template <std::invocable<Index, RowRange> Visit>
void visit_parts(const Indices& starts, RowRange range, Visit visit) {
    Index part = std::ranges::upper_bound(starts, range.first) - starts.begin() - 1;
    for (Index row = range.first; row < range.end(); ++part) {
        const Index end = std::min(range.end(), starts[part + 1]);
        visit(part, RowRange{row - starts[part], end - row});
        row = end;
    }
}

/// Matrices of one width, concatenated vertically.
template <ReadsRows Part> class StackedRows {
public:
    explicit StackedRows(Index cols) : cols_(cols) {}

    void add(Part part) {
        starts_.push_back(starts_.back() + part.rows());
        parts_.push_back(std::move(part));
    }

    [[nodiscard]] Index rows() const { return starts_.back(); }
    [[nodiscard]] Index cols() const { return cols_; }

    void read_rows(RowRange range, RowBlock& block) const {
        visit_parts(starts_, range,
                    [&](Index part, RowRange rows) { parts_[part].read_rows(rows, block); });
    }

    [[nodiscard]] Index scan_rows(RowRange range, ColumnFlags flags, const ScanVisitor& visit) const
        requires ScansRows<Part>
    {
        PartwiseScan scan(range.first, flags, visit);
        visit_parts(starts_, range,
                    [&](Index part, RowRange rows) { scan.scan_part(&parts_[part], rows); });
        return scan.get_row_count();
    }

private:
    Index cols_;
    Indices starts_{0};
    std::vector<Part> parts_;
};

} // namespace satl::detail
