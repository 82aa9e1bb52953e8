#pragma once

#include <satl/label/detail/discovery/borders.hpp>
#include <satl/label/detail/discovery/calibration.hpp>
#include <satl/label/populations.hpp>
#include <satl/label/predictor.hpp>

#include <algorithm>
#include <utility>

// Turns a Discovery into the labeller's output.
namespace satl::detail::discovery {

[[nodiscard]] inline Consensus refine_populations(const TargetSample& sample, Consensus consensus) {
    if (!sample.has_user_clusters) {
        join_adjacent_populations(consensus, sample);
        if (sample.has_scattered_labels()) {
            remove_duplicate_populations(consensus.membership, sample);
            move_borders(consensus.membership, sample);
        }
        remove_labelled_unknowns(consensus, sample);
    }
    return consensus;
}

/// One centre per population that has cells, in the metric of the populations.
[[nodiscard]] inline CellClassifier fit_classifier(const TargetSample& sample,
                                                   const Consensus& consensus) {
    const auto count = static_cast<Code>(consensus.probabilities.rows());
    const auto members = group_indices(consensus.membership, count);
    const Indices populations = indices_where(count, [&](Index i) { return !members[i].empty(); });
    CellClassifier classifier{.space = fit_metric(sample.features, members, classifying_lift),
                              .population_of_centre = Codes(populations.begin(), populations.end()),
                              .sharpness = 24,
                              .min_similarity = 0.2};
    classifier.centres = take_rows(compute_centres(classifier.space(sample.features),
                                                   sample.weights, consensus.membership, count),
                                   populations);
    return classifier;
}

/// Per user cluster, its population. It is `no_code` if the cluster's labels, or without labels its
/// cells, are divided between populations.
[[nodiscard]] inline Codes assign_user_clusters(const LabelProblem& problem,
                                                const Discovery& discovery) {
    constexpr double min_fraction = 0.9;
    const TargetSample& sample = discovery.inputs.sample;
    const Codes clusters = gather(problem.target_clusters, sample.cells);
    Codes populations;
    for (const Indices& cells : group_indices(clusters, count_groups(problem.target_clusters))) {
        Codes votes = gather(sample.labels, cells);
        if (count_groups(votes) == 0) {
            votes = gather(discovery.consensus.membership, cells);
        }
        const Vector counts = count_group_members(group_indices(votes, count_groups(votes) + 1));
        const Index best = find_max_index(counts.transpose());
        populations.push_back(counts(best) > min_fraction * counts.sum() ? static_cast<Code>(best)
                                                                         : no_code);
    }
    return populations;
}

[[nodiscard]] inline Populations
make_populations(const LabelProblem& problem, const Discovery& discovery, const Context& context) {
    const TargetSample& sample = discovery.inputs.sample;
    Populations populations;
    const Consensus consensus = refine_populations(sample, discovery.consensus);
    CellClassifier classifier = fit_classifier(sample, consensus);
    populations.membership = remap_codes(
        assign_cells(problem.target, classifier.space, classifier.centres, context).centres,
        classifier.population_of_centre);
    populations.classifier = std::move(classifier);
    Matrix probabilities = consensus.probabilities;
    if (!sample.has_user_clusters) {
        discount_merged_types(probabilities, discovery, weigh_unlabelled_cells(discovery));
        if (crosses_modalities(problem)) {
            discount_small_populations(probabilities, problem, populations.membership);
        }
    }
    discount_poor_separation(probabilities, sample, populations.membership, context);
    discount_inconsistent_anchors(probabilities, problem, discovery, context);
    for (Index group = 0; group < probabilities.rows(); ++group) {
        const Index best = find_max_index(discovery.consensus.probabilities.row(group));
        Population& population = populations.groups.emplace_back();
        population.probabilities = probabilities.row(group).head(problem.type_count);
        if (best < problem.type_count) {
            population.type = static_cast<Code>(best);
            population.status =
                probabilities(group, best) >= high_confidence ? Status::named : Status::ambiguous;
        }
    }
    if (sample.has_user_clusters) {
        populations.population_of_cluster = assign_user_clusters(problem, discovery);
    }
    return populations;
}

} // namespace satl::detail::discovery
