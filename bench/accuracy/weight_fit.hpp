#pragma once

#include "scores.hpp"

#include <satl/label/detail/discovery/discovery.hpp>

#include <cmath>
#include <ranges>

// Fits the labeller's weights. The objective is the mean log probability of each true type's name,
// with the seen, the hidden and the unknown types as three strata.
namespace accuracy {

namespace discovery = satl::detail::discovery;
using discovery::TermVector;

/// One partition of a case, and what its leaves really are.
struct Example {
    std::string tissue{};
    discovery::MatchModel model{};
    Matrix weights{}; ///< Leaves × (types, then unknown): the objective's weight on that answer.
};

inline Example make_example(const Case& test, const discovery::TargetSample& sample,
                            discovery::MeasuredPartition partition) {
    // The types that a real source lacks are mostly rare ones, and many cannot be recognised.
    const std::array role_weights{1.0, 1.0, test.task->is_test.empty() ? 0.25 : 1.0};
    const std::vector<Role> roles = find_roles(test);
    const Codes true_types = gather(test.true_types, sample.cells);
    const Vector sizes = sum_by_group(Matrix(sample.weights), true_types, std::ssize(roles));
    std::array<double, 3> type_counts{};
    for (Index type = 0; type < sizes.size(); ++type) {
        type_counts.at(std::to_underlying(roles[type])) += test.is_scored[type] && sizes(type) > 0;
    }
    Matrix weights = Matrix::Zero(partition.model.tree.leaf_count, test.problem.type_count + 1);
    for (Index cell = 0; cell < sample.size(); ++cell) {
        const Code type = true_types[cell];
        if (type != no_code && test.is_scored[type] && partition.units[cell] < weights.rows()) {
            const auto role = std::to_underlying(roles[type]);
            const Index answer =
                test.expected[type] == no_code ? weights.cols() - 1 : test.expected[type];
            weights(partition.units[cell], answer) +=
                role_weights.at(role) / type_counts.at(role) * sample.weights(cell) / sizes(type);
        }
    }
    return {test.task->tissue, std::move(partition.model), std::move(weights)};
}

/// The derivative of a marginal is its covariance with the terms. That follows from each state's
/// expected reward before and after it, where an arc's reward is the objective's derivative by it.
inline TermVector compute_gradient(const Example& example, const TermVector& weights) {
    // Added to each probability, so that an answer that is out of reach has a bounded loss.
    constexpr double min_probability = 0.2;
    const discovery::MatchModel& model = example.model;
    const discovery::Lattice lattice = discovery::search_assignments(model, weights);
    const auto get_answer = [&](const discovery::Lattice::Arc& arc) {
        const Code type = model.get_type(arc.node, arc.option);
        return type == no_code ? example.weights.cols() - 1 : type;
    };
    Matrix marginals = Matrix::Zero(model.tree.node_count(), example.weights.cols());
    for (const auto& arc : lattice.arcs) {
        marginals(arc.node, get_answer(arc)) += arc.probability;
    }
    const Matrix rewards = model.tree.sum_over_leaves(
        Matrix(example.weights.array() /
               (model.tree.sum_over_ancestors(marginals).array() + min_probability)));

    const std::size_t state_count = lattice.log_weights.size();
    std::vector<double> before(state_count);
    std::vector<double> after(state_count);
    std::vector<double> visits(state_count, 1e-300);
    for (const auto& arc : lattice.arcs) {
        before[arc.to] += std::exp(arc.log_weight - lattice.log_weights[arc.to]) *
                          (before[arc.from] + rewards(arc.node, get_answer(arc)));
        visits[arc.from] += arc.probability;
    }
    for (const auto& arc : lattice.arcs | std::views::reverse) {
        after[arc.from] += arc.probability / visits[arc.from] *
                           (after[arc.to] + rewards(arc.node, get_answer(arc)));
    }
    TermVector gradient = TermVector::Zero();
    for (const auto& arc : lattice.arcs) {
        TermVector terms = model.compute_unary_terms(arc.node, arc.option);
        if (arc.option < model.name_count()) {
            terms += model.compute_joint_terms(arc.log_variances, arc.named_count);
        }
        const double reward = before[arc.from] + rewards(arc.node, get_answer(arc)) + after[arc.to];
        gradient += arc.probability * (reward - after[0]) * terms;
    }
    return gradient;
}

/// Damped Newton steps on the examples whose tissue is not `left_out`, under a normal prior. The
/// outer products of the examples' gradients stand for the Hessian.
inline TermVector fit_weights(std::span<const Example> examples, std::string_view left_out,
                              TermVector weights, int step_count) {
    constexpr Index weight_count = discovery::fitted_weights.size();
    constexpr double prior_precision = 0.01;
    constexpr double damping = 0.3;
    constexpr double step_size = 0.25;
    const Indices included = indices_where(std::ssize(examples),
                                           [&](Index i) { return examples[i].tissue != left_out; });
    Matrix gradients(std::ssize(included), weight_count);
    for (int step = 0; step < step_count; ++step) {
        parallel_for({}, "", gradients.rows(), [&](Index i) {
            gradients.row(i) = compute_gradient(examples[included[i]], weights).head(weight_count);
        });
        Eigen::MatrixXd hessian = multiply_transpose_by(gradients, gradients);
        hessian.diagonal().array() += damping;
        const Vector gradient = gradients.colwise().sum().transpose() -
                                prior_precision * weights.head(weight_count).matrix();
        weights.head(weight_count) += step_size * hessian.llt().solve(gradient).array();
    }
    return weights;
}

} // namespace accuracy
