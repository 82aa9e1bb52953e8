#pragma once

#include <satl/core/context.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace satl::detail {

/// Points in the plane, one per column.
using PlanePoints = Eigen::Array2Xf;

/// The Barnes–Hut approximation of t-SNE's repulsion, on a k-d tree. The points of a leaf traverse
/// the tree together, so that the arithmetic is vectorized.
class RepulsionTree {
public:
    explicit RepulsionTree(Index count) : points_(count) {
        for (Index i = 0; i < count; ++i) {
            points_[i].index = static_cast<int>(i);
        }
    }

    /// Column i is Σⱼ w²·(yᵢ − yⱼ) / Z, where w = 1 / (1 + |yᵢ − yⱼ|²) and Z sums w over all pairs.
    [[nodiscard]] PlanePoints compute_forces(const PlanePoints& positions, const Context& context) {
        for (Point& point : points_) {
            point.position = positions.col(point.index);
        }
        nodes_.clear();
        leaves_.clear();
        // Points move little in an iteration, and the boxes are exact for any partition.
        constexpr Index partition_interval = 3;
        build_subtree(points_, call_count_++ % partition_interval == 0);

        PlanePoints forces(2, positions.cols());
        std::vector<double> sums(leaves_.size());
        parallel_for(context, "", Blocks{std::ssize(leaves_), 32}, [&](RowRange range) {
            std::vector<Body> bodies;
            for (Index leaf = range.first; leaf < range.end(); ++leaf) {
                const Node& node = nodes_[leaves_[leaf]];
                list_bodies(node, bodies);
                const Blocks groups{std::ssize(node.points), lane_count};
                for (Index i = 0; i < groups.count(); ++i) {
                    sums[leaf] += compute_point_forces(
                        node.points.subspan(groups[i].first, groups[i].count), bodies, forces);
                }
            }
        });
        return forces / static_cast<float>(std::accumulate(sums.begin(), sums.end(), 1e-12));
    }

private:
    static constexpr int leaf_size = 32;
    static constexpr int lane_count = 16;
    /// A node is approximated by its centre of mass beyond its diagonal divided by this.
    static constexpr float opening_angle = 0.6F;

    struct Point {
        Eigen::Array2f position;
        int index;
    };

    struct Body {
        Eigen::Array2f position;
        float mass;
    };

    /// Nodes are in depth-first order: a node's first child follows it.
    struct Node {
        std::span<const Point> points;
        Eigen::Array2f lower_corner, upper_corner, centre;
        float squared_opening_distance;
        std::size_t subtree_end; ///< The index of the first node outside this subtree.
    };

    void build_subtree(std::span<Point> points, bool partitions_points) {
        Node node{points, points[0].position, points[0].position, {0, 0}, 0, 0};
        for (const Point& point : points) {
            node.lower_corner = node.lower_corner.min(point.position);
            node.upper_corner = node.upper_corner.max(point.position);
            node.centre += point.position;
        }
        const Eigen::Array2f extent = node.upper_corner - node.lower_corner;
        node.centre /= static_cast<float>(points.size());
        node.squared_opening_distance = extent.square().sum() / (opening_angle * opening_angle);
        const std::size_t node_index = nodes_.size();
        nodes_.push_back(node);
        if (points.size() <= leaf_size) {
            leaves_.push_back(node_index);
        } else {
            // The split fills every leaf except the last.
            const Index split = Blocks{std::ssize(points), leaf_size}.count() / 2 * leaf_size;
            const int axis = extent.y() > extent.x() ? 1 : 0;
            if (partitions_points) {
                std::nth_element(points.begin(), points.begin() + split, points.end(),
                                 [axis](const Point& a, const Point& b) {
                                     return a.position(axis) < b.position(axis);
                                 });
            }
            build_subtree(points.first(split), partitions_points);
            build_subtree(points.subspan(split), partitions_points);
        }
        nodes_[node_index].subtree_end = nodes_.size();
    }

    /// Replaces `bodies` by the points near `leaf`, and the centres of mass of the distant nodes.
    void list_bodies(const Node& leaf, std::vector<Body>& bodies) const {
        bodies.clear();
        for (std::size_t node_index = 0; node_index < nodes_.size();) {
            const Node& node = nodes_[node_index++];
            const Eigen::Array2f offset =
                node.centre - node.centre.max(leaf.lower_corner).min(leaf.upper_corner);
            if (offset.square().sum() > node.squared_opening_distance) {
                bodies.push_back({node.centre, static_cast<float>(node.points.size())});
                node_index = node.subtree_end;
            } else if (node.subtree_end == node_index) {
                for (const Point& point : node.points) {
                    bodies.push_back({point.position, 1});
                }
            }
        }
    }

    /// Writes the forces on up to `lane_count` points, and returns their part of Z.
    static double compute_point_forces(std::span<const Point> points, std::span<const Body> bodies,
                                       PlanePoints& forces) {
        using Lanes = Eigen::Array<float, lane_count, 1>;
        const Index count = std::ssize(points);
        Eigen::Array<float, lane_count, 3> buffer = Eigen::Array<float, lane_count, 3>::Zero();
        for (Index i = 0; i < count; ++i) {
            buffer(i, 0) = points[i].position.x();
            buffer(i, 1) = points[i].position.y();
        }
        // Unlike `buffer`, these are never indexed, and so stay in registers.
        const Lanes x = buffer.col(0);
        const Lanes y = buffer.col(1);
        Lanes force_x = Lanes::Zero();
        Lanes force_y = force_x;
        Lanes sum = force_x;
        for (const auto& [position, mass] : bodies) {
            const Lanes dx = x - position.x();
            const Lanes dy = y - position.y();
            const Lanes kernel = (1 + dx * dx + dy * dy).inverse();
            const Lanes strength = mass * kernel * kernel;
            sum += mass * kernel;
            force_x += strength * dx;
            force_y += strength * dy;
        }
        buffer.col(0) = force_x;
        buffer.col(1) = force_y;
        buffer.col(2) = sum;
        double total = 0;
        for (Index i = 0; i < count; ++i) {
            forces.col(points[i].index) = Eigen::Array2f(buffer(i, 0), buffer(i, 1));
            total += buffer(i, 2) - 1; // A point's kernel with itself is 1.
        }
        return total;
    }

    std::vector<Point> points_;
    std::vector<Node> nodes_;
    std::vector<std::size_t> leaves_;
    Index call_count_ = 0;
};

} // namespace satl::detail
