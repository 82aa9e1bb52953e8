#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>

#include <string_view>

namespace satl {

/// Passes precomputed features through unchanged.
struct Identity {
    static constexpr std::string_view tag = "identity";
    static constexpr int version = 1;
    /// The alignment holds a square matrix of this size per type.
    static constexpr Index max_features = 2048;

    static void require_feature_count(Index feature_count, const Dataset& data);

    [[nodiscard]] static Identity fit(const Dataset& data, const Context& /*context*/ = {});

    [[nodiscard]] static Matrix transform(const Dataset& data, const Context& context = {}) {
        return to_dense(data, context);
    }

    [[nodiscard]] static Archive save() { return {}; }
    [[nodiscard]] static Identity load(const Archive& /*archive*/) { return {}; }
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/identity.ipp>
#endif
