#pragma once

#include <satl/align/align.hpp>
#include <satl/label/detail/discovery/beam_search.hpp>
#include <satl/label/detail/discovery/coarse_labels.hpp>
#include <satl/label/detail/discovery/consensus.hpp>
#include <satl/label/discover_and_match.hpp>
#include <satl/label/training.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl::detail::discovery {

/// Aligns the species on the anchors, with the problem's aligner and solver.
inline void add_common_space(Measurements& inputs, const LabelProblem& problem,
                             const Context& context) {
    const TargetSample& sample = inputs.sample;
    const Alignment space =
        align(make_source_training_set(problem, context),
              {balance(sample.features, remap_codes(sample.labels, sample.seen_types),
                       problem.type_count, problem.aligner.balance, context.seed),
               problem.type_count},
              problem.aligner)
            .alignment;
    inputs.common_points = space.target(sample.features);
    inputs.common_centres =
        take_rows(space.centres, Indices(inputs.names.begin(), inputs.names.end()));
}

/// Pseudobulks of a transcriptome, of a small panel and of peaks relate to each other in different
/// ways, so between two of those the labeller compares features.
[[nodiscard]] inline bool crosses_modalities(const LabelProblem& problem) {
    constexpr Index max_panel_size = 500;
    if (!problem.source_counts || !problem.target_counts) {
        return false;
    }
    const Dataset& source = *problem.source_counts;
    const Dataset& target = *problem.target_counts;
    const auto [min_size, max_size] = std::minmax({source.gene_count(), target.gene_count()});
    return source.info().is_peak_matrix != target.info().is_peak_matrix ||
           (min_size <= max_panel_size && max_size > 4 * max_panel_size);
}

[[nodiscard]] inline Measurements measure_inputs(const LabelProblem& problem,
                                                 const DiscoverOptions& options,
                                                 const Context& context) {
    constexpr Index cells_per_type = 20;
    Measurements inputs{.anchors =
                            find_shared_types(problem.target_types, problem.source_type_count)};
    for (Code type = 0; type < problem.source_type_count; ++type) {
        if (!std::binary_search(inputs.anchors.begin(), inputs.anchors.end(), type)) {
            inputs.names.push_back(type);
        }
    }
    const Index sample_size = std::max(options.sample, cells_per_type * problem.type_count);
    inputs.sample = draw_target_sample(problem, sample_size,
                                       std::max<Index>(56, 2 * std::ssize(inputs.names)), context);
    const bool uses_genes =
        problem.source_counts && problem.target_counts && !crosses_modalities(problem);
    const Context silent_context = context.without_callbacks();
    inputs.source = measure_source(problem, sample_size, uses_genes, silent_context);
    if (uses_genes) {
        inputs.expression =
            read_expression(problem.target_counts->select_cells(inputs.sample.cells),
                            inputs.sample.strata, silent_context);
    }
    if (inputs.anchors.size() > 2 && !inputs.names.empty()) {
        add_common_space(inputs, problem, context);
    }
    return inputs;
}

struct Discovery {
    Measurements inputs{};
    std::vector<MeasuredPartition> partitions{};
    Consensus consensus{};
    double anchor_consistency = 1; ///< See compute_anchor_consistency.
};

/// The weights are fitted on targets that have most of the source's types. Where `consensus` finds
/// fewer, this is the change in the log odds that a further one is present.
[[nodiscard]] inline double estimate_name_prior_shift(const Consensus& consensus,
                                                      Index source_type_count) {
    constexpr double usual_log_odds = 1;
    constexpr double scale = 2; // The fitted weights are about twice those of a likelihood.
    const double present_count =
        consensus.probabilities.leftCols(source_type_count).colwise().maxCoeff().sum();
    const double absent_count = static_cast<double>(source_type_count) - present_count;
    return scale *
           std::min(0.0, std::log((present_count + 1) / (absent_count + 1)) - usual_log_odds);
}

/// Matches random partitions in rounds. Each round's metric comes from the populations so far.
[[nodiscard]] inline Discovery discover_populations(const LabelProblem& problem,
                                                    const DiscoverOptions& options,
                                                    const TermVector& weights,
                                                    const Context& context) {
    Discovery discovery{measure_inputs(problem, options, context)};
    const Measurements& inputs = discovery.inputs;
    const TargetSample& sample = inputs.sample;
    const Index max_leaf_count =
        std::max<Index>(72, 2 * std::ssize(inputs.names)) + sample.seen_count();
    const Matrix coarse_counts = count_coarse_labels(problem, sample, context);
    const Blocks rounds{options.partitions, 2};
    discovery.partitions.resize(options.partitions);
    std::vector<Posterior> posteriors(options.partitions);
    for (Index round = 0; round < rounds.count(); ++round) {
        context.report({"matching populations", round, rounds.count()});
        const Codes& groups = round == 0 ? sample.groups : discovery.consensus.membership;
        const Matrix points =
            fit_clustering_metric(sample.features, list_nonempty_groups(groups))(sample.features);
        const Neighbourhoods neighbourhoods =
            analyse_neighbourhoods(points, sample.labels, context.without_callbacks());
        TermVector round_weights = weights;
        if (round > 0) {
            round_weights(Term::name) +=
                estimate_name_prior_shift(discovery.consensus, problem.source_type_count);
        }
        parallel_for(context.without_callbacks(), "", rounds[round].count, [&](Index task) {
            const Index index = rounds[round].first + task;
            MeasuredPartition& partition = discovery.partitions[index];
            partition =
                measure_partition(problem, inputs,
                                  make_partition(sample, points, neighbourhoods, max_leaf_count,
                                                 Random(context.seed, "partition", index)));
            add_coarse_label_terms(partition.model, partition.units, problem.coarse_types,
                                   coarse_counts);
            Matrix marginals = search_assignments(partition.model, round_weights)
                                   .compute_marginals(partition.model);
            if (problem.evidence) {
                name_second_parts(partition.model, marginals);
            } else {
                add_model_error(partition.model, problem.source_type_count, marginals);
            }
            posteriors[index] =
                expand_to_cells(partition, marginals, sample.seen_types, problem.type_count);
        });
        discovery.consensus =
            find_consensus(std::span(posteriors).first(rounds[round].end()), sample);
    }
    if (inputs.anchors.size() >= 2 && !problem.evidence) {
        // 30% of the matching's weight, whose terms are ten times the divergence.
        const double weight =
            3 * weights(inputs.expression ? Term::gene_divergence : Term::feature_divergence);
        discovery.anchor_consistency = compute_anchor_consistency(
            discovery.partitions.back().kernels, problem.has_numeric_labels ? 0.25 : 0.02, weight,
            Random(context.seed, "anchor permutations"));
    }
    return discovery;
}

} // namespace satl::detail::discovery
