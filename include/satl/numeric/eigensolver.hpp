#pragma once

#include <satl/core/config.hpp>
#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/products.hpp>

namespace satl {

struct Eigenpairs {
    Vector values{};                ///< In descending order.
    Eigen::MatrixXd vectors{};      ///< Unit columns, each with its largest entry positive.
    bool is_dense_solution = false; ///< Whether the dense solver computed them, and not Lanczos.
};

/// Whether `pairs` are the largest eigenpairs of a symmetric matrix. The check is randomised: it
/// detects wrong pairs and a skipped eigenvalue with a probability of 0.9999 or more.
[[nodiscard]] bool are_top_eigenpairs(const Eigen::MatrixXd& matrix, const Eigenpairs& pairs,
                                      const Context& context = {});

/// The `count` largest eigenpairs of a symmetric matrix, of which the lower triangle is read.
/// Lanczos can report success with wrong or missing values, so its result is checked, with a dense
/// solver as the fallback.
[[nodiscard]] Eigenpairs compute_top_eigenpairs(const Eigen::MatrixXd& matrix, Index count,
                                                const Context& context = {.threads = 1});

/// The same in single precision, several times as fast. Each residual is about 10⁻³ of its
/// eigenvalue at most, and the check accepts errors of 10⁻³ of the matrix's norm.
[[nodiscard]] Eigenpairs approximate_top_eigenpairs(const Eigen::MatrixXf& matrix, Index count,
                                                    const Context& context = {.threads = 1});

/// The pairs whose value exceeds `min_ratio` times the largest, and at least one.
[[nodiscard]] Eigenpairs select_positive_eigenpairs(Eigenpairs pairs, double min_ratio = 1e-9);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/eigensolver.ipp>
#endif
