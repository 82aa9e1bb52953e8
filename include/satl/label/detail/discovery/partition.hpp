#pragma once

#include <satl/label/detail/discovery/cluster_tree.hpp>
#include <satl/label/detail/discovery/novelty.hpp>
#include <satl/label/detail/discovery/target_sample.hpp>

#include <algorithm>
#include <utility>

namespace satl::detail::discovery {

/// The mean novelty of a seen type's cells that are in the leaves.
inline constexpr double baseline_novelty = 1.5;

/// The sampled cells as the leaves of a tree, whose nodes are the candidate populations, and the
/// seen types. A *unit* is a leaf or a seen type, and a *group* is a node or a seen type; the seen
/// types come last in both numberings.
struct Partition {
    ClusterTree tree{};
    Codes units{}; ///< Per cell.
    Code unit_count = 0;
    Matrix points{};  ///< The cells in the metric.
    Vector novelty{}; ///< Per cell.

    [[nodiscard]] Indices list_units(Index group) const {
        return group < tree.node_count() ? tree.list_leaves(group)
                                         : Indices{group - std::ssize(tree.children)};
    }

    /// Per group, the sum of its cells' rows.
    [[nodiscard]] Matrix sum_by_groups(const MatrixView& rows) const {
        return tree.sum_over_leaves(sum_by_group(rows, units, unit_count));
    }
};

/// The user's clusters without any label, as leaves.
[[nodiscard]] inline std::vector<Indices> list_unlabelled_clusters(const TargetSample& sample) {
    std::vector<Indices> clusters = list_nonempty_groups(sample.strata);
    std::erase_if(clusters, [&](const Indices& cells) {
        return count_groups(gather(sample.labels, cells)) > 0;
    });
    return clusters;
}

/// Up to `max_count` small clusters of the cells that may be novel.
[[nodiscard]] inline std::vector<Indices> cluster_novel_cells(const TargetSample& sample,
                                                              const Neighbourhoods& neighbourhoods,
                                                              Index max_count, Random& random) {
    constexpr double min_novelty = 0.8;
    constexpr int iteration_count = 4;
    const Indices cells = indices_where(sample.size(), [&](Index cell) {
        return sample.labels[cell] == no_code &&
               (sample.seen_count() < 2 || neighbourhoods.novelty(cell) > min_novelty);
    });
    if (cells.empty()) {
        return {};
    }
    const Matrix points = take_rows(neighbourhoods.smoothed, cells);
    const Index seed_count = std::min(max_count / 2, points.rows() / 6 + 1);
    const Matrix centres = run_spherical_kmeans(
        points, seed_centres(points, {}, seed_count, seed_count, random), iteration_count);
    std::vector<Indices> clusters =
        list_nonempty_groups(find_nearest_centres(points, centres).centres);
    for (Indices& cluster : clusters) {
        cluster = gather(cells, cluster);
    }
    return clusters;
}

/// `points` are the sample in the metric. An unlabelled cell outside the leaves joins the nearest
/// seen type.
[[nodiscard]] inline Partition make_partition(const TargetSample& sample, Matrix points,
                                              const Neighbourhoods& neighbourhoods,
                                              Index max_leaf_count, Random random) {
    const std::vector<Indices> leaves =
        sample.has_user_clusters
            ? list_unlabelled_clusters(sample)
            : cluster_novel_cells(sample, neighbourhoods, max_leaf_count, random);
    const auto leaf_count = static_cast<Code>(leaves.size());
    Partition partition{.tree =
                            build_cluster_tree(average_by_group(neighbourhoods.smoothed, leaves),
                                               count_group_members(leaves), random),
                        .units = sample.labels,
                        .unit_count = leaf_count + sample.seen_count(),
                        .points = std::move(points),
                        .novelty = neighbourhoods.novelty};
    if (sample.seen_count() > 0) {
        const Matrix centres =
            normalize_rows(sum_by_group(partition.points, sample.labels, sample.seen_count()));
        const Codes nearest = find_nearest_centres(partition.points, centres).centres;
        for (Index cell = 0; cell < sample.size(); ++cell) {
            Code& unit = partition.units[cell];
            unit = leaf_count + (unit == no_code ? nearest[cell] : unit);
        }
    }
    for (Code leaf = 0; leaf < leaf_count; ++leaf) {
        for (const Index cell : leaves[leaf]) {
            partition.units[cell] = leaf;
        }
    }
    return partition;
}

} // namespace satl::detail::discovery
