#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>

#include <cmath>
#include <string_view>

namespace satl::detail {

inline void require_at_least(std::string_view name, Index value, Index minimum) {
    if (value < minimum) {
        throw InputError("`{}` must be at least {}, got {}", name, minimum, value);
    }
}

inline void require_positive(std::string_view name, double value) {
    if (!(value > 0) || !std::isfinite(value)) {
        throw InputError("`{}` must be in (0, inf), got {}", name, value);
    }
}

inline void require_nonnegative(std::string_view name, double value) {
    if (!(value >= 0) || !std::isfinite(value)) {
        throw InputError("`{}` must be in [0, inf), got {}", name, value);
    }
}

} // namespace satl::detail
