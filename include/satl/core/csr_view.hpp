#pragma once

#include <satl/core/detail/row_filter.hpp>
#include <satl/core/error.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <concepts>
#include <ranges>
#include <span>
#include <utility>

namespace satl {

/// Borrows the three arrays of a compressed sparse row matrix, as SciPy and AnnData hold them.
/// A genes × cells matrix in compressed columns (R's dgCMatrix) has the same layout.
/// Columns may come in any order, and a Dataset sums duplicate entries, as SciPy does.
template <std::integral Offset, std::integral Column, Number Value> class CsrView {
public:
    static constexpr bool is_view = true;

    CsrView(Index cols, std::span<const Offset> offsets, std::span<const Column> columns,
            std::span<const Value> values)
        : cols_(cols), offsets_(offsets), columns_(columns), values_(values) {
        if (offsets.empty() || offsets.front() != 0 || !std::ranges::is_sorted(offsets) ||
            std::cmp_not_equal(offsets.back(), values.size()) || columns.size() != values.size()) {
            throw InputError("the CSR arrays are inconsistent: offsets must ascend from 0 to the "
                             "number of values ({}), which must equal the number of columns ({})",
                             values.size(), columns.size());
        }
    }

    [[nodiscard]] Index rows() const { return std::ssize(offsets_) - 1; }
    [[nodiscard]] Index cols() const { return cols_; }

    void read_rows(RowRange range, RowBlock& block) const {
        block.add_rows(offsets_.subspan(range.first, range.count + 1), columns_.data(),
                       values_.data());
    }

    /// See detail::RowScan.
    [[nodiscard]] Index scan_rows(RowRange range, detail::ColumnFlags flags,
                                  const detail::ScanVisitor& visit) const {
        return detail::scan_compressed_rows(offsets_.data(), columns_.data(), values_.data(), range,
                                            flags, visit);
    }

private:
    Index cols_;
    std::span<const Offset> offsets_;
    std::span<const Column> columns_;
    std::span<const Value> values_;
};

template <std::ranges::contiguous_range Offsets, std::ranges::contiguous_range Columns,
          std::ranges::contiguous_range Values>
CsrView(Index, const Offsets&, const Columns&, const Values&)
    -> CsrView<std::ranges::range_value_t<Offsets>, std::ranges::range_value_t<Columns>,
               std::ranges::range_value_t<Values>>;

} // namespace satl
