#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/types.hpp>
#include <satl/label/cell_classifier.hpp>
#include <satl/label/populations.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace satl {

/// The classifier's output for one cell.
struct Decision {
    Code population = no_code;
    Code type = no_code;
    Status status = Status::unusable;
    double confidence = 0; ///< The probability that `type` is right; `no_code` claims "unknown".
};

/// The probability that a cell with this membership is of `type`, or of no type for `no_code`.
[[nodiscard]] double compute_type_probability(Code type,
                                              const Eigen::Ref<const RowVector>& membership,
                                              std::span<const Population> groups);

/// Each cell takes the type and status of its population.
[[nodiscard]] std::vector<Decision> classify_cells(const CellClassifier& classifier,
                                                   std::span<const Population> groups,
                                                   const MatrixView& unit_features,
                                                   const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/decision.ipp>
#endif
