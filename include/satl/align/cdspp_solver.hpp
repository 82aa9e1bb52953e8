#pragma once

#include <satl/align/aligner.hpp>
#include <satl/align/class_moments.hpp>
#include <satl/core/config.hpp>
#include <satl/core/error.hpp>

namespace satl {

/// Cross-domain structure preserving projection, in closed form: see docs/method.md.
struct CdsppSolver {
    /// Both moments must have the same number of classes, and `alpha` must be in (0, inf).
    [[nodiscard]] static Projections solve(const ClassMoments& source, const ClassMoments& target,
                                           double alpha);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/cdspp_solver.ipp>
#endif
