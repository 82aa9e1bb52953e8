#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>
#include <satl/label/predictor.hpp>
#include <satl/preprocess/quality.hpp>

#include <vector>

namespace satl {

/// Per cell, in input order. `confidence`, `status`, `population` and `predicted_types`, which
/// index the model's `types`, are inherited.
struct Prediction : TypePrediction {
    /// The given label, else `predicted`, or empty below the model's `min_confidence`.
    Labels labels{};
    /// The model's best guess: a type, `unknown_label`, or empty for an unusable cell.
    Labels predicted{};
    std::vector<QualityFlags> qc{};
    /// Unit rows in the species' own space, and in the common one; zero for an unusable cell.
    Matrix features{};
    Matrix common{};
};

/// The labels of a fit on integer labels, as integers; −1 where they are empty or unknown.
[[nodiscard]] Integers to_integer_labels(const Labels& labels);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/prediction.ipp>
#endif
