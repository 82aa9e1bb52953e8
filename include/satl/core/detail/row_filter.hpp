#pragma once

#include <satl/core/detail/compaction.hpp>
#include <satl/core/row_block.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

// Most passes need a row's total, but only a tenth of its entries. A *scan* computes both from the
// stored types, without converting the other entries.
namespace satl::detail {

/// Of all entries of a row.
struct CountSummary {
    double total = 0;
    double minimum = 1; ///< Or 1, if that is less.
    Index positive_count = 0;
};

/// Per column, 1 if a scan needs its entries, and else 0.
using ColumnFlags = std::span<const std::uint8_t>;

/// Gets a row's index, at least its flagged entries, and its summary.
using ScanVisitor = std::function<void(Index, SparseRow, const CountSummary&)>;

/// Visits rows in order, and returns their number. It stops at a row that needs Dataset::read: one
/// whose columns are not canonical, or whose values are not all positive and finite.
using RowScan = std::function<Index(RowRange, ColumnFlags, const ScanVisitor&)>;

/// Whether `columns` is strictly monotonic and within [0, column_count).
template <Number Column>
[[nodiscard]] bool are_canonical_columns(std::span<const Column> columns, Index column_count) {
    if (columns.empty()) {
        return true;
    }
    // Cell Ranger's columns are in descending order.
    const bool is_descending = columns.front() > columns.back();
    const Column* const lower = columns.data() + (is_descending ? 1 : 0);
    const Column* const upper = columns.data() + (is_descending ? 0 : 1);
    std::int32_t violation_count = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
        violation_count += static_cast<std::int32_t>(lower[i] >= upper[i]);
    }
    const Index min_column = std::min(columns.front(), columns.back());
    const Index max_column = std::max(columns.front(), columns.back());
    return violation_count == 0 && min_column >= 0 && max_column < column_count;
}

/// The rounding of the total depends neither on `Value` nor, unlike Eigen's, on the address.
template <Number Value> [[nodiscard]] CountSummary summarize_values(std::span<const Value> values) {
    constexpr std::size_t accumulator_count = 16;
    std::array<double, accumulator_count> sums{};
    std::array<Value, accumulator_count> minima{};
    minima.fill(1);
    const std::size_t end = values.size() / accumulator_count * accumulator_count;
    for (std::size_t first = 0; first < end; first += accumulator_count) {
#pragma GCC unroll 1 // Unrolled first, it is not vectorised.
        for (std::size_t lane = 0; lane < accumulator_count; ++lane) {
            const Value value = values[first + lane];
            sums[lane] += static_cast<double>(value);
            minima[lane] = value < minima[lane] ? value : minima[lane];
        }
    }
    CountSummary summary{.positive_count = std::ssize(values)};
    for (std::size_t lane = 0; lane < accumulator_count; ++lane) {
        summary.total += sums[lane];
        summary.minimum = std::min(summary.minimum, static_cast<double>(minima[lane]));
    }
    for (const Value value : values.subspan(end)) {
        summary.total += static_cast<double>(value);
        summary.minimum = std::min(summary.minimum, static_cast<double>(value));
    }
    if (summary.minimum <= 0) {
        summary.positive_count =
            std::ranges::count_if(values, [](Value value) { return value > 0; });
    }
    return summary;
}

/// Extracts the flagged entries of one row at a time. The columns and the values are separate
/// steps, so that each is compiled once per stored type.
class RowFilter {
public:
    explicit RowFilter(ColumnFlags flags)
        : flags_(flags), has_flags_(std::ranges::contains(flags, 1)) {}

    /// The flagged entries of a row that a Dataset has returned.
    [[nodiscard]] SparseRow filter_row(SparseRow row) {
        gather_columns(row.columns);
        return gather_values(row.values);
    }

    /// False if a scan must stop at this row.
    template <std::integral Column>
    [[nodiscard]] bool select_columns(std::span<const Column> columns) {
        if (!are_canonical_columns(columns, std::ssize(flags_))) {
            return false;
        }
        gather_columns(columns);
        return true;
    }

    /// Visits the row whose columns were selected last. False if a scan must stop at it instead.
    template <Number Value>
    [[nodiscard]] bool visit_row(Index row, std::span<const Value> values,
                                 const ScanVisitor& visit) {
        const CountSummary summary = summarize_values(values);
        if (!are_bounded({&summary.total, 1}, max_input_magnitude) || summary.minimum <= 0) {
            return false;
        }
        visit(row, gather_values(values), summary);
        return true;
    }

private:
    template <std::integral Column> void gather_columns(std::span<const Column> columns) {
        if (const std::size_t capacity = columns.size() + bit_group_size;
            entries_.size() < capacity) {
            entries_.resize(capacity);
            columns_.resize(capacity);
            values_.resize(capacity);
        }
        size_ = has_flags_ ? find_flagged_entries(columns, flags_.data(), entries_.data()) : 0;
        for (std::size_t i = 0; i < size_; ++i) {
            columns_[i] = static_cast<std::int32_t>(columns[entries_[i]]);
        }
    }

    template <Number Value> [[nodiscard]] SparseRow gather_values(std::span<const Value> values) {
        for (std::size_t i = 0; i < size_; ++i) {
            values_[i] = static_cast<double>(values[entries_[i]]);
        }
        return {{columns_.data(), size_}, {values_.data(), size_}};
    }

    ColumnFlags flags_;
    bool has_flags_;
    std::size_t size_ = 0;
    std::vector<std::int32_t> entries_; ///< The indices of the flagged entries.
    std::vector<std::int32_t> columns_;
    std::vector<double> values_;
};

/// The RowScan of CSR arrays.
template <std::integral Offset, std::integral Column, Number Value>
[[nodiscard]] Index scan_compressed_rows(const Offset* offsets, const Column* columns,
                                         const Value* values, RowRange range, ColumnFlags flags,
                                         const ScanVisitor& visit) {
    RowFilter filter(flags);
    for (Index row = range.first; row < range.end(); ++row) {
        const auto count = static_cast<std::size_t>(offsets[row + 1] - offsets[row]);
        if (!filter.select_columns(std::span(columns + offsets[row], count)) ||
            !filter.visit_row(row, std::span(values + offsets[row], count), visit)) {
            return row - range.first;
        }
    }
    return range.count;
}

template <class M>
concept ScansRows = requires(const M& matrix, const ScanVisitor& visit) {
    matrix.scan_rows(RowRange{}, ColumnFlags{}, visit);
};

/// The scan of consecutive rows that lie in several parts, each with its own row indices.
class PartwiseScan {
public:
    PartwiseScan(Index first_row, ColumnFlags flags, const ScanVisitor& visit)
        : first_row_(first_row), flags_(flags), visit_(visit) {}

    /// Continues with the `rows` of `part`. A null `part` ends the scan.
    template <ScansRows Part> void scan_part(const Part* part, RowRange rows) {
        if (has_stopped_ || part == nullptr) {
            has_stopped_ = true;
            return;
        }
        const Index shift = first_row_ + count_ - rows.first;
        const Index count = part->scan_rows(
            rows, flags_, [&](Index row, SparseRow entries, const CountSummary& summary) {
                visit_(row + shift, entries, summary);
            });
        count_ += count;
        has_stopped_ = count < rows.count;
    }

    [[nodiscard]] Index get_row_count() const { return count_; }

private:
    Index first_row_;
    ColumnFlags flags_;
    const ScanVisitor& visit_;
    Index count_ = 0;
    bool has_stopped_ = false;
};

} // namespace satl::detail
