#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/indices.hpp>
#include <satl/preprocess/gene_profile.hpp>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace satl::detail {

/// Each group's most overexpressed genes among those that the data have, ascending.
inline Indices select_marker_genes(const GeneProfile& profile, const GeneMatch& match) {
    constexpr Index markers_per_group = 30;
    const auto nonempty_groups =
        indices_where(profile.means.rows(), [&](Index g) { return profile.cells[g] > 0; });
    const RowVector average =
        profile.means.colwise().sum() / static_cast<double>(nonempty_groups.size());
    const Indices matched_genes =
        indices_where(average.size(), [&](Index gene) { return match.has(gene); });
    Indices genes;
    for (const Index group : nonempty_groups) {
        const RowVector excess = profile.means.row(group) - average;
        genes.append_range(argsort_by(
            matched_genes, [&](Index gene) { return -excess(gene); }, markers_per_group));
    }
    return sort_and_deduplicate(std::move(genes));
}

struct MarkerPatterns {
    /// Groups × genes: centred means, scaled so that a typical member's centred unit expression has
    /// the product 1 with its row.
    Matrix weights{};
    /// Per group, the standard deviation of a member's agreement that its genes' variances cause.
    Vector deviations{};
};

inline MarkerPatterns compute_marker_patterns(const GeneProfile& profile, const Indices& genes) {
    Matrix weights(profile.means.rows(), std::ssize(genes));
    Matrix variances(weights.rows(), weights.cols());
    for (Index i = 0; i < weights.cols(); ++i) {
        weights.col(i) = profile.means.col(genes[i]);
        variances.col(i) = profile.variances.col(genes[i]);
    }
    const Vector noise = variances.rowwise().sum();
    // A group of a few cells understates its noise.
    const double min_noise = noise.mean();
    Vector deviations(weights.rows());
    for (Index group = 0; group < weights.rows(); ++group) {
        auto pattern = weights.row(group);
        pattern.array() -= pattern.mean();
        const double signal = std::max(1e-12, pattern.squaredNorm());
        deviations(group) = std::sqrt(variances.row(group).dot(pattern.cwiseAbs2())) / signal;
        pattern *= std::sqrt(signal + std::max(noise(group), min_noise)) / signal;
    }
    return {std::move(weights), std::move(deviations)};
}

/// Each cell's correlation with its group over the marker genes of all groups, relative to that of
/// the group's own cells. Features keep only the directions in which the training cells varied, so
/// they cannot reveal a cell of another type. `genes` are the profile's. With `excuses_noise`, the
/// agreement is raised where the markers are too sparse to tell a foreign cell from a member.
inline std::vector<double> compute_marker_agreement(const GeneProfile& profile,
                                                    const GeneIndex& genes, const Dataset& data,
                                                    const Codes& groups, bool excuses_noise,
                                                    const Context& context) {
    const GeneMatch match = genes.match(data);
    const Indices markers = select_marker_genes(profile, match);
    std::vector<double> agreement(groups.size(), 1);
    if (markers.empty()) {
        return agreement;
    }
    const MarkerPatterns patterns = compute_marker_patterns(profile, markers);
    // The deviations of RNA stay below 0.1, where any allowance lets cells of other tissues pass.
    const Vector allowances = 5 * (patterns.deviations.array() - 0.1).max(0);
    const auto correlate_cell = [&](Index cell, SparseRow row) {
        if (groups[cell] == no_code || profile.cells[groups[cell]] == 0) {
            return;
        }
        double product = 0;
        double squares = 0;
        for (Index k = 0; k < row.size(); ++k) {
            product += row.values[k] * patterns.weights(groups[cell], row.columns[k]);
            squares += row.values[k] * row.values[k];
        }
        const double centred_squares =
            squares - std::pow(total_of(row), 2) / static_cast<double>(markers.size());
        agreement[cell] = product / std::sqrt(std::max(1e-12, centred_squares)) +
                          (excuses_noise ? allowances(groups[cell]) : 0);
    };
    for_each_cell(make_log_view(data, genes, match, markers, GeneProfile::total), context,
                  "checking marker genes", correlate_cell);
    return agreement;
}

} // namespace satl::detail
