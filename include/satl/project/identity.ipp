#include <satl/project/identity.hpp>

namespace satl {

SATL_INLINE void Identity::require_feature_count(Index feature_count, const Dataset& data) {
    if (feature_count > max_features) {
        throw InputError("{} gives {} features, and at most {} are allowed; for gene expression, "
                         "do not set `kind` to features",
                         data.info().origin, feature_count, max_features);
    }
}

SATL_INLINE Identity Identity::fit(const Dataset& data, const Context& /*context*/) {
    require_feature_count(data.gene_count(), data);
    return {};
}

} // namespace satl
