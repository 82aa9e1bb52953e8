#include <satl/numeric/quantile.hpp>

namespace satl {

SATL_INLINE double compute_quantile(std::vector<double> values, double fraction) {
    if (values.empty()) {
        return 0;
    }
    const auto nth =
        values.begin() + std::lround(fraction * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), nth, values.end());
    return *nth;
}

SATL_INLINE RobustSpread compute_robust_spread(std::vector<double> values) {
    const double median = compute_quantile(values, 0.5);
    for (double& value : values) {
        value = std::abs(value - median);
    }
    constexpr double normal_consistency = 1.4826;
    return {median, normal_consistency * compute_quantile(std::move(values), 0.5)};
}

} // namespace satl
