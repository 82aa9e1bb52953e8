#include <satl/pipeline/recipe.hpp>

namespace satl {

SATL_INLINE void PipelineOptions::validate() const {
    FeatureOptions{quality, max_fit_cells}.validate();
    detail::validate_min_confidence(min_confidence);
    Aligner{alpha.value_or(1), axes, balance}.validate();
}

SATL_INLINE void Recipe::validate() const {
    options.validate();
    labeler.validate();
}

} // namespace satl
