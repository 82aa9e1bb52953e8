#pragma once

#include <satl/core/types.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// A hash index of fewer than 2³¹ names, which must outlive it. A standard map would allocate for
/// each of a million cells.
class NameIndex {
public:
    explicit NameIndex(const Names& names)
        : names_(names), heads_(std::bit_ceil(names.size() + 1), no_index), entries_(names.size()) {
        // With all hashes known first, the cache misses of the buckets overlap.
        constexpr Index prefetch_distance = 16;
        for (std::size_t index = 0; index < names.size(); ++index) {
            entries_[index].hash = compute_hash(names[index]);
        }
        for (Index index = std::ssize(names) - 1; index >= 0; --index) {
            __builtin_prefetch(
                &heads_[get_bucket(entries_[std::max<Index>(0, index - prefetch_distance)].hash)]);
            entries_[index].next = std::exchange(heads_[get_bucket(entries_[index].hash)],
                                                 static_cast<std::int32_t>(index));
        }
    }

    /// False for an empty name.
    [[nodiscard]] bool contains(std::string_view name) const {
        return find_first(name) != no_index;
    }

    /// The index of `name`, if it occurs exactly once.
    [[nodiscard]] std::optional<Index> find_unique(std::string_view name) const {
        const Index index = find_first(name);
        return index != no_index && find_next(index) == no_index ? std::optional(index)
                                                                 : std::nullopt;
    }

    /// The indices of `name`, ascending.
    [[nodiscard]] Indices find_indices(std::string_view name) const {
        Indices indices;
        for (Index index = find_first(name); index != no_index; index = find_next(index)) {
            indices.push_back(index);
        }
        return indices;
    }

    /// The indices of all but the first occurrence of each name, ascending.
    [[nodiscard]] Indices find_duplicates() const {
        Indices indices;
        for (Index index = 0; index < std::ssize(names_); ++index) {
            if (const Index duplicate = find_next(index); duplicate != no_index) {
                indices.push_back(duplicate);
            }
        }
        std::ranges::sort(indices);
        return indices;
    }

private:
    static constexpr std::int32_t no_index = -1;

    struct Entry {
        std::uint32_t hash = 0;
        std::int32_t next = no_index; ///< The next index in its bucket.
    };

    [[nodiscard]] static std::uint32_t compute_hash(std::string_view name) {
        return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
    }

    [[nodiscard]] std::size_t get_bucket(std::uint32_t hash) const {
        return hash & (heads_.size() - 1);
    }

    [[nodiscard]] Index search_chain(std::string_view name, std::uint32_t hash, Index index) const {
        while (index != no_index && (entries_[index].hash != hash || names_[index] != name)) {
            index = entries_[index].next;
        }
        return index;
    }

    [[nodiscard]] Index find_first(std::string_view name) const {
        const std::uint32_t hash = compute_hash(name);
        return name.empty() ? no_index : search_chain(name, hash, heads_[get_bucket(hash)]);
    }

    /// The next index with the name of `index`.
    [[nodiscard]] Index find_next(Index index) const {
        return search_chain(names_[index], entries_[index].hash, entries_[index].next);
    }

    const Names& names_;
    std::vector<std::int32_t> heads_; ///< Per bucket, its first index.
    std::vector<Entry> entries_;
};

} // namespace satl::detail
