#include <satl/align/cdspp_solver.hpp>

#include <satl/align/detail/cdspp_problem.hpp>

namespace satl {

SATL_INLINE Projections CdsppSolver::solve(const ClassMoments& source, const ClassMoments& target,
                                           double alpha) {
    Aligner{.alpha = alpha}.validate();
    const Indices shared_types = find_shared_types(source, target);
    if (shared_types.empty()) {
        throw InputError("no type is labelled in both species, so nothing aligns them");
    }
    const detail::CdsppProblem problem(source, target, shared_types, alpha);
    auto pairs = problem.solve_with_lanczos();
    if (!pairs) {
        pairs = problem.solve_densely();
    }
    if (pairs->values.size() == 0) {
        throw InputError("the class means of the types that are labelled in both species are "
                         "zero or uncorrelated, so nothing aligns them");
    }
    detail::normalize_signs(pairs->vectors);
    for (Index i = 0; i < pairs->vectors.rows(); ++i) {
        problem.solve_upper(detail::get_row(pairs->vectors, i));
    }
    return {detail::transpose_columns(pairs->vectors, {0, source.width()}),
            detail::transpose_columns(pairs->vectors, {source.width(), target.width()}),
            std::move(pairs->values)};
}

} // namespace satl
