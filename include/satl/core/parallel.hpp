#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace satl {

/// Runs work(0) … work(count − 1) on the context's threads, and reports progress as `step`.
/// If tasks throw, the caller gets the exception of the lowest index, as on a single thread.
void parallel_for(const Context& context, std::string_view step, Index count,
                  const std::function<void(Index)>& work);

/// Computes parts in parallel and merges them in task order, so that rounding is reproducible.
template <std::invocable<Index> Compute, std::invocable<std::invoke_result_t<Compute, Index>> Merge>
void parallel_fold(const Context& context, std::string_view step, Index count, Compute compute,
                   Merge merge) {
    std::mutex mutex;
    std::vector<std::optional<std::invoke_result_t<Compute, Index>>> pending_parts(count);
    Index merged_count = 0;
    parallel_for(context, step, count, [&](Index task) {
        auto part = compute(task);
        const std::scoped_lock lock(mutex);
        pending_parts[task].emplace(std::move(part));
        for (; merged_count < count && pending_parts[merged_count]; ++merged_count) {
            merge(*std::exchange(pending_parts[merged_count], std::nullopt));
        }
    });
}

/// Partitions rows into blocks. The boundaries depend on the data alone, never on the number of
/// threads.
struct Blocks {
    Index rows = 0;
    Index size = 512;

    [[nodiscard]] constexpr Index count() const { return (rows + size - 1) / size; }
    [[nodiscard]] constexpr RowRange operator[](Index block) const {
        return {block * size, std::min(size, rows - block * size)};
    }
};

inline void parallel_for(const Context& context, std::string_view step, Blocks blocks,
                         const std::function<void(RowRange)>& work) {
    parallel_for(context, step, blocks.count(), [&](Index block) { work(blocks[block]); });
}

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/parallel.ipp>
#endif
