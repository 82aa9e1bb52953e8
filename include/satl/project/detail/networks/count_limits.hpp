#pragma once

namespace satl::detail::nn {

/// The limits of a gene's log mean before the size factor: ln 1e-5 and ln 1e6.
inline constexpr float min_log_mean = -11.512925F;
inline constexpr float max_log_mean = 13.815511F;

} // namespace satl::detail::nn
