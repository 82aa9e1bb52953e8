#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/detail/row_filter.hpp>
#include <satl/preprocess/value_scale.hpp>

namespace satl::detail {

/// Throws if the `row` of `cell` has a negative value.
[[nodiscard]] inline CountSummary summarize_counts(const Dataset& data, Index cell, SparseRow row) {
    const CountSummary summary = summarize_values(row.values);
    if (summary.minimum < 0) {
        throw_negative_value_error(data, cell);
    }
    return summary;
}

/// Visits each row of `range` in order: by the matrix's own scan as far as that goes, and then by
/// reading it.
inline void scan_counts(const Dataset& counts, RowRange range, ColumnFlags flags,
                        const ScanVisitor& visit) {
    const Index scanned_count = counts.scan_rows(range, flags, visit);
    if (scanned_count == range.count) {
        return;
    }
    RowFilter filter(flags);
    const bool needs_filter = std::ranges::contains(flags, 0);
    for_each_row(counts, {range.first + scanned_count, range.count - scanned_count},
                 [&](Index cell, SparseRow row) {
                     visit(cell, needs_filter ? filter.filter_row(row) : row,
                           summarize_counts(counts, cell, row));
                 });
}

} // namespace satl::detail
