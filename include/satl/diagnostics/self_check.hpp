#pragma once

#include <satl/core/config.hpp>
#include <satl/label/any_labeler.hpp>

#include <algorithm>
#include <vector>

namespace satl {

/// The predictions for a labelled type's cells when their labels are withheld.
struct HiddenType {
    Code type = no_code;
    Index cells = 0;
    double recall = 0;         ///< The share that is predicted as `type`.
    Code named = no_code;      ///< The most frequent prediction; `no_code` is unknown.
    double confidence = 0;     ///< The mean confidence of the cells with that prediction.
    RowVector probabilities{}; ///< The mean over all its cells, per type of the problem.

    [[nodiscard]] double compute_unknown_probability() const {
        return std::max(0.0, 1 - probabilities.sum());
    }
};

/// Refits a copy of the problem without the labels of the `hidden` types, and predicts their cells.
[[nodiscard]] std::vector<HiddenType>
predict_held_out_types(const LabelProblem& problem, const Codes& hidden, const AnyLabeler& labeler,
                       bool checks_markers = true, const Context& context = {});

/// Holds out each shared type in turn, or more than 15 in four random groups. It needs three, since
/// two remain as anchors. The fits run in parallel.
[[nodiscard]] std::vector<HiddenType> run_self_check(const LabelProblem& problem,
                                                     const AnyLabeler& labeler,
                                                     bool checks_markers = true,
                                                     const Context& context = {});

/// Holds out the types that only the target has, to find the source type that each resembles.
/// Here `named` is the outcome of highest mean probability, and `confidence` is that probability.
[[nodiscard]] std::vector<HiddenType> suggest_label_map(const LabelProblem& problem,
                                                        const AnyLabeler& labeler,
                                                        bool checks_markers = true,
                                                        const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/diagnostics/self_check.ipp>
#endif
