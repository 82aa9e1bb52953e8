#pragma once

#include <satl/core/types.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace satl {

[[nodiscard]] inline Indices make_index_range(RowRange range) {
    Indices indices(range.count);
    for (Index i = 0; i < range.count; ++i) {
        indices[i] = range.first + i;
    }
    return indices;
}

/// 0, 1, …, count − 1.
[[nodiscard]] inline Indices make_index_range(Index count) {
    return make_index_range(RowRange{0, count});
}

template <std::predicate<Index> Predicate>
[[nodiscard]] Indices indices_where(Index count, Predicate predicate) {
    Indices indices;
    for (Index i = 0; i < count; ++i) {
        if (predicate(i)) {
            indices.push_back(i);
        }
    }
    return indices;
}

/// The indices by ascending key; the sort is stable. Only the first `max_count` are returned.
template <std::invocable<Index> Key>
[[nodiscard]] Indices argsort_by(const Indices& indices, Key key,
                                 Index max_count = std::numeric_limits<Index>::max()) {
    // Sorting pairs is compiled once per type of key, and not once per caller.
    std::vector<std::pair<std::decay_t<std::invoke_result_t<Key, Index>>, std::size_t>> keyed_items;
    const Index kept_count = std::clamp<Index>(max_count, 0, std::ssize(indices));
    if (kept_count == 0) {
        return {};
    }
    // After the first pruning, the last kept item bounds the keys that can still be returned.
    const auto prune_items = [&] {
        std::nth_element(keyed_items.begin(), keyed_items.begin() + kept_count - 1,
                         keyed_items.end());
        keyed_items.erase(keyed_items.begin() + kept_count, keyed_items.end());
    };
    const Index capacity = std::min(4 * kept_count, std::ssize(indices));
    keyed_items.reserve(capacity);
    for (Index i = 0; i < std::ssize(indices); ++i) {
        if (std::ssize(keyed_items) == capacity) {
            prune_items();
        }
        if (auto value = key(indices[i]);
            i < capacity || value < keyed_items[kept_count - 1].first) {
            keyed_items.emplace_back(std::move(value), i);
        }
    }
    if (std::ssize(keyed_items) > kept_count) {
        prune_items();
    }
    std::sort(keyed_items.begin(), keyed_items.end());
    Indices sorted;
    sorted.reserve(keyed_items.size());
    for (const auto& entry : keyed_items) {
        sorted.push_back(indices[entry.second]);
    }
    return sorted;
}

template <std::copyable T>
[[nodiscard]] std::vector<T> sort_and_deduplicate(std::vector<T> values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

template <std::copyable T>
[[nodiscard]] std::vector<T> gather(const std::vector<T>& values, const Indices& indices) {
    std::vector<T> elements;
    elements.reserve(indices.size());
    for (const Index i : indices) {
        elements.push_back(values[i]);
    }
    return elements;
}

[[nodiscard]] inline Matrix take_rows(const MatrixView& rows, const Indices& indices) {
    Matrix elements(std::ssize(indices), rows.cols());
    for (Index i = 0; i < elements.rows(); ++i) {
        std::copy_n(rows.data() + indices[i] * rows.outerStride(), rows.cols(),
                    elements.data() + i * rows.cols());
    }
    return elements;
}

} // namespace satl
