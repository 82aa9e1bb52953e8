#pragma once

#include <satl/label/detail/discovery/batch_shift.hpp>
#include <satl/label/detail/discovery/label_coverage.hpp>
#include <satl/label/detail/discovery/strata.hpp>
#include <satl/label/problem.hpp>
#include <satl/numeric/sampling.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl::detail::discovery {

/// The target cells that the labeller examines. Members with one entry per cell follow `cells`.
struct TargetSample {
    Codes seen_types{}; ///< The types that have labelled cells, ascending.
    Indices cells{};    ///< Rows of the target.
    Vector weights{};   ///< How many target cells each represents.
    Matrix features{};
    Codes labels{};  ///< An index into `seen_types`; `no_code` without a trusted label.
    Codes strata{};  ///< The user's clusters, or else those of find_strata.
    Codes batches{}; ///< Empty if not known.
    Codes groups{};  ///< A first guess of the populations, to fit the metric on.
    LabelScatter label_scatter{};
    bool has_user_clusters = false;

    [[nodiscard]] Code seen_count() const { return static_cast<Code>(seen_types.size()); }
    [[nodiscard]] bool has_scattered_labels() const { return label_scatter.uniformity > 0.5; }
    [[nodiscard]] Index size() const { return std::ssize(cells); }
};

/// Draws up to half of `size` from the labelled cells, and the rest from the others: evenly from
/// the clusters, and within them from the labels.
inline void draw_cells(TargetSample& sample, std::span<const Indices> clusters, const Codes& labels,
                       Index size, Random random) {
    std::vector<Indices> labelled;
    std::vector<Indices> unlabelled;
    for (const Indices& cells : clusters) {
        for (const Indices& part : list_nonempty_groups(gather(labels, cells))) {
            labelled.push_back(gather(cells, part));
        }
        unlabelled.push_back(cells);
        std::erase_if(unlabelled.back(), [&](Index cell) { return labels[cell] != no_code; });
    }
    WeightedSample subsample = draw_stratified_sample(labelled, size / 2, random);
    const WeightedSample unlabelled_subsample = draw_stratified_sample(
        unlabelled, std::max(size / 2, size - std::ssize(subsample.items)), random);
    subsample.items.append_range(unlabelled_subsample.items);
    subsample.weights.append_range(unlabelled_subsample.weights);
    const Indices order = argsort_by(make_index_range(std::ssize(subsample.items)),
                                     [&](Index i) { return subsample.items[i]; });
    sample.cells = gather(subsample.items, order);
    sample.weights =
        Eigen::Map<const Vector>(gather(subsample.weights, order).data(), sample.size());
}

/// Adds labels where the unlabelled strata are shifted copies of the labelled types.
inline void correct_batch_shift(TargetSample& sample, const Context& context) {
    constexpr std::size_t min_cell_count = 5;
    constexpr std::size_t cells_per_label = 20;
    std::vector<Indices> clusters;
    for (Indices& cells : list_nonempty_groups(sample.strata)) {
        const std::size_t size = cells.size();
        const std::size_t label_count =
            std::erase_if(cells, [&](Index cell) { return sample.labels[cell] != no_code; });
        if (size >= min_cell_count && label_count * cells_per_label < size) {
            clusters.push_back(std::move(cells));
        }
    }
    const Matrix means =
        average_by_group(sample.features, group_indices(sample.labels, sample.seen_count()));
    if (const auto shift = find_batch_shift(sample.features, means, clusters)) {
        label_shifted_cells(sample.features, *shift, sample.labels);
        context.note(
            "Unlabelled cells are shifted in the same direction from {} of the {} labelled "
            "types. That is taken as a batch or condition, and not as new types.",
            shift->type_count, sample.seen_count());
    }
}

[[nodiscard]] inline TargetSample draw_target_sample(const LabelProblem& problem, Index size,
                                                     Index cluster_count, const Context& context) {
    TargetSample sample;
    sample.seen_types = find_shared_types(problem.target_types, problem.type_count);
    sample.has_user_clusters = count_groups(problem.target_clusters) > 1;
    Codes seen_indices(problem.type_count, no_code);
    for (Code i = 0; i < sample.seen_count(); ++i) {
        seen_indices[sample.seen_types[i]] = i;
    }
    Codes labels = remap_codes(problem.target_types, seen_indices);
    const MatrixView rows = problem.target;
    const auto members = group_indices(labels, sample.seen_count());
    const SphereMap space =
        members.size() > 1 ? fit_metric(rows, members, clustering_lift) : fit_centring(rows);
    const Matrix type_means = average_by_group(rows, members, context);
    const Matrix centres = space(type_means);
    const auto clusters = list_nonempty_groups(
        sample.has_user_clusters
            ? problem.target_clusters
            : find_strata(rows, space, centres, cluster_count, size * 2 / 3, context));

    Vector unlabelled_odds = Vector::Ones(std::ssize(clusters));
    if (!members.empty()) {
        const SphereMap angular = fit_metric(rows, members, classifying_lift);
        const Matrix cosines = multiply_by_transpose(
            angular(average_by_group(rows, clusters, context)), angular(type_means));
        unlabelled_odds = compute_unlabelled_odds(clusters, labels, cosines);
        labels = remove_label_errors(std::move(labels), clusters, cosines, unlabelled_odds);
        sample.label_scatter = measure_label_scatter(labels, clusters);
        spread_few_labels(labels, clusters, cosines);
    }
    Codes strata(labels.size(), no_code);
    for (Code cluster = 0; cluster < std::ssize(clusters); ++cluster) {
        for (const Index cell : clusters[cluster]) {
            strata[cell] = cluster;
        }
    }
    // Cells outside the user's clusters count only if they are labelled.
    std::vector<Indices> sampled = clusters;
    sampled.push_back(indices_where(rows.rows(), [&](Index cell) {
        return strata[cell] == no_code && labels[cell] != no_code;
    }));
    draw_cells(sample, sampled, labels, std::max(size, 10 * std::ssize(clusters)),
               Random(context.seed, "target sample"));
    sample.features = take_rows(rows, sample.cells);
    sample.labels = gather(labels, sample.cells);
    sample.strata = gather(strata, sample.cells);
    if (count_groups(problem.target_batches) > 1) {
        sample.batches = gather(problem.target_batches, sample.cells);
    }
    correct_batch_shift(sample, context);
    sample.groups = sample.labels;
    for (Index i = 0; i < sample.size(); ++i) {
        if (sample.labels[i] == no_code && unlabelled_odds(sample.strata[i]) > 0) {
            sample.groups[i] = sample.seen_count() + sample.strata[i];
        }
    }
    return sample;
}

} // namespace satl::detail::discovery
