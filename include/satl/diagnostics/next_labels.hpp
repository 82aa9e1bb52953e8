#pragma once

#include <satl/core/config.hpp>
#include <satl/diagnostics/population_review.hpp>

#include <vector>

namespace satl {

/// A population that the user could label next.
struct NextLabel {
    Code population = no_code;
    /// The expected reduction of the doubt about all populations, as a fraction of that doubt.
    double gain = 0;
    Index unlabelled_cell_count = 0;
    /// Up to three names, the most probable first. One may be `unknown_label`.
    std::vector<Candidate> candidates{};
    /// Up to 200 unlabelled cells from the centre of the population to its edge, in that order.
    Indices typical_cells{};
    /// The user's clusters that have no label and lie mostly in the population, the largest first.
    Names clusters{};
};

/// Per population, NextLabel::gain. `probabilities` are populations × outcomes, and each row sums
/// to 1. A population's doubt is its weight times the probability that its best outcome is wrong.
/// An answer removes that doubt, and an answer among `exclusive_outcomes` also removes that outcome
/// from the other rows. Answers are averaged by their probability.
[[nodiscard]] Vector compute_label_gains(const Matrix& probabilities, const Vector& weights,
                                         const Codes& exclusive_outcomes);

/// The populations that have unlabelled cells and do not stand for given labels, by descending
/// gain. It is empty if no name is in doubt, as for a labeller without probabilities.
/// `cluster_names` is empty, or has one per cell.
[[nodiscard]] std::vector<NextLabel> rank_next_labels(const ReviewInput& input,
                                                      const Categories& clusters = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/diagnostics/next_labels.ipp>
#endif
