#pragma once

#include <satl/label/detail/discovery/metric.hpp>

#include <algorithm>
#include <cmath>

namespace satl::detail::discovery {

/// Per cluster, the log odds that it is an unlabelled type, whose labels are all errors. They
/// compare its labelled fraction with the usual one of its commonest label, or else of its nearest
/// type.
[[nodiscard]] inline Vector compute_unlabelled_odds(std::span<const Indices> clusters,
                                                    const Codes& labels, const Matrix& cosines) {
    constexpr double error_rate = 0.1; // Relative to the usual labelled fraction.
    Matrix counts = Matrix::Zero(cosines.rows(), cosines.cols());
    for (Index cluster = 0; cluster < counts.rows(); ++cluster) {
        for (const Index cell : clusters[cluster]) {
            if (labels[cell] != no_code) {
                ++counts(cluster, labels[cell]);
            }
        }
    }
    const Vector sizes = count_group_members(clusters);
    const Vector labelled = counts.rowwise().sum();
    const Vector other_fractions = (labelled.array() - 1) / (sizes.array() - 1).max(1);
    const RowVector rates = (scale_rows(counts, other_fractions).colwise().sum().array() + 0.5) /
                            (counts.colwise().sum().array() + 1);
    Vector odds(sizes.size());
    for (Index i = 0; i < odds.size(); ++i) {
        const double rate =
            std::min(0.9, rates(find_max_index((labelled(i) > 0 ? counts : cosines).row(i))));
        odds(i) = (sizes(i) - labelled(i)) * std::log((1 - error_rate * rate) / (1 - rate)) +
                  labelled(i) * std::log(error_rate);
    }
    return odds;
}

/// Removes the labels that lie in an unlabelled type's cluster, or in a cluster far from their own
/// type, since they would hide a new type. A type that would lose half of its labels keeps all.
/// `cosines` are clusters × labelled types.
[[nodiscard]] inline Codes remove_label_errors(Codes labels, std::span<const Indices> clusters,
                                               const Matrix& cosines,
                                               const Vector& unlabelled_odds) {
    constexpr double max_cosine_deficit = 0.3;
    std::vector<Indices> errors(cosines.cols());
    for (Index cluster = 0; cluster < cosines.rows(); ++cluster) {
        const double min_cosine = cosines.row(cluster).maxCoeff() - max_cosine_deficit;
        for (const Index cell : clusters[cluster]) {
            if (labels[cell] != no_code &&
                (unlabelled_odds(cluster) > 0 || cosines(cluster, labels[cell]) < min_cosine)) {
                errors[labels[cell]].push_back(cell);
            }
        }
    }
    const auto members = group_indices(labels, static_cast<Code>(errors.size()));
    for (std::size_t type = 0; type < errors.size(); ++type) {
        if (2 * errors[type].size() < members[type].size()) {
            for (const Index cell : errors[type]) {
                labels[cell] = no_code;
            }
        }
    }
    return labels;
}

struct LabelScatter {
    /// Near 1 if every cluster with labels has about the same fraction of them, as under random
    /// sampling; near 0 if whole clusters or donors are labelled, or very few cells.
    double uniformity = 0;
    double fraction = 0; ///< Of labelled cells in such a cluster; 0 if `uniformity` is.
};

[[nodiscard]] inline LabelScatter measure_label_scatter(const Codes& labels,
                                                        std::span<const Indices> clusters) {
    constexpr double min_fraction = 0.15;
    Eigen::ArrayXd counts(clusters.size());
    const Eigen::ArrayXd sizes = count_group_members(clusters);
    for (Index i = 0; i < counts.size(); ++i) {
        counts(i) = sizes(i) -
                    static_cast<double>(std::ranges::count(gather(labels, clusters[i]), no_code));
    }
    const double fraction = (counts.square() / sizes).sum() / std::max(1.0, counts.sum());
    if (fraction < min_fraction || fraction > 0.97) {
        return {};
    }
    const Eigen::ArrayXd deviations = (counts - fraction * sizes).abs();
    const Eigen::ArrayXd tolerances = 2 * (fraction * (1 - fraction) * sizes).sqrt() + 0.05 * sizes;
    return {(deviations <= tolerances).select(counts, 0).sum() / counts.sum(), fraction};
}

/// A few labels cannot show how far a type extends. So if a type has under ten, every second cell
/// is labelled in each cluster that is nearest to the type and has only its labels.
inline void spread_few_labels(Codes& labels, std::span<const Indices> clusters,
                              const Matrix& cosines) {
    constexpr std::size_t min_label_count = 10;
    const auto members = group_indices(labels, static_cast<Code>(cosines.cols()));
    for (Index cluster = 0; cluster < cosines.rows(); ++cluster) {
        const auto type = static_cast<Code>(find_max_index(cosines.row(cluster)));
        Codes given = gather(labels, clusters[cluster]);
        std::erase(given, no_code);
        if (members[type].size() < min_label_count && !given.empty() &&
            given == Codes(given.size(), type) && 4 * given.size() < clusters[cluster].size()) {
            for (std::size_t i = 0; i < clusters[cluster].size(); i += 2) {
                labels[clusters[cluster][i]] = type;
            }
        }
    }
}

} // namespace satl::detail::discovery
