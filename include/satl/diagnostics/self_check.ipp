#include <satl/diagnostics/self_check.hpp>

#include <satl/align/choose_alpha.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/random.hpp>
#include <satl/label/detail/require_codes.hpp>
#include <satl/label/fit_labels.hpp>

#include <algorithm>
#include <numeric>
#include <span>

namespace satl {

namespace detail {

/// `predicted_types` and `confidence` are those of the cells of `type`.
inline HiddenType summarize_hidden_type(Code type, Code type_count, const Codes& predicted_types,
                                        const std::vector<double>& confidence) {
    // Index 0 is "unknown".
    std::vector<double> votes(type_count + 1);
    std::vector<double> confidence_sums(type_count + 1);
    for (std::size_t cell = 0; cell < predicted_types.size(); ++cell) {
        votes[predicted_types[cell] + 1] += 1;
        confidence_sums[predicted_types[cell] + 1] += confidence[cell];
    }
    const Index mode = std::ranges::max_element(votes) - votes.begin();
    return {type, std::ssize(predicted_types),
            votes[type + 1] / static_cast<double>(predicted_types.size()),
            static_cast<Code>(mode - 1), confidence_sums[mode] / votes[mode]};
}

} // namespace detail

SATL_INLINE std::vector<HiddenType>
predict_held_out_types(const LabelProblem& problem, const Codes& hidden, const AnyLabeler& labeler,
                       bool checks_markers, const Context& context) {
    detail::require_codes("hidden", hidden, std::ssize(hidden), 0, problem.type_count);
    LabelProblem reduced = problem;
    for (const Code type : hidden) {
        std::ranges::replace(reduced.target_types, type, no_code);
    }
    const Codes original_types = remove_unused_types(reduced);
    const LabelFit fit = fit_labels(
        reduced, labeler, {.fits_alignment = false, .profiles_genes = checks_markers}, context);

    const auto members = group_indices(problem.target_types, problem.type_count);
    std::vector<HiddenType> outcomes;
    for (const Code type : hidden) {
        std::optional<Dataset> counts;
        if (checks_markers && problem.target_counts) {
            counts = problem.target_counts->select_cells(members[type]);
        }
        Codes fixed_population;
        if (!fit.population_of_cluster.empty()) {
            fixed_population = remap_codes(gather(problem.target_clusters, members[type]),
                                           fit.population_of_cluster);
        }
        const Matrix rows = take_rows(problem.target, members[type]);
        const TypePrediction prediction =
            fit.get_predictor().predict(rows, counts, context, std::move(fixed_population));
        outcomes.push_back(detail::summarize_hidden_type(
            type, problem.type_count, remap_codes(prediction.predicted_types, original_types),
            prediction.confidence));
        const RowVector means = fit.get_predictor().sum_cell_probabilities(
                                    rows, prediction, make_index_range(rows.rows())) /
                                static_cast<double>(rows.rows());
        outcomes.back().probabilities = RowVector::Zero(problem.type_count);
        for (Index code = 0; code < means.size(); ++code) {
            outcomes.back().probabilities(original_types[code]) = means(code);
        }
    }
    return outcomes;
}

SATL_INLINE std::vector<HiddenType> run_self_check(const LabelProblem& problem,
                                                   const AnyLabeler& labeler, bool checks_markers,
                                                   const Context& context) {
    const Codes shared = find_shared_types(problem.target_types, problem.source_type_count);
    std::vector<HiddenType> outcomes;
    if (shared.size() < 3) {
        context.note("The self-check needs three types that are labelled in both species.");
        return outcomes;
    }

    const Index shared_count = std::ssize(shared);
    const Index group_count = shared_count <= max_single_holdout_types ? shared_count : 4;
    const Indices order =
        Random(context.seed, "self-check").shuffle(make_index_range(shared_count));
    const Context silent_context = context.without_callbacks();
    outcomes.resize(shared_count);
    parallel_for(context, "self-check", group_count, [&](Index group) {
        const Indices indices =
            indices_where(shared_count, [&](Index i) { return order[i] % group_count == group; });
        const std::vector<HiddenType> group_outcomes = predict_held_out_types(
            problem, gather(shared, indices), labeler, checks_markers, silent_context);
        for (std::size_t i = 0; i < indices.size(); ++i) {
            outcomes[indices[i]] = group_outcomes[i];
        }
    });
    return outcomes;
}

SATL_INLINE std::vector<HiddenType> suggest_label_map(const LabelProblem& problem,
                                                      const AnyLabeler& labeler,
                                                      bool checks_markers, const Context& context) {
    Codes target_only(problem.type_count - problem.source_type_count);
    std::ranges::iota(target_only, problem.source_type_count);
    if (target_only.empty()) {
        return {};
    }
    // In a fully annotated target, the annotation says which cells belong together.
    LabelProblem annotated = problem;
    if (!std::ranges::contains(problem.target_types, no_code)) {
        annotated.target_clusters = problem.target_types;
    }
    std::vector<HiddenType> outcomes = predict_held_out_types(
        annotated, target_only, labeler, checks_markers, context.without_callbacks());
    for (HiddenType& outcome : outcomes) {
        Index best_type = 0;
        const double best_probability = std::min(1.0, outcome.probabilities.maxCoeff(&best_type));
        const double unknown_probability = outcome.compute_unknown_probability();
        outcome.named =
            best_probability > unknown_probability ? static_cast<Code>(best_type) : no_code;
        outcome.confidence = std::max(best_probability, unknown_probability);
    }
    return outcomes;
}

} // namespace satl
