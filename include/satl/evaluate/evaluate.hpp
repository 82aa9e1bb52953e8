#pragma once

#include <satl/core/config.hpp>
#include <satl/evaluate/evaluation.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/pipeline/recipe.hpp>
#include <satl/pipeline/species.hpp>

#include <optional>

namespace satl {

struct EvaluateOptions {
    Index mask = 2;         ///< Types without a target label, in each split.
    Index absent = 0;       ///< Further types that are removed from the target.
    Index novel = 0;        ///< How many of the masked types are removed from the source.
    Index max_splits = 200; ///< If there are more combinations, a sample of this size.
    /// Keeps the types that only one species has. By default, true unless the labeller follows the
    /// paper.
    std::optional<bool> all_types{};
    Labels split{}; ///< "train" or "test" per target cell; else a stratified 80/20 split.
    std::optional<Species> external{}; ///< Scored in place of the test cells, and never fitted on.
    /// In place of `mask`: this many shared types keep their labels, and all other types are masked
    /// but keep their cells. A masked type that the source lacks counts as novel.
    std::optional<Index> labelled_types{};

    void validate() const;
};

/// The paper's protocol on a labelled target: each combination of types loses its labels in turn,
/// and the test cells' predicted types are scored.
[[nodiscard]] Evaluation evaluate(const Species& source, const Species& target,
                                  const Recipe& recipe, const EvaluateOptions& options = {},
                                  const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/evaluate/evaluate.ipp>
#endif
