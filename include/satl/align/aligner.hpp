#pragma once

#include <satl/align/class_moments.hpp>
#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/sphere.hpp>

#include <concepts>
#include <functional>

namespace satl {

/// Features × axes for each species, by descending eigenvalue.
struct Projections {
    Matrix source{};
    Matrix target{};
    Vector eigenvalues{};
};

/// Turns the class moments of both species and a regulariser into projections.
template <class S>
concept AlignmentSolver = requires(const S& solver, const ClassMoments& moments, double alpha) {
    { solver.solve(moments, moments, alpha) } -> std::same_as<Projections>;
};

using AnySolver = std::function<Projections(const ClassMoments&, const ClassMoments&, double)>;

template <class Solver> [[nodiscard]] AnySolver erase_solver_type(const Solver& solver) {
    if constexpr (AlignmentSolver<Solver>) {
        return [solver](const ClassMoments& source, const ClassMoments& target, double alpha) {
            return solver.solve(source, target, alpha);
        };
    } else {
        static_assert(false, "an AlignmentSolver needs `Projections solve(const ClassMoments&, "
                             "const ClassMoments&, double) const`");
        return {};
    }
}

/// The options of an alignment.
struct Aligner {
    static constexpr Index max_balance = 100'000;

    double alpha = 1;    ///< The ridge penalty, in (0, inf).
    Index axes = 0;      ///< The maximum number of axes; 0 keeps all that the labels determine.
    Index balance = 300; ///< Cells per class to fit on; 0 disables resampling.
    AnySolver solver{};  ///< Empty selects CdsppSolver.

    /// Throws an InputError if an option is out of range.
    void validate() const;
};

/// The common space: a map into it for each species, and each type's centre.
struct Alignment {
    SphereMap source{};
    SphereMap target{};
    Matrix centres{};
    Vector eigenvalues{};

    /// Throws an InputError unless the members are finite and have these dimensions.
    void validate(Index source_width, Index target_width, Code type_count) const;

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static Alignment load(const Archive& archive);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/aligner.ipp>
#endif
