#pragma once

#include <satl/core/parallel.hpp>
#include <satl/core/random.hpp>
#include <satl/explain/detail/repulsion_tree.hpp>
#include <satl/numeric/neighbours.hpp>

#include <Eigen/SparseCore>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

namespace satl::detail {

using Affinities = Eigen::SparseMatrix<float, Eigen::RowMajor>;

/// Gaussian weights of the neighbours that sum to 1 and have the given perplexity.
inline RowVector compute_neighbour_weights(const RowVector& squared_distances, double perplexity) {
    Eigen::ArrayXd distances = squared_distances.array() - squared_distances.minCoeff();
    distances /= std::max(distances.mean(), 1e-300);
    Eigen::ArrayXd weights;
    // Bisects the logarithm of the precision.
    double log_precision = 0;
    for (int iteration = 0; iteration < 20; ++iteration) {
        const double precision = std::exp(log_precision);
        weights = (-precision * distances).max(-50).exp();
        const double total = weights.sum();
        weights /= total;
        const double entropy = std::log(total) + precision * (weights * distances).sum();
        log_precision += std::ldexp(entropy > std::log(perplexity) ? 8 : -8, -iteration);
    }
    return weights.matrix().transpose();
}

/// Symmetric, with a sum of 1.
inline Affinities compute_affinities(const MatrixView& points, double perplexity,
                                     const Context& context) {
    const Index count = points.rows();
    perplexity = std::max(1.0, std::min(perplexity, static_cast<double>(count - 1) / 3));
    const Neighbours neighbours =
        find_neighbours_within(points, std::lround(3 * perplexity), context);
    const Index neighbour_count = neighbours.indices.cols();
    std::vector<Eigen::Triplet<float, Index>> entries(count * neighbour_count);
    parallel_for(context.without_callbacks(), "", Blocks{count}, [&](RowRange range) {
        for (Index i = range.first; i < range.end(); ++i) {
            const RowVector weights =
                compute_neighbour_weights(neighbours.squared_distances.row(i), perplexity);
            for (Index k = 0; k < neighbour_count; ++k) {
                entries[i * neighbour_count + k] = {i, neighbours.indices(i, k),
                                                    static_cast<float>(weights(k))};
            }
        }
    });
    Affinities conditional_affinities(count, count);
    conditional_affinities.setFromTriplets(entries.begin(), entries.end());
    return (conditional_affinities + Affinities(conditional_affinities.transpose())) /
           static_cast<float>(2 * count);
}

/// The first two principal components by power iteration, scaled down. They preserve the global
/// layout of the clusters.
inline PlanePoints compute_initial_positions(const MatrixView& points, const Context& context) {
    Random random(context.seed, "t-SNE");
    const Matrix centred = points.rowwise() - points.colwise().mean();
    Eigen::MatrixX2d scores = random.normal(points.rows(), 2);
    for (int iteration = 0; iteration < 20; ++iteration) {
        for (Index axis = 0; axis < 2; ++axis) {
            scores.col(axis) =
                (centred * (centred.transpose() * scores.col(axis))).stableNormalized();
        }
        scores.col(1) -= scores.col(0).dot(scores.col(1)) * scores.col(0);
    }
    // The noise separates identical points.
    scores = scores * std::sqrt(points.rows()) + 0.01 * random.normal(points.rows(), 2);
    return (1e-4 * scores.transpose()).cast<float>();
}

/// Column i is Σⱼ pᵢⱼ·w·(yᵢ − yⱼ), where w = 1 / (1 + |yᵢ − yⱼ|²).
inline PlanePoints compute_attraction(const Affinities& affinity, const PlanePoints& positions,
                                      const Context& context) {
    constexpr Index group_size = 8;
    PlanePoints forces(2, positions.cols());
    parallel_for(context, "", Blocks{positions.cols(), 512}, [&](RowRange range) {
        PlanePoints neighbours(2, positions.cols() + group_size);
        Eigen::ArrayXf weights = Eigen::ArrayXf::Zero(neighbours.cols());
        for (Index i = range.first; i < range.end(); ++i) {
            const Index first = affinity.outerIndexPtr()[i];
            const Index count = affinity.outerIndexPtr()[i + 1] - first;
            const int* const indices = affinity.innerIndexPtr() + first;
            const float* const input = positions.data();
            float* const output = neighbours.data();
            for (Index k = 0; k < count; ++k) {
                std::memcpy(output + 2 * k, input + 2 * Index{indices[k]}, 2 * sizeof(float));
            }
            std::copy_n(affinity.valuePtr() + first, count, weights.data());
            // The padding is the point itself, which exerts no force.
            const Eigen::Array2f position = positions.col(i);
            neighbours.middleCols<group_size>(count).colwise() = position;
            std::array<float, group_size> sums_x{};
            std::array<float, group_size> sums_y{};
            for (Index k = 0; k < count; k += group_size) {
#pragma GCC unroll 1 // Unrolled first, it is not vectorised.
                for (Index lane = 0; lane < group_size; ++lane) {
                    const float dx = position.x() - output[2 * (k + lane)];
                    const float dy = position.y() - output[2 * (k + lane) + 1];
                    const float strength = weights.data()[k + lane] / (1 + dx * dx + dy * dy);
                    sums_x[lane] += strength * dx;
                    sums_y[lane] += strength * dy;
                }
            }
            forces.col(i) = Eigen::Array2f(std::reduce(sums_x.begin(), sums_x.end()),
                                           std::reduce(sums_y.begin(), sums_y.end()));
        }
    });
    return forces;
}

} // namespace satl::detail
