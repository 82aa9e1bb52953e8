#include <satl/diagnostics/markers.hpp>

#include <satl/core/indices.hpp>

#include <algorithm>
#include <limits>

namespace satl {

namespace detail {

/// The groups of other types. Groups under 10 cells are often doublets, which would cancel the
/// markers of both constituent types, so they are used only if there is no larger group.
inline Indices find_comparison_groups(Code group, const Codes& types, const Integers& cell_counts) {
    const auto find_groups = [&](Index min_cells) {
        return indices_where(std::ssize(cell_counts), [&](Index other) {
            return other != group && cell_counts[other] >= min_cells &&
                   (types[other] == no_code || types[other] != types[group]);
        });
    };
    const Indices large_groups = find_groups(10);
    return large_groups.empty() ? find_groups(1) : large_groups;
}

} // namespace detail

SATL_INLINE std::vector<Marker> find_markers(const GeneProfile& profile, const Codes& types,
                                             Code group, Index count) {
    const Indices other_groups = detail::find_comparison_groups(group, types, profile.cells);
    if (other_groups.empty() || profile.cells[group] == 0) {
        return {};
    }
    // A group of a few cells can have no variance by chance, so each gets one pseudo-cell of this.
    constexpr double prior_variance = 1;
    constexpr double min_variance = 0.05;
    using Row = Eigen::ArrayXd;
    const auto get_added_variance = [&](Index index) {
        return prior_variance / static_cast<double>(profile.cells[index]) + min_variance;
    };
    const auto get_row = [](const Matrix& matrix, Index index) {
        return Row::Map(&matrix(index, 0), matrix.cols());
    };
    const Index gene_count = profile.means.cols();
    Row effect(gene_count);
    Row effect_sum = Row::Zero(gene_count);
    Row min_effect = Row::Constant(gene_count, std::numeric_limits<double>::infinity());
    for (const Index other : other_groups) {
        const double added_variance = get_added_variance(group) + get_added_variance(other);
        effect = (get_row(profile.means, group) - get_row(profile.means, other)) /
                 (0.5 * (get_row(profile.variances, group) + get_row(profile.variances, other) +
                         added_variance))
                     .sqrt();
        effect_sum += effect;
        min_effect = min_effect.min(effect);
    }
    const auto other_count = static_cast<double>(other_groups.size());
    const Row score = 0.75 * effect_sum / other_count + 0.25 * min_effect;

    const Indices top_genes = argsort_by(
        indices_where(gene_count, [&](Index gene) { return score(gene) > 0; }),
        [&](Index gene) { return -score(gene); }, count);
    std::vector<Marker> markers;
    for (const Index gene : top_genes) {
        double mean_sum = 0;
        double detection_sum = 0;
        for (const Index other : other_groups) {
            mean_sum += profile.means(other, gene);
            detection_sum += profile.detection(other, gene);
        }
        markers.push_back({gene, score(gene), mean_sum / other_count, detection_sum / other_count});
    }
    return markers;
}

SATL_INLINE Indices find_expressed_genes(const GeneProfile& profile) {
    const RowVector detection_sums = profile.detection.colwise().sum();
    return indices_where(detection_sums.size(),
                         [&](Index gene) { return detection_sums(gene) > 0; });
}

} // namespace satl
