#pragma once

#include <satl/core/types.hpp>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace satl::detail::h5 {

/// The most recently decompressed bands (rows of chunks) of which a read needed only a part.
/// The next read probably needs the remainder.
class ChunkCache {
public:
    using Band = std::shared_ptr<const std::vector<char>>;

    [[nodiscard]] Band get(Index index, const std::function<std::vector<char>()>& decompress) {
        std::unique_lock lock(mutex_);
        const auto entry_iterator =
            std::ranges::find_if(bands_, [&](const auto& entry) { return entry.first == index; });
        if (entry_iterator != bands_.end()) {
            return entry_iterator->second;
        }
        lock.unlock();
        Band band = std::make_shared<const std::vector<char>>(decompress());
        lock.lock();
        bands_.emplace_front(index, band);
        // All bands but the last of an array are of one size.
        const std::size_t max_band_count =
            std::clamp<std::size_t>(max_bytes / (band->size() + 1), 2, 64);
        bands_.resize(std::min(bands_.size(), max_band_count));
        return band;
    }

private:
    static constexpr std::size_t max_bytes = std::size_t{4} << 20U;

    std::mutex mutex_;
    std::deque<std::pair<Index, Band>> bands_;
};

} // namespace satl::detail::h5
