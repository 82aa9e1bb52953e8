#include <satl/pipeline/model.hpp>

#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>

#include <cmath>
#include <utility>

namespace satl {

SATL_INLINE void detail::validate_min_confidence(double min_confidence) {
    if (is_nan(min_confidence) || min_confidence < 0 || min_confidence > 1) {
        throw InputError("`min_confidence` must be in [0, 1], got {}", min_confidence);
    }
}

SATL_INLINE Predictor Model::get_predictor() const {
    const auto& genes = target.space.projector.matched_genes();
    return {classifier,  populations,         target.profile,
            can_abstain, format_version == 1, genes ? genes->unnamed_columns : 0};
}

SATL_INLINE Prediction Model::predict(const Dataset& cells, const Context& context) const {
    detail::validate_min_confidence(min_confidence); // Before the cells are read.
    Prediction prediction = predict_features(target.space.transform(cells, context), context);
    prediction.common = alignment.target.map_nonzero_rows(prediction.features, context);
    return prediction;
}

SATL_INLINE Prediction Model::predict_features(Features cells, const Context& context,
                                               Codes fixed_population) const {
    detail::validate_min_confidence(min_confidence);
    const Index cell_count = cells.rows.rows();
    if (!target.space.supports_marker_check()) {
        cells.counts.reset();
    }
    Prediction prediction{
        get_predictor().predict(cells.rows, cells.counts, context, std::move(fixed_population)),
        {},
        {},
        std::move(cells.quality.flags),
        std::move(cells.rows)};
    parallel_for(context.without_callbacks(), "", 2, [&](Index task) {
        (task == 0 ? prediction.labels : prediction.predicted).resize(cell_count);
    });
    parallel_for(context.without_callbacks(), "", Blocks{cell_count}, [&](RowRange range) {
        for (Index cell = range.first; cell < range.end(); ++cell) {
            if (prediction.status[cell] == Status::unusable) {
                continue;
            }
            prediction.predicted[cell] = type_name(prediction.predicted_types[cell]);
            if (!can_abstain || prediction.confidence[cell] >= min_confidence) {
                prediction.labels[cell] = prediction.predicted[cell];
            }
        }
    });
    return prediction;
}

SATL_INLINE Matrix Model::compute_probability_rows(const Prediction& prediction,
                                                   RowRange cells) const {
    if (cells.first < 0 || cells.count < 0 || cells.end() > prediction.size()) {
        throw InputError("cells must be within [0, {}), got [{}, {})", prediction.size(),
                         cells.first, cells.end());
    }
    if (prediction.features.cols() != classifier.space.axes.rows()) {
        throw InputError("the prediction has {}, but the model was fitted on {}",
                         format_count(prediction.features.cols(), "feature"),
                         classifier.space.axes.rows());
    }
    return get_predictor().compute_cell_probabilities(prediction.features, prediction,
                                                      make_index_range(cells));
}

SATL_INLINE Matrix Model::compute_probabilities(const Prediction& prediction,
                                                const Context& context) const {
    Matrix probabilities(prediction.size(), std::ssize(types));
    parallel_for(context, "computing probabilities", Blocks{prediction.size()},
                 [&](RowRange range) {
                     probabilities.middleRows(range.first, range.count) =
                         compute_probability_rows(prediction, range);
                 });
    return probabilities;
}

} // namespace satl
