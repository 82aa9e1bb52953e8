#include <satl/label/predictor.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/label/decision.hpp>
#include <satl/label/detail/marker_check.hpp>
#include <satl/label/detail/require_codes.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace satl {

SATL_INLINE TypePrediction Predictor::predict(const MatrixView& unit_features,
                                              const std::optional<Dataset>& counts,
                                              const Context& context,
                                              Codes fixed_population) const {
    const Index cell_count = unit_features.rows();
    if (unit_features.cols() != classifier.space.axes.rows()) {
        throw InputError("the projector gave {}, but the model was fitted on {}",
                         format_count(unit_features.cols(), "feature"),
                         classifier.space.axes.rows());
    }
    if (counts && counts->cell_count() != cell_count) {
        throw InputError("counts must have {} rows, got {}", cell_count, counts->cell_count());
    }
    TypePrediction prediction{Codes(cell_count, no_code), std::vector(cell_count, std::nan("")),
                              std::vector(cell_count, Status::unusable), Codes(cell_count, no_code),
                              std::vector<float>(cell_count)};
    std::vector<Decision> decisions =
        classify_cells(classifier, populations, unit_features, context);
    if (!fixed_population.empty()) {
        detail::require_codes("fixed_population", fixed_population, cell_count, no_code,
                              static_cast<Code>(populations.size()));
    }
    for (std::size_t cell = 0; cell < fixed_population.size(); ++cell) {
        if (const Code index = fixed_population[cell]; index != no_code) {
            const Population& group = populations[index];
            decisions[cell] = {index, group.type, group.status,
                               group.type == no_code
                                   ? group.compute_unknown_probability()
                                   : std::min(1.0, group.probabilities(group.type))};
        }
    }
    prediction.fixed_population = std::move(fixed_population);
    parallel_for(context.without_callbacks(), "", Blocks{cell_count}, [&](RowRange range) {
        for (Index cell = range.first; cell < range.end(); ++cell) {
            if (!unit_features.row(cell).isZero(0)) {
                prediction.predicted_types[cell] = decisions[cell].type;
                prediction.confidence[cell] = decisions[cell].confidence;
                prediction.status[cell] = decisions[cell].status;
                prediction.population[cell] = decisions[cell].population;
                prediction.marker_support[cell] = 1;
            }
        }
    });
    if (counts && !profile.empty()) {
        check_markers(*counts, prediction, context);
    }
    for (Index cell = 0; can_abstain && !is_format_1 && cell < cell_count; ++cell) {
        if (prediction.predicted_types[cell] != no_code) {
            prediction.status[cell] =
                prediction.confidence[cell] >= high_confidence ? Status::named : Status::ambiguous;
        }
    }
    return prediction;
}

SATL_INLINE void Predictor::apply_coarse_types(const MatrixView& unit_features,
                                               CoarseTypes coarse_types, TypePrediction& prediction,
                                               const Context& context) const {
    if (unit_features.rows() != prediction.size()) {
        throw InputError("unit_features must have {} rows, got {}", prediction.size(),
                         unit_features.rows());
    }
    coarse_types.validate(prediction.size(),
                          static_cast<Code>(populations.front().probabilities.size()));
    for (std::size_t cell = 0; cell < coarse_types.set_of_cell.size(); ++cell) {
        if (prediction.status[cell] == Status::unusable) {
            coarse_types.set_of_cell[cell] = no_code;
        }
    }
    prediction.coarse_types = std::move(coarse_types);
    const Indices coarse_cells = indices_where(prediction.size(), [&](Index cell) {
        return !prediction.coarse_types.get_types(cell).empty();
    });
    parallel_for(context.without_callbacks(), "", Blocks{std::ssize(coarse_cells)},
                 [&](RowRange range) {
                     const Indices cells = gather(coarse_cells, make_index_range(range));
                     const Matrix probabilities =
                         compute_cell_probabilities(unit_features, prediction, cells);
                     for (Index i = 0; i < range.count; ++i) {
                         const Index cell = cells[i];
                         const RowVector row = probabilities.row(i);
                         const auto best = std::ranges::max_element(row);
                         prediction.predicted_types[cell] = static_cast<Code>(best - row.begin());
                         prediction.confidence[cell] = *best;
                         if (can_abstain) {
                             prediction.status[cell] =
                                 *best >= high_confidence ? Status::named : Status::ambiguous;
                         }
                     }
                 });
}

SATL_INLINE void Predictor::check_markers(const Dataset& counts, TypePrediction& prediction,
                                          const Context& context) const {
    // Cells with shuffled genes stay below this agreement.
    constexpr double foreign_agreement = 0.4;
    // Nearly all cells of the same type reach this one, with another protocol too.
    constexpr double native_agreement = 0.75;
    const std::vector<double> agreement =
        detail::compute_marker_agreement(profile, {profile.genes, unnamed_columns}, counts,
                                         prediction.population, !is_format_1, context);
    for (Index cell = 0; cell < prediction.size(); ++cell) {
        const double support = std::clamp((agreement[cell] - foreign_agreement) /
                                              (native_agreement - foreign_agreement),
                                          0.0, 1.0);
        if (support == 1 || prediction.status[cell] == Status::unknown) {
            continue;
        }
        // Housekeeping genes give cells of another tissue a support of about 0.5, so the factor on
        // the probability of a name is its square.
        const bool is_unknown = can_abstain && support < 0.25;
        const double factor = is_unknown || is_format_1 ? support : support * support;
        prediction.marker_support[cell] = static_cast<float>(factor);
        prediction.confidence[cell] *= factor;
        if (is_unknown) {
            prediction.predicted_types[cell] = no_code;
            prediction.confidence[cell] = 1 - prediction.confidence[cell];
            prediction.status[cell] = Status::unknown;
            prediction.population[cell] = no_code;
        } else if (support < 0.75) {
            prediction.status[cell] = Status::ambiguous;
        }
    }
}

SATL_INLINE Matrix Predictor::compute_probabilities(const MatrixView& unit_features,
                                                    std::span<const Code> fixed_population) const {
    // Skipping smaller memberships avoids a dense product, and leaves zeros that compress.
    constexpr double min_membership = 1e-9;
    const Matrix membership =
        classifier.assign(unit_features, static_cast<Code>(populations.size())).membership;
    Matrix probabilities =
        Matrix::Zero(membership.rows(), populations.front().probabilities.size());
    for (Index cell = 0; cell < membership.rows(); ++cell) {
        if (!fixed_population.empty() && fixed_population[cell] != no_code) {
            probabilities.row(cell) = populations[fixed_population[cell]].probabilities;
            continue;
        }
        for (Index group = 0; group < membership.cols(); ++group) {
            if (membership(cell, group) > min_membership) {
                probabilities.row(cell) +=
                    membership(cell, group) * populations[group].probabilities;
            }
        }
    }
    return probabilities;
}

SATL_INLINE Matrix Predictor::compute_cell_probabilities(const MatrixView& unit_features,
                                                         const TypePrediction& prediction,
                                                         const Indices& cells) const {
    const Codes& fixed_population = prediction.fixed_population;
    Matrix probabilities =
        compute_probabilities(take_rows(unit_features, cells),
                              fixed_population.empty() ? Codes{} : gather(fixed_population, cells));
    for (Index i = 0; i < probabilities.rows(); ++i) {
        probabilities.row(i) *= static_cast<double>(prediction.marker_support[cells[i]]);
        if (const auto types = prediction.coarse_types.get_types(cells[i]); !types.empty()) {
            probabilities.row(i) = restrict_probabilities(probabilities.row(i), types);
        }
    }
    return probabilities;
}

SATL_INLINE RowVector Predictor::sum_cell_probabilities(const MatrixView& unit_features,
                                                        const TypePrediction& prediction,
                                                        const Indices& cells) const {
    RowVector sums = RowVector::Zero(populations.front().probabilities.size());
    const Blocks blocks{std::ssize(cells)};
    for (Index block = 0; block < blocks.count(); ++block) {
        sums += compute_cell_probabilities(unit_features, prediction,
                                           gather(cells, make_index_range(blocks[block])))
                    .colwise()
                    .sum();
    }
    return sums;
}

} // namespace satl
