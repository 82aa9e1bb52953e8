#pragma once

#include <satl/project/detail/neural/simd.hpp>

// The negative log-likelihood of a count x under a negative binomial with mean μ and dispersion θ,
// with zero inflation π. `compute_count_terms` is evaluated for every cell and gene, and
// `compute_log_rising_factorial`, which is 0 for x = 0, for the nonzero counts only.
namespace satl::detail::nn {

/// log(1 + x), accurate for small x too, given 1 / (1 + x).
[[nodiscard]] EIGEN_ALWAYS_INLINE Simd compute_log1p(Simd x, Simd inverse) {
    const Simd rounded = x + 1;
    return multiply_add(x - (rounded - 1), inverse, log(rounded));
}

struct ValueAndDerivative {
    Simd value;
    Simd derivative;
};

/// lnΓ(θ + x) − lnΓ(θ) and its derivative in θ, by Stirling's series with the argument shifted
/// by 4. The difference is taken term by term to avoid cancellation for large θ.
[[nodiscard]] EIGEN_ALWAYS_INLINE ValueAndDerivative compute_log_rising_factorial(Simd theta,
                                                                                  Simd x) {
    struct Endpoint {
        Simd outer_product; ///< z(z + 3); (z + 1)(z + 2) is this + 2.
        Simd inverse;       ///< 1 / (z + 4).
        ValueAndDerivative remainder;
    };
    const auto evaluate_endpoint = [](Simd z) {
        const Simd outer_product = z * (z + 3);
        const Simd inverse = 1 / (z + 4);
        const Simd square = inverse * inverse;
        const Simd series = inverse * (1.F / 12 - square * (1.F / 360 - square * (1.F / 1260)));
        const Simd derivative = square * (square * (1.F / 120 - square * (1.F / 252)) - 1.F / 12);
        const Simd recurrence = (z + z + 3) * (1 / outer_product + 1 / (outer_product + 2));
        return Endpoint{outer_product, inverse, {series, derivative - inverse * 0.5F - recurrence}};
    };
    const Endpoint lower = evaluate_endpoint(theta);
    const Endpoint upper = evaluate_endpoint(theta + x);
    const Simd log_ratio = compute_log1p(x * lower.inverse, (theta + 4) * upper.inverse);
    const Simd recurrence = log(upper.outer_product / lower.outer_product) +
                            log((upper.outer_product + 2) / (lower.outer_product + 2));
    return {(theta + 3.5F) * log_ratio + x * (log(theta + x + 4) - 1) - recurrence +
                (upper.remainder.value - lower.remainder.value),
            log_ratio + (upper.remainder.derivative - lower.remainder.derivative)};
}

struct Dispersion {
    Simd theta;
    Simd inverse;
    Simd log_theta;
};

/// A loss and its derivatives.
struct CountTerms {
    Simd loss;
    Simd log_mean_gradient;
    Simd log_dispersion_gradient;
    Simd logit_gradient;
};

/// The loss without its gamma functions. `logit` is the logit of π.
template <bool ZeroInflated>
[[nodiscard]] EIGEN_ALWAYS_INLINE CountTerms compute_count_terms(Simd x, Simd log_mean,
                                                                 const Dispersion& dispersion,
                                                                 Simd logit) {
    const Simd theta = dispersion.theta;
    const Simd mean = exp(log_mean);
    const Simd ratio = mean * dispersion.inverse;
    const Simd inverse = 1 / (ratio + 1);
    const Simd log_ratio = compute_log1p(ratio, inverse);
    const Simd loss = (theta + x) * log_ratio + x * (dispersion.log_theta - log_mean);
    const Simd log_mean_gradient = (mean - x) * inverse;
    const Simd log_dispersion_gradient = theta * log_ratio - log_mean_gradient;
    if constexpr (!ZeroInflated) {
        return {loss, log_mean_gradient, log_dispersion_gradient, 0};
    } else {
        constexpr float max_logit = 30;
        const Simd odds = exp(clamp(logit, -max_logit, max_logit));
        const Simd zero_probability = exp(max(0 - loss, -2 * max_logit));
        const Simd scale = select_if_equal(x, 0, 1 / (odds + zero_probability), 1);
        // The probability that the count came from the negative binomial.
        const Simd nb_posterior = select_if_equal(x, 0, zero_probability * scale, 1);
        return {log((odds + 1) * scale) + select_if_equal(x, 0, 0, loss),
                nb_posterior * log_mean_gradient, nb_posterior * log_dispersion_gradient,
                nb_posterior - 1 / (odds + 1)};
    }
}

} // namespace satl::detail::nn
