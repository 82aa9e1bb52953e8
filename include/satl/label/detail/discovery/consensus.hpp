#pragma once

#include <satl/label/detail/discovery/match_terms.hpp>
#include <satl/label/populations.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace satl::detail::discovery {

/// One partition's posterior, per sampled cell.
struct Posterior {
    Matrix probabilities{}; ///< Cells × (types, then unknown).
    Codes groups{};         ///< The seen type, or the most probable node that contains the cell.
};

/// Geometry alone cannot prove an answer, so a fraction of its probability goes to the
/// alternatives. A variant is the less certain, the more novel it looks and the fewer labels its
/// type has. A name is the less certain, the more of the source's types the target lacks.
inline void add_model_error(const MatchModel& model, Index source_type_count, Matrix& marginals) {
    constexpr double error_rate = 0.2;
    const Index name_count = model.name_count();
    const double absent_fraction =
        (static_cast<double>(name_count) - marginals.leftCols(name_count).sum()) /
        static_cast<double>(source_type_count);
    const double name_error_rate = 0.04 + 0.6 * std::pow(absent_fraction, 3);
    for (Index node = 0; node < marginals.rows(); ++node) {
        auto row = marginals.row(node);
        if (name_count > 0) {
            const double error = error_rate * row(model.unknown_option());
            row(model.unknown_option()) += name_error_rate * row.head(name_count).sum() - error;
            row.head(name_count) *= 1 - name_error_rate;
            row.head(name_count).array() += error / static_cast<double>(name_count);
        }
        if (!model.variant_terms.empty()) {
            const double error =
                error_rate * row(model.variant_option()) * model.excess_novelty(node);
            row(model.variant_option()) -= error;
            row(model.unknown_option()) += error;
        }
    }
}

/// A name is used once, so the second of two distinct parts of a type is left unknown. It takes the
/// name too if its homologs match that type about as well as any population's.
inline void name_second_parts(const MatchModel& model, Matrix& marginals) {
    constexpr double neutral_ratio = 2;
    constexpr double slope = 1.5;
    for (Index node = 0; model.name_count() > 0 && node < marginals.rows(); ++node) {
        const Index name = find_max_index(model.homology.row(node));
        const double ratio = model.homology(node, name) - model.get_size_bonus(node);
        const double probability = marginals(node, model.unknown_option()) /
                                   (1 + std::exp(slope * (neutral_ratio - ratio)));
        marginals(node, model.unknown_option()) -= probability;
        marginals(node, name) += probability;
    }
}

/// `marginals` are nodes × options.
[[nodiscard]] inline Posterior expand_to_cells(const MeasuredPartition& partition,
                                               const Matrix& marginals, const Codes& seen_types,
                                               Code type_count) {
    const MatchModel& model = partition.model;
    const ClusterTree& tree = model.tree;
    Matrix by_type = Matrix::Zero(tree.node_count(), type_count + 1);
    Codes groups(tree.leaf_count);
    Vector best = Vector::Zero(tree.leaf_count);
    for (Index node = 0; node < tree.node_count(); ++node) {
        for (Index option = 0; option < model.option_count(); ++option) {
            const Code type = model.get_type(node, option);
            by_type(node, type == no_code ? type_count : type) += marginals(node, option);
        }
        const double probability = marginals.row(node).sum();
        for (const Index leaf : tree.list_leaves(node)) {
            if (probability > best(leaf)) {
                best(leaf) = probability;
                groups[leaf] = static_cast<Code>(node);
            }
        }
    }
    Matrix by_unit = Matrix::Zero(tree.leaf_count + std::ssize(seen_types), type_count + 1);
    by_unit.topRows(tree.leaf_count) = tree.sum_over_ancestors(std::move(by_type));
    for (const Code type : seen_types) {
        by_unit(std::ssize(groups), type) = 1;
        groups.push_back(static_cast<Code>(groups.size() + tree.children.size()));
    }
    const Indices units(partition.units.begin(), partition.units.end());
    return {take_rows(by_unit, units), gather(groups, units)};
}

/// The populations of the sampled cells, the seen types first.
struct Consensus {
    Codes membership{};     ///< `no_code` for a cell on which the partitions disagree.
    Matrix probabilities{}; ///< Populations × (types, then unknown).
};

/// The groups of the posterior that is closest to `mean`.
[[nodiscard]] inline const Codes& select_central_groups(std::span<const Posterior> posteriors,
                                                        const Matrix& mean) {
    RowVector similarities(posteriors.size());
    for (Index i = 0; i < similarities.size(); ++i) {
        similarities(i) = -(posteriors[i].probabilities - mean).squaredNorm();
    }
    return posteriors[find_max_index(similarities)].groups;
}

/// Averages the posteriors. Cells that probably have one name form a population; the others are
/// divided by their best name and their group in the most central partition.
[[nodiscard]] inline Consensus find_consensus(std::span<const Posterior> posteriors,
                                              const TargetSample& sample) {
    // With scattered labels, a variant with its own centre would take a hidden neighbour's edge.
    const double min_seen_probability = sample.has_scattered_labels() ? 0.5 : 0.7;
    constexpr double min_unseen_probability = 0.5;
    constexpr Index min_cell_count = 4; // Of a population that shares its best name.
    Matrix mean = Matrix::Zero(sample.size(), posteriors.front().probabilities.cols());
    for (const Posterior& posterior : posteriors) {
        mean += posterior.probabilities / static_cast<double>(posteriors.size());
    }
    const Codes& groups = select_central_groups(posteriors, mean);
    const auto unknown = static_cast<Code>(mean.cols() - 1);
    std::map<std::pair<Code, Code>, Indices> cells_by_key;
    for (Index cell = 0; cell < sample.size(); ++cell) {
        const auto type = static_cast<Code>(find_max_index(mean.row(cell)));
        const bool is_seen =
            std::binary_search(sample.seen_types.begin(), sample.seen_types.end(), type);
        const bool is_probable =
            type != unknown &&
            mean(cell, type) >= (is_seen ? min_seen_probability : min_unseen_probability);
        cells_by_key[{type, is_probable ? no_code : groups[cell]}].push_back(cell);
    }
    std::vector<Indices> members;
    for (const Code type : sample.seen_types) {
        members.push_back(cells_by_key.extract({type, no_code}).mapped());
    }
    for (auto& [key, cells] : cells_by_key) {
        if (key.second == no_code || std::ssize(cells) >= min_cell_count ||
            sample.has_user_clusters || mean(cells.front(), key.first) > min_seen_probability) {
            members.push_back(std::move(cells));
        }
    }
    Consensus consensus{Codes(sample.size(), no_code), average_by_group(mean, members)};
    for (Code population = 0; population < std::ssize(members); ++population) {
        for (const Index cell : members[population]) {
            consensus.membership[cell] = population;
        }
    }
    return consensus;
}

} // namespace satl::detail::discovery
