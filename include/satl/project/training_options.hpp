#pragma once

#include <satl/core/types.hpp>

namespace satl {

/// The training schedule of a network. The validation loss is checked at intervals. At its first
/// plateau, or at 90% of `max_steps`, the learning rate decays; at the second plateau, training
/// ends.
struct TrainingOptions {
    Index batch = 128;  ///< Cells per step.
    double rate = 1e-3; ///< The initial learning rate.
    Index max_steps = 10'000;
    Index check_every = 50;  ///< Steps between validation checks.
    Index patience = 3;      ///< Checks without improvement that make a plateau; 0 runs all steps.
    double tolerance = 1e-3; ///< The minimum relative decrease that counts as an improvement.
};

} // namespace satl
