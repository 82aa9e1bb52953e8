#include <satl/numeric/sampling.hpp>

namespace satl {

SATL_INLINE Index draw_weighted_index(const Eigen::Ref<const Vector>& weights, Random& random) {
    double remaining_weight = random.uniform() * weights.sum();
    Index index = 0;
    while (index + 1 < weights.size() && (remaining_weight -= weights(index)) >= 0) {
        ++index;
    }
    return index;
}

SATL_INLINE WeightedSample draw_stratified_sample(std::span<const Indices> strata, Index count,
                                                  Random& random) {
    Indices sizes;
    for (const Indices& stratum : strata) {
        sizes.push_back(std::ssize(stratum));
    }
    std::sort(sizes.begin(), sizes.end());
    Index quota = 1;
    for (Index i = 0; i < std::ssize(sizes); ++i) {
        const Index stratum_quota = std::min(sizes[i], count / (std::ssize(sizes) - i));
        quota = std::max(quota, stratum_quota);
        count -= stratum_quota;
    }
    WeightedSample sample;
    for (const Indices& stratum : strata) {
        const Indices sampled_items = random.sample(stratum, quota);
        for (const Index item : sampled_items) {
            sample.items.push_back(item);
            sample.weights.push_back(static_cast<double>(stratum.size()) /
                                     static_cast<double>(sampled_items.size()));
        }
    }
    return sample;
}

} // namespace satl
