#pragma once

#include <satl/label/detail/discovery/metric.hpp>

#include <array>
#include <limits>
#include <utility>
#include <vector>

namespace satl::detail::discovery {

/// A binary tree of clusters. The leaves are the first nodes, and a node comes after its children.
/// Each node covers a range of leaf positions, so a cut of the tree is a sequence of adjacent
/// ranges.
struct ClusterTree {
    Index leaf_count = 0;
    std::vector<std::array<Index, 2>> children{}; ///< Of the node `leaf_count + i`.
    std::vector<RowRange> ranges{};               ///< Per node.
    Indices leaf_at_position{};

    [[nodiscard]] Index node_count() const { return std::ssize(ranges); }

    [[nodiscard]] Indices list_leaves(Index node) const {
        return {leaf_at_position.begin() + ranges[node].first,
                leaf_at_position.begin() + ranges[node].end()};
    }

    /// From one row per leaf to one per node. Further rows of `sums` stay at the end.
    template <class M> [[nodiscard]] M sum_over_leaves(const M& sums) const {
        const Index other_count = sums.rows() - leaf_count;
        M totals(node_count() + other_count, sums.cols());
        totals.topRows(leaf_count) = sums.topRows(leaf_count);
        totals.bottomRows(other_count) = sums.bottomRows(other_count);
        Index node = leaf_count;
        for (const auto& [left, right] : children) {
            totals.row(node++) = totals.row(left) + totals.row(right);
        }
        return totals;
    }

    /// Per leaf, the sum of the rows of `values` that belong to it and to its ancestors.
    [[nodiscard]] Matrix sum_over_ancestors(Matrix values) const {
        for (Index node = node_count() - 1; node >= leaf_count; --node) {
            for (const Index child : children[node - leaf_count]) {
                values.row(child) += values.row(node);
            }
        }
        return values.topRows(leaf_count);
    }
};

/// Average linkage on the dot products of `means`, by the nearest-neighbour chain algorithm. The
/// order of each node's children is random.
[[nodiscard]] inline ClusterTree build_cluster_tree(const Matrix& means, Vector sizes,
                                                    Random& random) {
    constexpr double excluded = std::numeric_limits<double>::lowest();
    const Index leaf_count = means.rows();
    ClusterTree tree{.leaf_count = leaf_count,
                     .ranges = std::vector<RowRange>(leaf_count, {0, 1}),
                     .leaf_at_position = Indices(leaf_count)};
    Matrix similarities = multiply_by_transpose(means, means);
    similarities = similarities.cwiseMin(Matrix(similarities.transpose()));
    similarities.diagonal().setConstant(excluded);
    Indices nodes = make_index_range(leaf_count); // Per row of `similarities`.
    for (Indices chain{0}; tree.node_count() < 2 * leaf_count - 1;) {
        const Index last = chain.back();
        const Index nearest = find_max_index(similarities.row(last));
        const Index previous = chain.size() > 1 ? chain[chain.size() - 2] : last;
        if (similarities(last, nearest) > similarities(last, previous)) {
            chain.push_back(nearest);
            continue;
        }
        const double fraction = sizes(last) / (sizes(last) + sizes(previous));
        for (Index other = 0; other < leaf_count; ++other) {
            double& similarity = similarities(previous, other);
            if (similarity != excluded) {
                similarity += fraction * (similarities(last, other) - similarity);
                similarities(other, previous) = similarity;
            }
        }
        similarities.col(last).setConstant(excluded);
        sizes(previous) += sizes(last);
        std::array pair{nodes[previous], nodes[last]};
        std::swap(pair[0], pair.at(random.uniform_index(2)));
        tree.children.push_back(pair);
        nodes[previous] = tree.node_count();
        tree.ranges.push_back({0, tree.ranges[pair[0]].count + tree.ranges[pair[1]].count});
        chain.resize(chain.size() - 2);
        if (chain.empty()) {
            chain.push_back(previous);
        }
    }
    for (Index node = tree.node_count() - 1; node >= 0; --node) {
        if (node < leaf_count) {
            tree.leaf_at_position[tree.ranges[node].first] = node;
        } else {
            const auto [left, right] = tree.children[node - leaf_count];
            tree.ranges[left].first = tree.ranges[node].first;
            tree.ranges[right].first = tree.ranges[left].end();
        }
    }
    return tree;
}

} // namespace satl::detail::discovery
