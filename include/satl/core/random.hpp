#pragma once

#include <satl/core/types.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <utility>

namespace satl {

/// A SplitMix64 stream keyed by purpose and index, so that no draw depends on the order of work.
/// It has its own distributions, because those of <random> differ between standard libraries.
class Random {
public:
    Random(std::uint64_t seed, std::string_view purpose, Index index = 0) : state_(seed) {
        for (const char character : purpose) {
            state_ = next() ^ static_cast<unsigned char>(character);
        }
        state_ = next() ^ static_cast<std::uint64_t>(index);
        state_ = next();
    }

    std::uint64_t next() {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
        return bits ^ (bits >> 31U);
    }

    /// In [0, 1).
    double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

    /// In [0, bound).
    Index uniform_index(Index bound) {
        return static_cast<Index>(next() % static_cast<std::uint64_t>(bound));
    }

    double normal() {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

    Matrix normal(Index rows, Index cols) {
        Matrix values(rows, cols);
        std::generate_n(values.data(), values.size(), [this] { return normal(); });
        return values;
    }

    /// Up to `count` of the items, in random order and without replacement.
    Indices sample(Indices items, Index count) {
        const Index size = std::ssize(items);
        count = std::min(count, size);
        for (Index i = 0; i < count; ++i) {
            std::swap(items[i], items[i + uniform_index(size - i)]);
        }
        items.resize(count);
        return items;
    }

    Indices shuffle(const Indices& items) { return sample(items, std::ssize(items)); }

private:
    std::uint64_t state_;
};

} // namespace satl
