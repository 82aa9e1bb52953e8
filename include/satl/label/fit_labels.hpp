#pragma once

#include <satl/core/config.hpp>
#include <satl/label/any_labeler.hpp>
#include <satl/label/predictor.hpp>

#include <vector>

namespace satl {

struct LabelFitOptions {
    bool selects_alpha = false; ///< Cross-validates in place of the problem's alpha.
    bool fits_alignment = true; ///< Predicting types does not need the common space.
    bool profiles_genes = true; ///< From the problem's target counts, for the marker check.
};

/// The parameters that predict a target cell's type.
struct LabelFit {
    std::vector<Population> populations{};
    CellClassifier classifier{};
    Alignment alignment{}; ///< May be empty without `fits_alignment`.
    GeneProfile profile{}; ///< Of the populations; may be empty.
    double alpha = 0;
    /// Whether the labeller gave its own classifier, and so claims calibrated probabilities.
    bool can_abstain = true;
    Codes population_of_cluster{}; ///< As in Populations.

    [[nodiscard]] Predictor get_predictor() const {
        return {classifier, populations, profile, can_abstain};
    }
};

/// Runs the labeller, and completes its output with the problem's aligner. It does not modify the
/// problem, so several threads may share one.
[[nodiscard]] LabelFit fit_labels(const LabelProblem& problem, const AnyLabeler& labeler,
                                  const LabelFitOptions& options = {}, const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/fit_labels.ipp>
#endif
