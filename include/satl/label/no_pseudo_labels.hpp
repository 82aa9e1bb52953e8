#pragma once

#include <satl/label/training.hpp>

namespace satl {

/// Supervised CDSPP: the given labels alone align the species.
struct NoPseudoLabels {
    static constexpr bool follows_paper = true;

    [[nodiscard]] static Populations label(const LabelProblem& problem,
                                           const Context& /*context*/ = {}) {
        return populations_by_type(problem.target_types, problem.type_count);
    }
};

} // namespace satl
