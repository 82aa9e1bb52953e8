#pragma once

#include <satl/label/detail/discovery/geometry.hpp>

#include <Eigen/Cholesky>

#include <algorithm>
#include <array>
#include <cmath>

// The geometric likelihood. Both species' kernels of the matched groups are taken as Wishart draws
// around one covariance matrix. Up to a factor, their log likelihood ratio is then minus the
// Jensen-Bregman divergence, log det((S + T) / 2) − (log det S + log det T) / 2.
namespace satl::detail::discovery {

[[nodiscard]] inline Matrix take_submatrix(const Matrix& matrix, const Indices& rows,
                                           const Indices& columns) {
    Matrix part(std::ssize(rows), std::ssize(columns));
    for (Index i = 0; i < part.rows(); ++i) {
        for (Index j = 0; j < part.cols(); ++j) {
            part(i, j) = matrix(rows[i], columns[j]);
        }
    }
    return part;
}

/// The products of the groups, relative to their weighted mean and in units of `mean_distance`. A
/// constant stands for the unknown origin, and the diagonal for what no species conserves.
[[nodiscard]] inline Matrix make_kernel(const Matrix& distances, const RowVector& weights,
                                        double mean_distance) {
    constexpr double origin_variance = 10;
    constexpr double nugget = 0.15;
    const RowVector means = multiply(weights, distances) / weights.sum();
    const double overall = means.dot(weights) / weights.sum();
    Matrix kernel(distances.rows(), distances.cols());
    for (Index i = 0; i < kernel.rows(); ++i) {
        kernel.row(i) = ((means - distances.row(i)).array() + means(i) - overall) / mean_distance +
                        origin_variance;
        kernel(i, i) += nugget;
    }
    return kernel;
}

/// The lower Cholesky factor. Noise can make a kernel indefinite, so its diagonal is raised as
/// needed.
[[nodiscard]] inline Eigen::LLT<Eigen::MatrixXd> factorize_kernel(Eigen::MatrixXd kernel) {
    Eigen::LLT<Eigen::MatrixXd> factor(kernel);
    for (double jitter = 0.1; factor.info() != Eigen::Success; jitter *= 2) {
        kernel.diagonal().array() += jitter;
        factor.compute(kernel);
    }
    return factor;
}

/// Kernels of the target's groups and the source's types, and the groups that they share by label.
struct KernelPair {
    Matrix target{};
    Matrix source{};
    Indices target_anchors{};
    Indices source_anchors{};
};

/// A weighted sum of both kernels on pairs (node, name), conditioned on the anchors. Its entry for
/// (p, a) and (q, b) is nodes(p, q) + names(a, b) + cross(p, b) + cross(q, a).
struct ConditionalKernel {
    FloatMatrix nodes{};
    FloatMatrix names{};
    FloatMatrix cross{};
};

[[nodiscard]] inline ConditionalKernel condition_on_anchors(const KernelPair& kernels,
                                                            double target_weight, Index node_count,
                                                            const Indices& names) {
    const Indices nodes = make_index_range(node_count);
    const Matrix target = target_weight * kernels.target;
    const Matrix source = (1 - target_weight) * kernels.source;
    Eigen::MatrixXd node_rows = take_submatrix(target, kernels.target_anchors, nodes);
    Eigen::MatrixXd name_rows = take_submatrix(source, kernels.source_anchors, names);
    if (!kernels.target_anchors.empty()) {
        const auto factor = factorize_kernel(
            take_submatrix(target, kernels.target_anchors, kernels.target_anchors) +
            take_submatrix(source, kernels.source_anchors, kernels.source_anchors));
        for (Eigen::MatrixXd* rows : {&node_rows, &name_rows}) {
            if (rows->size() > 0) {
                factor.matrixL().solveInPlace(*rows);
            }
        }
    }
    const Matrix u = node_rows.transpose();
    const Matrix v = name_rows.transpose();
    const Matrix node_part = take_submatrix(target, nodes, nodes) - multiply_by_transpose(u, u);
    const Matrix name_part = take_submatrix(source, names, names) - multiply_by_transpose(v, v);
    const Matrix cross_part = -multiply_by_transpose(u, v);
    return {node_part.cast<float>(), name_part.cast<float>(), cross_part.cast<float>()};
}

/// The probability that equal labels mark corresponding types. It compares the divergence of the
/// anchors as labelled with that of random pairings of the same types.
[[nodiscard]] inline double compute_anchor_consistency(const KernelPair& kernels,
                                                       double prior_error_odds,
                                                       double divergence_weight, Random random) {
    constexpr Index max_anchor_count = 24;
    constexpr int permutation_count = 100;
    const Indices anchor_indices =
        random.sample(make_index_range(std::ssize(kernels.target_anchors)), max_anchor_count);
    const Indices groups = gather(kernels.target_anchors, anchor_indices);
    const Matrix target = take_submatrix(kernels.target, groups, groups);
    const auto compute_log_determinant = [&](const Indices& types) {
        const auto factor = factorize_kernel(target + take_submatrix(kernels.source, types, types));
        return 2 * factor.matrixLLT().diagonal().array().log().sum();
    };
    const Indices types = gather(kernels.source_anchors, anchor_indices);
    const double labelled = compute_log_determinant(types);
    double error_odds = 0;
    for (int i = 0; i < permutation_count; ++i) {
        const double gain = labelled - compute_log_determinant(random.shuffle(types));
        error_odds += prior_error_odds / permutation_count *
                      std::exp(std::min(50.0, divergence_weight * gain));
    }
    return 1 / (1 + error_odds);
}

} // namespace satl::detail::discovery
