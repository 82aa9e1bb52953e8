#pragma once

#include <satl/core/config.hpp>
#include <satl/core/table.hpp>
#include <satl/core/types.hpp>

#include <vector>

namespace satl {

/// The one-sided test of draws without replacement from `population_size` items.
class Hypergeometric {
public:
    explicit Hypergeometric(Index population_size);

    /// P(X ≥ hit_count) in `draw_count` draws, if `marked_count` items of the population are hits.
    [[nodiscard]] double compute_upper_tail(Index hit_count, Index draw_count,
                                            Index marked_count) const;

private:
    [[nodiscard]] long double compute_log_binomial(Index n, Index k) const {
        return log_factorials_[n] - log_factorials_[k] - log_factorials_[n - k];
    }

    std::vector<long double> log_factorials_;
};

/// For each p-value, the lowest false discovery rate at which it is significant.
[[nodiscard]] Numbers adjust_benjamini_hochberg(const Numbers& p_values);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/significance.ipp>
#endif
