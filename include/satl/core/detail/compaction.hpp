#pragma once

#include <satl/core/types.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <span>

// Filters for the entries of a row. Which entries pass is unpredictable, so none takes a branch.
namespace satl::detail {

/// Calls write(output_index, k) for each k in [0, count), where `output_index` counts the earlier k
/// with `is_kept(k)` of 1, and returns the number of those. It has no branch per entry, and loads
/// a group before it stores: many processors do not let a load pass a store of unknown address.
template <std::invocable<Index> IsKept, std::invocable<Index, Index> Write>
Index compact_indices(Index count, IsKept is_kept, Write write) {
    constexpr Index group_size = 8;
    Index size = 0;
    Index first = 0;
    for (; first + group_size <= count; first += group_size) {
        std::array<Index, group_size> increments{};
#pragma GCC unroll 8
        for (Index i = 0; i < group_size; ++i) {
            increments[i] = is_kept(first + i);
        }
#pragma GCC unroll 8
        for (Index i = 0; i < group_size; ++i) {
            write(size, first + i);
            size += increments[i];
        }
    }
    for (; first < count; ++first) {
        const Index increment = is_kept(first);
        write(size, first);
        size += increment;
    }
    return size;
}

/// The output of the next two functions needs this many elements beyond those that they return.
inline constexpr Index bit_group_size = 8;

/// Writes `offset` plus the index of each set bit, ascending, and returns their number.
inline Index list_set_bits(std::uint64_t bits, std::int32_t offset, std::int32_t* output) {
    const Index count = std::popcount(bits);
    do {
#pragma GCC unroll 8
        for (Index i = 0; i < bit_group_size; ++i) {
            *output++ = offset + std::countr_zero(bits);
            bits &= bits - 1;
        }
    } while (bits != 0);
    return count;
}

/// Writes each k for which `flags[columns[k]]` is 1, and returns their number. It is faster than
/// compact_indices where few flags are set.
template <std::integral Column>
Index find_flagged_entries(std::span<const Column> columns, const std::uint8_t* flags,
                           std::int32_t* output) {
    Index count = 0;
    std::int32_t k = 0;
    for (; k + 64 <= std::ssize(columns); k += 64) {
        const Column* const group = columns.data() + k;
        std::uint64_t bits = 0;
#pragma GCC unroll 8
        for (Index byte = 0; byte < 8; ++byte) {
            std::uint32_t byte_bits = 0;
#pragma GCC unroll 8
            for (Index bit = 7; bit >= 0; --bit) {
                byte_bits = 2 * byte_bits + flags[group[8 * byte + bit]];
            }
            bits |= std::uint64_t{byte_bits} << (8 * byte);
        }
        count += list_set_bits(bits, k, output + count);
    }
    for (; k < std::ssize(columns); ++k) {
        output[count] = k;
        count += flags[columns[k]];
    }
    return count;
}

} // namespace satl::detail
