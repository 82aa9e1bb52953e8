#pragma once

#include <satl/diagnostics/population_review.hpp>
#include <satl/pipeline/model.hpp>
#include <satl/pipeline/prediction.hpp>

namespace satl::detail {

[[nodiscard]] inline ReviewInput make_review_input(const Model& model,
                                                   const Prediction& prediction) {
    return {model.get_predictor(), model.types,        model.source_type_count, prediction,
            prediction.labels,     prediction.features};
}

} // namespace satl::detail
