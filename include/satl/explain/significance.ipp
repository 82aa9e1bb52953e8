#include <satl/explain/significance.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>

#include <algorithm>
#include <cmath>

namespace satl {

SATL_INLINE Hypergeometric::Hypergeometric(Index population_size)
    : log_factorials_(std::max<Index>(0, population_size) + 1) {
    long double sum = 0;
    long double compensation = 0;
    // Kahan summation, because the terms of a log probability cancel to 1e-6 of their size.
    for (std::size_t i = 2; i < log_factorials_.size(); ++i) {
        const long double term = std::log(static_cast<long double>(i)) - compensation;
        log_factorials_[i] = sum + term;
        compensation = (log_factorials_[i] - sum) - term;
        sum = log_factorials_[i];
    }
}

SATL_INLINE double Hypergeometric::compute_upper_tail(Index hit_count, Index draw_count,
                                                      Index marked_count) const {
    const Index population_size = std::ssize(log_factorials_) - 1;
    if (std::min(draw_count, marked_count) < 0 ||
        std::max(draw_count, marked_count) > population_size) {
        throw InputError("`draw_count` and `marked_count` must be in [0, {}], got {} and {}",
                         population_size, draw_count, marked_count);
    }
    if (hit_count <= std::max<Index>(0, draw_count + marked_count - population_size)) {
        return 1;
    }
    const long double log_draws = compute_log_binomial(population_size, draw_count);
    double tail_probability = 0;
    for (Index k = hit_count; k <= std::min(draw_count, marked_count); ++k) {
        const double term = std::exp(static_cast<double>(
            compute_log_binomial(marked_count, k) +
            compute_log_binomial(population_size - marked_count, draw_count - k) - log_draws));
        if (term < tail_probability * 1e-18) {
            break;
        }
        tail_probability += term;
    }
    return std::min(1.0, tail_probability);
}

SATL_INLINE Numbers adjust_benjamini_hochberg(const Numbers& p_values) {
    const Index count = std::ssize(p_values);
    const Indices order = argsort_by(make_index_range(count), [&](Index i) { return p_values[i]; });
    Numbers q_values(count);
    double min_q = 1;
    for (Index rank = count; rank > 0; --rank) {
        const Index i = order[rank - 1];
        min_q =
            std::min(min_q, p_values[i] * static_cast<double>(count) / static_cast<double>(rank));
        q_values[i] = min_q;
    }
    return q_values;
}

} // namespace satl
