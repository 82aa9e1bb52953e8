#pragma once

#include <satl/label/detail/discovery/consensus.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

// On a continuum, such as a time course, a hidden type has no gap around it. The matching then
// names only a part of it, and these steps extend that part to the type's borders.
namespace satl::detail::discovery {

/// The distance between two groups' means, in standard deviations along the line between them. It
/// is near 3 for the halves of one cloud.
[[nodiscard]] inline double measure_separation(const Matrix& first, const Matrix& second) {
    const Matrix axis = first.colwise().mean() - second.colwise().mean();
    const auto compute_deviation = [&](const Matrix& rows) {
        const Vector positions = multiply_by_transpose(rows, axis);
        return std::sqrt((positions.array() - positions.mean()).square().mean());
    };
    return 2 * axis.squaredNorm() / (compute_deviation(first) + compute_deviation(second) + 1e-12);
}

/// A population that is unknown, or an uncertain variant of a type with scattered labels, joins a
/// newly named one if no gap separates them. Its doubt then counts, at half its share of the cells.
inline void join_adjacent_populations(Consensus& consensus, const TargetSample& sample) {
    constexpr double max_separation = 6;
    const auto count = static_cast<Code>(consensus.probabilities.rows());
    const auto members = group_indices(consensus.membership, count);
    const Vector sizes = sum_by_group(Matrix(sample.weights), consensus.membership, count);
    Codes named;
    Codes unnamed;
    for (Code population = sample.seen_count(); population < count; ++population) {
        const auto type =
            static_cast<Code>(find_max_index(consensus.probabilities.row(population)));
        const bool is_variant = std::ranges::contains(sample.seen_types, type);
        if (type == consensus.probabilities.cols() - 1 ||
            (is_variant && sample.has_scattered_labels())) {
            unnamed.push_back(population);
        } else if (!is_variant) {
            named.push_back(population);
        }
    }
    for (const Code part : unnamed) {
        const Matrix rows = take_rows(sample.features, members[part]);
        double min_separation = max_separation;
        Code nearest = no_code;
        for (const Code named_population : named) {
            const double separation =
                measure_separation(rows, take_rows(sample.features, members[named_population]));
            if (separation < min_separation) {
                min_separation = separation;
                nearest = named_population;
            }
        }
        if (nearest != no_code) {
            std::ranges::replace(consensus.membership, part, nearest);
            const double weight = 0.5 * sizes(part) / (sizes(part) + sizes(nearest));
            consensus.probabilities.row(nearest) +=
                weight * (consensus.probabilities.row(part) - consensus.probabilities.row(nearest));
        }
    }
}

/// In many dimensions, the few unlabelled cells of a small seen type can pass for a type of their
/// own. A population is removed if its mean is within sampling noise of a seen type's.
inline void remove_duplicate_populations(Codes& membership, const TargetSample& sample) {
    constexpr std::size_t min_cell_count = 5;
    constexpr double max_noise_ratio = 2;
    const auto members = group_indices(membership, count_groups(membership));
    const Matrix means = average_by_group(sample.features, members);
    // The sampling variance of each mean.
    const Vector squares =
        average_by_group(Matrix(sample.features.rowwise().squaredNorm()), members);
    const Vector noise = (squares - means.rowwise().squaredNorm()).array() /
                         (count_group_members(members).array() - 1).max(1);
    for (Code population = sample.seen_count(); population < std::ssize(members); ++population) {
        for (Code type = 0; type < sample.seen_count(); ++type) {
            if (members[population].size() >= min_cell_count &&
                (means.row(population) - means.row(type)).squaredNorm() <
                    max_noise_ratio * (noise(population) + noise(type))) {
                std::ranges::replace(membership, population, no_code);
            }
        }
    }
}

/// The mean direction of each group of unit `points`. Sampling noise lengthens a small group's
/// mean, which would lower its cosine with further cells, so it is divided by an unbiased length.
[[nodiscard]] inline Matrix compute_centres(const Matrix& points, const Vector& weights,
                                            const Codes& membership, Code count) {
    constexpr double min_squared_fraction = 0.5;
    Matrix centres = sum_by_group(scale_rows(points, weights), membership, count);
    const Vector noise = sum_by_group(Matrix(weights.cwiseAbs2()), membership, count);
    const Vector totals = sum_by_group(Matrix(weights), membership, count);
    for (Code group = 0; group < count; ++group) {
        const double squared_length = centres.row(group).squaredNorm();
        const double self_fraction = noise(group) / (totals(group) * totals(group) + 1e-12);
        const double unbiased = self_fraction < 0.99
                                    ? (squared_length - noise(group)) / (1 - self_fraction)
                                    : squared_length;
        centres.row(group) /=
            std::sqrt(std::max(unbiased, min_squared_fraction * squared_length) + 1e-12);
    }
    return centres;
}

/// Unlabelled cells move to the nearest centre, in a metric that straightens a curved path of
/// types. A seen type's centre comes from its labelled cells alone, or it would keep the cells that
/// it took.
inline void move_borders(Codes& membership, const TargetSample& sample) {
    constexpr int iteration_count = 3;
    constexpr double straightening = 0.3;
    for (int iteration = 0; iteration < iteration_count; ++iteration) {
        const auto members = group_indices(membership, count_groups(membership));
        const Matrix points = fit_whitening(sample.features, members, metric_shrinkage,
                                            classifying_lift, straightening)(sample.features);
        const Codes nearest =
            find_nearest_centres(points, compute_centres(points, sample.weights, membership,
                                                         static_cast<Code>(members.size())))
                .centres;
        const auto is_single_cell = [&](Code group) {
            return group >= sample.seen_count() && members[group].size() < 2;
        };
        for (Index cell = 0; cell < sample.size(); ++cell) {
            if (sample.labels[cell] == no_code && !is_single_cell(membership[cell]) &&
                !is_single_cell(nearest[cell])) {
                membership[cell] = nearest[cell] < sample.seen_count() ? no_code : nearest[cell];
            }
        }
    }
}

/// The unlabelled half of a seen type's subpopulation can be taken for an unknown type. Its centre
/// then attracts the labelled half too, which shows the error, and the population is removed.
inline void remove_labelled_unknowns(Consensus& consensus, const TargetSample& sample) {
    constexpr Index min_label_count = 5;
    constexpr Index max_cells_per_label = 3;
    const auto count = static_cast<Code>(consensus.probabilities.rows());
    const Indices unknown_populations = indices_where(count, [&](Index population) {
        return population >= sample.seen_count() &&
               find_max_index(consensus.probabilities.row(population)) ==
                   consensus.probabilities.cols() - 1;
    });
    if (unknown_populations.empty()) {
        return;
    }
    const Matrix points = fit_metric(sample.features, group_indices(consensus.membership, count),
                                     classifying_lift)(sample.features);
    const Matrix centres = compute_centres(points, sample.weights, consensus.membership, count);
    const auto nearest_cells = group_indices(find_nearest_centres(points, centres).centres, count);
    for (const Index population : unknown_populations) {
        const Codes labels = gather(sample.labels, nearest_cells[population]);
        const Index label_count = std::ssize(labels) - std::ranges::count(labels, no_code);
        if (label_count >= min_label_count &&
            max_cells_per_label * label_count >= std::ssize(labels)) {
            std::ranges::replace(consensus.membership, static_cast<Code>(population), no_code);
        }
    }
}

} // namespace satl::detail::discovery
