#pragma once

#include <satl/label/detail/discovery/cholesky_trie.hpp>
#include <satl/label/detail/discovery/match_model.hpp>

#include <algorithm>
#include <cmath>

namespace satl::detail::discovery {

/// log(exp(a) + exp(b))
[[nodiscard]] inline double add_logs(double a, double b) {
    return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// The probability that each node is in the cut, if a cut's log weight is the sum of `node_scores`.
[[nodiscard]] inline Vector compute_cut_probabilities(const ClusterTree& tree,
                                                      const Vector& node_scores) {
    Vector totals = node_scores; // Over all cuts of the subtree.
    for (Index node = tree.leaf_count; node < tree.node_count(); ++node) {
        const auto [left, right] = tree.children[node - tree.leaf_count];
        totals(node) = add_logs(node_scores(node), totals(left) + totals(right));
    }
    Vector probabilities(totals.size());
    Vector reach_probabilities = Vector::Ones(totals.size()); // That no ancestor is in the cut.
    for (Index node = tree.node_count() - 1; node >= 0; --node) {
        probabilities(node) =
            reach_probabilities(node) * std::exp(node_scores(node) - totals(node));
        if (node >= tree.leaf_count) {
            for (const Index child : tree.children[node - tree.leaf_count]) {
                reach_probabilities(child) = reach_probabilities(node) - probabilities(node);
            }
        }
    }
    return probabilities;
}

/// Leaf positions × names: the log of what the nodes from that position on gain if the name is
/// still unused. The search ranks hypotheses with it, or early nodes would take the names of later
/// ones. It comes from belief propagation on the model without the terms between named populations.
[[nodiscard]] inline FloatMatrix compute_name_prices(const MatchModel& model,
                                                     const MatchScores& scores) {
    constexpr int iteration_count = 15;
    const Index name_count = model.name_count();
    FloatMatrix first_scores = scores.unary;
    for (std::size_t kernel = 0; kernel < model.kernels.size(); ++kernel) {
        CholeskyTrie trie(model.kernels.at(kernel));
        for (Index node = 0; node < first_scores.rows(); ++node) {
            first_scores.row(node).head(name_count).array() +=
                scores.variance_weights(static_cast<Index>(kernel)) *
                trie.compute_log_variances({}, {}, node);
        }
    }
    Matrix odds = first_scores.cast<double>();
    odds.leftCols(name_count).array() += scores.choices(name_count / 2);
    const Vector offsets = odds.rowwise().maxCoeff();
    odds = (odds.colwise() - offsets).array().max(-100).exp();

    RowVector availability = RowVector::Ones(odds.cols());
    Matrix demand;
    for (int iteration = 0; iteration < iteration_count; ++iteration) {
        const Vector totals = multiply_by_transpose(odds, availability);
        const Vector in_cut =
            compute_cut_probabilities(model.tree, offsets.array() + totals.array().log());
        demand = scale_rows(odds.leftCols(name_count), in_cut.cwiseQuotient(totals));
        availability.head(name_count) = (1 + demand.colwise().sum().array()).inverse();
    }
    Matrix prices = Matrix::Zero(model.tree.leaf_count + 1, name_count);
    for (Index node = 0; node < demand.rows(); ++node) {
        prices.row(model.tree.ranges[node].first) += demand.row(node);
    }
    for (Index position = model.tree.leaf_count - 1; position >= 0; --position) {
        prices.row(position) += prices.row(position + 1);
    }
    prices = (1 + prices.array()).log();
    return prices.cast<float>();
}

} // namespace satl::detail::discovery
