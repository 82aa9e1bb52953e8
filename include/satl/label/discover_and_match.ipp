#include <satl/label/discover_and_match.hpp>

#include <satl/core/error.hpp>
#include <satl/label/detail/discovery/classifier.hpp>
#include <satl/label/detail/discovery/discovery.hpp>
#include <satl/label/detail/discovery/feature_reduction.hpp>

namespace satl {

SATL_INLINE void DiscoverAndMatch::validate() const {
    if (options.sample < 100 || options.sample > 100'000) {
        throw InputError("sample must be in [100, 100000], got {}", options.sample);
    }
    if (options.partitions < 1 || options.partitions > 1000) {
        throw InputError("partitions must be in [1, 1000], got {}", options.partitions);
    }
}

SATL_INLINE Populations DiscoverAndMatch::label(const LabelProblem& problem,
                                                const Context& context) const {
    using namespace detail::discovery;
    validate();
    problem.validate();
    constexpr Code max_cluster_count = 2000;
    if (const Code count = count_groups(problem.target_clusters); count > max_cluster_count) {
        throw InputError("`clusters` must have at most {} different values, got {}",
                         max_cluster_count, count);
    }
    LabelProblem reduced = problem;
    reduce_features(reduced.source, problem.type_count, context);
    const Matrix axes = reduce_features(reduced.target, problem.type_count, context);
    Populations populations = make_populations(
        reduced, discover_populations(reduced, options, get_fitted_weights(), context), context);
    if (populations.classifier && axes.size() > 0) {
        populations.classifier->space.axes = multiply(axes, populations.classifier->space.axes);
    }
    return populations;
}

} // namespace satl
