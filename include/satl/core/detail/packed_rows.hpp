#pragma once

#include <satl/core/detail/stacked_rows.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <variant>
#include <vector>

namespace satl::detail {

/// Entries in the narrowest types that are lossless: usually three or four bytes for a count.
class PackedEntries {
public:
    PackedEntries() = default;

    PackedEntries(std::span<const std::int32_t> columns, std::span<const double> values) {
        std::uint32_t column_bits = 0;
        for (const std::int32_t column : columns) {
            column_bits |= static_cast<std::uint32_t>(column);
        }
        if (column_bits <= 0xffffU) {
            store<std::uint16_t>(columns_, columns);
        } else {
            store<std::int32_t>(columns_, columns);
        }
        pack(values);
    }

    /// Calls visit(columns, values) with two vectors.
    template <class Visit> void visit(Visit visit) const { std::visit(visit, columns_, values_); }

    /// Appends the entries [first, end) to the current row of `block`.
    void unpack(Index first, Index end, RowBlock& block) const {
        const auto append_to = [&](auto& output) {
            return [&](const auto& items) {
                output.insert(output.end(), items.data() + first, items.data() + end);
            };
        };
        std::visit(append_to(block.columns), columns_);
        std::visit(append_to(block.values), values_);
    }

    [[nodiscard]] std::size_t bytes() const { return sizeof(*this) + data_bytes_; }

private:
    template <class Packed, class Variant, class Item>
    void store(Variant& storage, std::span<const Item> items) {
        storage.template emplace<std::vector<Packed>>(items.begin(), items.end());
        data_bytes_ += items.size() * sizeof(Packed);
    }

    /// Classifies by bit patterns, which -ffast-math cannot simplify, and without branches. A
    /// subtraction borrows into the top bit where a value is beyond a limit.
    void pack(std::span<const double> values) {
        constexpr std::uint64_t mantissa_mask = (std::uint64_t{1} << 52U) - 1;
        constexpr std::uint64_t one = get_magnitude_bits(1);
        std::uint64_t byte_borrows = 0;
        std::uint64_t short_borrows = 0;
        std::uint64_t fraction_bits = 0;
        for (const double value : values) {
            const auto bits = std::bit_cast<std::uint64_t>(value);
            byte_borrows |= get_magnitude_bits(0xff) - bits;
            const std::uint64_t below_one = (bits - one) & ~(bits - 1); // Zero is exempt.
            short_borrows |= bits | below_one | (get_magnitude_bits(0xffff) - bits);
            fraction_bits |= bits & (mantissa_mask >> (((bits - one) >> 52U) & 63U));
        }
        const bool are_counts = fraction_bits == 0 && (short_borrows >> 63U) == 0;
        if (are_counts && (byte_borrows >> 63U) == 0) {
            store<std::uint8_t>(values_, values);
        } else if (are_counts) {
            store<std::uint16_t>(values_, values);
        } else if (are_exact_floats(values)) {
            store<float>(values_, values);
        } else {
            store<double>(values_, values);
        }
    }

    [[nodiscard]] static bool are_exact_floats(std::span<const double> values) {
        constexpr std::uint64_t double_only_mask = (std::uint64_t{1} << 29U) - 1;
        constexpr std::uint64_t min_float = get_magnitude_bits(std::numeric_limits<float>::min());
        constexpr std::uint64_t max_float = get_magnitude_bits(std::numeric_limits<float>::max());
        std::uint64_t non_float_bits = 0;
        for (const double value : values) {
            const std::uint64_t magnitude = get_magnitude_bits(value);
            non_float_bits |= magnitude - min_float > max_float - min_float
                                  ? magnitude
                                  : magnitude & double_only_mask;
        }
        return non_float_bits == 0;
    }

    std::size_t data_bytes_ = 0;
    std::variant<std::vector<std::uint16_t>, std::vector<std::int32_t>> columns_;
    std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<float>,
                 std::vector<double>>
        values_;
};

/// A RowBlock in about a quarter of the memory.
class PackedRows {
public:
    PackedRows() = default;
    explicit PackedRows(const RowBlock& block)
        : offsets_(block.offsets), entries_(block.columns, block.values) {}
    explicit PackedRows(SparseRow row)
        : offsets_{0, row.size()}, entries_(row.columns, row.values) {}

    [[nodiscard]] Index rows() const { return std::ssize(offsets_) - 1; }
    [[nodiscard]] Index entries() const { return offsets_.back(); }
    [[nodiscard]] std::size_t bytes() const {
        return std::span(offsets_).size_bytes() + entries_.bytes();
    }

    void read_rows(RowRange range, RowBlock& block) const {
        const Index shift = std::ssize(block.columns) - offsets_[range.first];
        for (Index row = range.first; row < range.end(); ++row) {
            block.offsets.push_back(offsets_[row + 1] + shift);
        }
        entries_.unpack(offsets_[range.first], offsets_[range.end()], block);
    }

    [[nodiscard]] Index scan_rows(RowRange range, ColumnFlags flags,
                                  const ScanVisitor& visit) const {
        Index count = 0;
        entries_.visit([&](const auto& columns, const auto& values) {
            count = scan_compressed_rows(offsets_.data(), columns.data(), values.data(), range,
                                         flags, visit);
        });
        return count;
    }

private:
    Indices offsets_{0};
    PackedEntries entries_;
};

using PackedMatrix = StackedRows<PackedRows>;

} // namespace satl::detail
