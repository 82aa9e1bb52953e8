#pragma once

#include <satl/align/align.hpp>
#include <satl/core/config.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/random.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace satl {

/// More shared types than this are held out in groups, which bounds the number of fits.
inline constexpr Index max_single_holdout_types = 15;

/// The earlier value wins a tie.
inline constexpr std::array<double, 5> alpha_grid{1, 0.1, 10, 0.01, 100};

/// Per value of `alpha_grid`, the mean recall of held-out types, without pseudo-labelling. Each
/// shared type is held out in turn, over five folds of the target. More than 15 shared types are
/// held out in 10 groups and without folds, which bounds the number of fits.
[[nodiscard]] Vector compute_alpha_scores(const TrainingSet& source, const TrainingSet& target,
                                          const Aligner& aligner, const Context& context = {});

[[nodiscard]] double choose_alpha(const TrainingSet& source, const TrainingSet& target,
                                  const Aligner& aligner, const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/choose_alpha.ipp>
#endif
