#pragma once

#include <satl/core/config.hpp>
#include <satl/pipeline/recipe.hpp>
#include <satl/pipeline/result.hpp>
#include <satl/pipeline/species.hpp>

namespace satl {

/// Composes the stages: prepare_inputs, fit_labels, Model::predict_features and the diagnostics.
/// The annotations of a `target` that is moved in are freed before the features are allocated.
[[nodiscard]] Result transfer(const Species& source, Species target, const Recipe& recipe,
                              const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/transfer.ipp>
#endif
