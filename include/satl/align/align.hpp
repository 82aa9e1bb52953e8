#pragma once

#include <satl/align/aligner.hpp>
#include <satl/align/cdspp_solver.hpp>
#include <satl/align/training_set.hpp>
#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sphere.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl {

struct NearestCentres {
    Codes types{};
    std::vector<double> similarities{};
};

/// An alignment, and the target's training rows in the common space.
struct AlignmentFit {
    Alignment alignment{};
    Matrix target_points{}; ///< Axes × cells.

    [[nodiscard]] NearestCentres find_nearest_centres(RowRange cells) const;
};

/// Fits the common space, centred on the labelled rows of both species, and its class centres.
/// It validates the options and the solver's output.
[[nodiscard]] AlignmentFit align(const TrainingSet& source, const TrainingSet& target,
                                 const Aligner& aligner);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/align.ipp>
#endif
