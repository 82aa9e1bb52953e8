#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/value_scale.hpp>

#include <optional>

namespace satl {

/// Gene expression whose value scale is known.
struct ResolvedInput {
    /// A view of `ValueKind::counts` with the input's columns, so no later stage detects again.
    Dataset counts;
    ValueScale scale{};
};

/// Detects the value scale once. `fitted` is as for detect_scale.
[[nodiscard]] ResolvedInput resolve_input(const Dataset& data,
                                          const std::optional<ValueScale>& fitted = {},
                                          const Context& context = {.threads = 1});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/resolve_input.ipp>
#endif
