#pragma once

#include <satl/align/align.hpp>
#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/indices.hpp>
#include <satl/label/training.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace satl {

/// The paper's pseudo-labelling. Each round refits on the labelled cells and a growing share of
/// the best predictions: first only those of unseen types, then all.
struct TwoStep {
    static constexpr bool follows_paper = true;

    int rounds = 10; ///< Per step.

    void validate() const;

    [[nodiscard]] Populations label(const LabelProblem& problem, const Context& context = {}) const;

private:
    static void select_closest(Indices cells, double share, const NearestCentres& nearest,
                               std::span<Code> selected_types);

    /// False if too few cells were predicted unseen for a refit.
    static bool select_unseen(const Vector& labelled_counts, double share,
                              const NearestCentres& nearest, std::span<Code> selected_types);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/two_step.ipp>
#endif
