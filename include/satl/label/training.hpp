#pragma once

#include <satl/align/align.hpp>
#include <satl/align/balance.hpp>
#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/label/populations.hpp>
#include <satl/label/problem.hpp>

#include <utility>

namespace satl {

[[nodiscard]] TrainingSet make_source_training_set(const LabelProblem& problem,
                                                   const Context& context);

/// The target cells that have one of `types`, balanced, and after them the `candidates`.
[[nodiscard]] TrainingSet make_target_training_set(const LabelProblem& problem, const Codes& types,
                                                   const Context& context,
                                                   const Indices& candidates = {});

/// One named population per type, for a labeller that decides cell by cell.
[[nodiscard]] Populations populations_by_type(Codes types, Code type_count);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/training.ipp>
#endif
