#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>

#include <optional>
#include <string>

namespace satl {

/// Counts, or log(1 + counts) to some base.
struct ValueScale {
    double log_base = 0;        ///< 0 for counts.
    bool has_fractions = false; ///< Whether any sampled value is not an integer.

    [[nodiscard]] bool is_log() const { return log_base > 0; }
    [[nodiscard]] double to_count(double value) const;
    [[nodiscard]] std::string description() const;
};

/// Distinguishes counts from log values, and finds the log base, on a sample of cells. `fitted` is
/// the scale of a model's training data: it applies unless the values show another one, so that
/// the result does not depend on which cells share a batch.
[[nodiscard]] ValueScale detect_scale(const Dataset& data,
                                      const std::optional<ValueScale>& fitted = {},
                                      const Context& context = {.threads = 1});

namespace detail {
[[noreturn]] void throw_negative_value_error(const Dataset& data, Index cell);
} // namespace detail

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/value_scale.ipp>
#endif
