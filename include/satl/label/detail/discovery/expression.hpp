#pragma once

#include <satl/core/dataset.hpp>
#include <satl/label/detail/discovery/cluster_tree.hpp>
#include <satl/label/detail/discovery/metric.hpp>
#include <satl/preprocess/counts.hpp>

#include <algorithm>
#include <array>
#include <cmath>

// Groups are compared by the correlation of their log pseudobulks. Each pseudobulk is computed on
// two halves of its cells, whose product estimates its squared length without the sampling noise.
namespace satl::detail::discovery {

/// Sampled cells of one species, on the genes that best distinguish its groups.
struct ExpressionSample {
    FloatMatrix values{};  ///< Cells × genes, scaled to `scaled_total` counts per cell.
    Vector log_detected{}; ///< Per cell, the log of its number of detected genes.
};

inline constexpr double scaled_total = 3e4;

/// The sums of two halves of each group's cells. The last column counts the cells.
using HalfSums = std::array<FloatMatrix, 2>;

/// The cells of each group alternate between the halves 0 and 1.
[[nodiscard]] inline Codes assign_halves(const Codes& groups) {
    Codes halves(groups.size());
    Codes counts(count_groups(groups));
    for (std::size_t cell = 0; cell < groups.size(); ++cell) {
        halves[cell] = groups[cell] == no_code ? no_code : counts[groups[cell]]++ % 2;
    }
    return halves;
}

/// Replaces the sums by centred log(1 + mean). A group with an empty half uses the other twice.
inline void convert_to_log_pseudobulks(HalfSums& halves) {
    const Index gene_count = halves[0].cols() - 1;
    for (Index group = 0; group < halves[0].rows(); ++group) {
        if (halves[1](group, gene_count) == 0) {
            halves[1].row(group) = halves[0].row(group);
        }
        for (FloatMatrix& half : halves) {
            const float scale = 1 / std::max(1.0F, half(group, gene_count));
            Eigen::ArrayXf values = half.row(group).head(gene_count);
            values = (1 + scale * values).log();
            half.row(group).head(gene_count) = values - values.mean();
            half(group, gene_count) = 0;
        }
    }
}

/// The genes whose log pseudobulks vary most between `groups`, ascending.
[[nodiscard]] inline Indices select_informative_genes(const Dataset& counts, Codes groups,
                                                      const Context& context) {
    constexpr Index max_gene_count = 2000;
    constexpr Code max_group_count = 64; // Further groups are pooled, which bounds the memory.
    const Index gene_count = counts.gene_count();
    if (gene_count <= max_gene_count) {
        return make_index_range(gene_count);
    }
    for (Code& group : groups) {
        group = std::max(0, group) % max_group_count;
    }
    const auto members = list_nonempty_groups(groups);
    HalfSums halves;
    halves.fill(FloatMatrix::Zero(std::ssize(members), gene_count + 1));
    parallel_for(context, "", std::ssize(members), [&](Index group) {
        Index index = 0;
        for_each_cell(counts.select_cells(members[group]), context.single_threaded(), "",
                      [&](Index, SparseRow row) {
                          float* const sums = halves.at(index++ % 2).row(group).data();
                          const double scale = scaled_total / std::max(1e-30, total_of(row));
                          for (Index k = 0; k < row.size(); ++k) {
                              sums[row.columns[k]] += static_cast<float>(scale * row.values[k]);
                          }
                          ++sums[gene_count];
                      });
    });
    convert_to_log_pseudobulks(halves);
    Vector weights = count_group_members(members).cwiseSqrt();
    weights /= weights.sum();
    Eigen::ArrayXXf moments = Eigen::ArrayXXf::Zero(gene_count + 1, 3);
    for (Index group = 0; group < weights.size(); ++group) {
        const auto weight = static_cast<float>(weights(group));
        const Eigen::ArrayXf first = halves[0].row(group);
        const Eigen::ArrayXf second = halves[1].row(group);
        moments.col(0) += weight * first;
        moments.col(1) += weight * second;
        moments.col(2) += weight * first * second;
    }
    Indices genes = argsort_by(
        make_index_range(gene_count),
        [&](Index gene) {
            return static_cast<double>(moments(gene, 0) * moments(gene, 1) - moments(gene, 2));
        },
        max_gene_count);
    std::sort(genes.begin(), genes.end());
    return genes;
}

/// `groups` has one entry per row of `counts`.
[[nodiscard]] inline ExpressionSample read_expression(const Dataset& counts, const Codes& groups,
                                                      const Context& context) {
    const Indices genes = select_informative_genes(counts, groups, context);
    Indices columns(counts.gene_count(), std::ssize(genes));
    for (Index column = 0; column < std::ssize(genes); ++column) {
        columns[genes[column]] = column;
    }
    ExpressionSample sample{FloatMatrix(counts.cell_count(), std::ssize(genes) + 1),
                            Vector(counts.cell_count())};
    for_each_cell(counts, context, "", [&](Index cell, SparseRow row) {
        auto values = sample.values.row(cell);
        values.setZero();
        const double scale = scaled_total / std::max(1e-30, total_of(row));
        for (Index k = 0; k < row.size(); ++k) {
            values(columns[row.columns[k]]) = static_cast<float>(scale * row.values[k]);
        }
        values(std::ssize(genes)) = 1;
        sample.log_detected(cell) = std::log1p(static_cast<double>(row.size()));
    });
    return sample;
}

/// Groups × groups, for the nodes of `tree` and the further units.
[[nodiscard]] inline Matrix correlate_pseudobulks(const ExpressionSample& sample,
                                                  const Codes& units, Code unit_count,
                                                  const ClusterTree& tree) {
    constexpr double min_reliability = 0.1;
    HalfSums halves;
    halves.fill(FloatMatrix::Zero(unit_count, sample.values.cols()));
    const Codes half_of_cell = assign_halves(units);
    for (Index cell = 0; cell < sample.values.rows(); ++cell) {
        halves.at(half_of_cell[cell]).row(units[cell]) += sample.values.row(cell);
    }
    for (FloatMatrix& half : halves) {
        half = tree.sum_over_leaves(half);
    }
    convert_to_log_pseudobulks(halves);
    Matrix means = normalize_rows(halves[0].cast<double>());
    const Matrix second = normalize_rows(halves[1].cast<double>());
    for (Index group = 0; group < means.rows(); ++group) {
        const double reliability =
            std::max(min_reliability, means.row(group).dot(second.row(group)));
        means.row(group) = (means.row(group) + second.row(group)) / (2 * std::sqrt(reliability));
    }
    Matrix correlations = multiply_by_transpose(means, means);
    correlations.diagonal().setOnes();
    return correlations;
}

} // namespace satl::detail::discovery
