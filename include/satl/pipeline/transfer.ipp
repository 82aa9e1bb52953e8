#include <satl/pipeline/transfer.hpp>

#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/core/task_pair.hpp>
#include <satl/label/fit_labels.hpp>
#include <satl/pipeline/detail/review_input.hpp>
#include <satl/pipeline/detail/row_partition.hpp>
#include <satl/pipeline/preparation.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <optional>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// A LabelFit, and the diagnostics that refit its problem.
struct CheckedFit {
    LabelFit fit{};
    std::vector<HiddenType> synonyms{};
    std::vector<HiddenType> self_check{};
    std::optional<OrthologUse> orthologs{};
    decltype(OrthologPrior::make_record) make_homology_record{};
};

/// The features of `inputs` are permuted during the call, and restored.
inline CheckedFit fit_and_check_labels(PreparedInputs& inputs, const Recipe& recipe,
                                       const Context& context) {
    const RowPartition source_rows(inputs.source.features.rows, inputs.source.fit_cells);
    const RowPartition target_rows(inputs.target.features.rows, inputs.target.fit_cells);
    LabelProblem problem = make_label_problem(inputs, source_rows.get_selected_rows(),
                                              target_rows.get_selected_rows());
    CheckedFit checked_fit;
    if (auto prior = recipe.options.orthologs.make_prior(problem, context)) {
        problem.evidence = prior->evidence;
        checked_fit.orthologs = prior->use;
        checked_fit.make_homology_record = std::move(prior->make_record);
        const bool has_too_few_anchors =
            find_shared_types(problem.target_types, problem.source_type_count).size() < 2;
        if (has_too_few_anchors && !problem.evidence) {
            throw InputError(
                "{} agrees with the data no better than chance, and the target has too few labels "
                "to "
                "do without it. Check the pairs, or label a few cells of two source types "
                "(`target_labels`, `label_map`)",
                recipe.options.orthologs->origin);
        }
        if (has_too_few_anchors && recipe.labeler.needs_anchors()) {
            checked_fit.orthologs->anchors = prior->add_anchors(problem, context);
        }
    }
    checked_fit.fit =
        fit_labels(problem, recipe.labeler, {.selects_alpha = !recipe.options.alpha}, context);

    problem.aligner.alpha = checked_fit.fit.alpha;
    const bool checks_markers = inputs.target.space.supports_marker_check();
    checked_fit.synonyms = suggest_label_map(problem, recipe.labeler, checks_markers, context);
    if (recipe.options.self_check && checked_fit.orthologs &&
        !checked_fit.orthologs->anchors.empty()) {
        context.note("There is no self-check, since the anchors are inferred.");
    } else if (recipe.options.self_check) {
        checked_fit.self_check = run_self_check(problem, recipe.labeler, checks_markers, context);
    }
    return checked_fit;
}

inline SpeciesRecord make_species_record(const FeatureSpace& space,
                                         const QualityControlResult& quality,
                                         const CellRecords& cells, GeneProfile profile,
                                         const Context& context) {
    const std::string& origin = cells.data.info().origin;
    Integers flagged;
    for (std::size_t bit = 0; bit < quality_flag::names.size(); ++bit) {
        flagged.push_back(std::ranges::count_if(
            quality.flags, [&](QualityFlags flags) { return ((flags >> bit) & 1U) != 0; }));
    }
    return {origin.substr(origin.find_last_of("/\\", origin.size() - 2) + 1),
            space,
            cells.data.cell_count(),
            count_codes(cells.groups, cells.group_count),
            std::move(flagged),
            quality.limits,
            sample_cell_records(cells, context.seed),
            std::move(profile)};
}

inline SpeciesRecord record_source(const Species& source, const PreparedInputs& inputs,
                                   const SphereMap& common, const Context& context) {
    const Features& features = inputs.source.features;
    const Codes& types = inputs.types.source;
    CellRecords cells{source.data,
                      features.rows,
                      source.embedding,
                      features.quality.statistics,
                      Codes(types.size(), no_code),
                      inputs.types.source_count,
                      types,
                      std::vector<double>(types.size(), std::nan(""))};
    for (const Index cell : inputs.source.fit_cells) {
        cells.groups[cell] = types[cell];
        cells.confidence[cell] = 1;
    }
    GeneProfile profile;
    if (features.counts) {
        const Indices sample =
            sample_by_group(cells.groups, cells.group_count, recorded_cell_count, context.seed);
        profile =
            GeneProfile::of(features.counts->select_cells(sample), gather(types, sample),
                            cells.group_count, common(take_rows(features.rows, sample)), context);
    }
    return make_species_record(inputs.source.space, features.quality, cells, std::move(profile),
                               context);
}

/// Takes the space and the profile from the result's model.
inline SpeciesRecord record_target(const Species& target, const PreparedInputs& inputs,
                                   Result& result, const Context& context) {
    const QualityControlResult& quality = inputs.target.features.quality;
    CellRecords cells{target.data,         result.features,
                      target.embedding,    quality.statistics,
                      result.population,   static_cast<Code>(result.model.populations.size()),
                      inputs.types.target, result.confidence};
    for (Index cell = 0; cell < result.size(); ++cell) {
        if (result.predicted[cell].empty()) {
            cells.confidence[cell] = std::nan("");
        } else if (cells.types[cell] == no_code) {
            cells.types[cell] = result.predicted_types[cell];
        }
    }
    return make_species_record(inputs.target.space, quality, cells,
                               std::move(result.model.target.profile), context);
}

/// The target's record has only what a prediction needs, until record_target replaces it.
inline Model make_model(const Species& source, const PreparedInputs& inputs, LabelFit fit,
                        const Recipe& recipe, const Context& context) {
    auto settings = recipe.options.settings;
    settings["alpha"] = format_message("{}", std::make_format_args(fit.alpha));
    settings["balance"] = std::to_string(recipe.options.balance);
    settings["seed"] = std::to_string(context.seed);
    SpeciesRecord source_record = record_source(source, inputs, fit.alignment.source, context);
    return {.types = inputs.types.names,
            .source_type_count = inputs.types.source_count,
            .given = count_codes(inputs.types.target, inputs.types.count()),
            .populations = std::move(fit.populations),
            .classifier = std::move(fit.classifier),
            .alignment = std::move(fit.alignment),
            .source = std::move(source_record),
            .target = {.space = inputs.target.space, .profile = std::move(fit.profile)},
            .settings = std::move(settings),
            .can_abstain = fit.can_abstain,
            .min_confidence = recipe.options.min_confidence};
}

/// Restricts the predictions of the cells with coarse labels. Below the model's `min_confidence`,
/// such a cell keeps its coarse label.
inline void refine_coarse_labels(const Categories& labels, const CoarseTypes& coarse_types,
                                 const Model& model, Prediction& prediction,
                                 const Context& context) {
    model.get_predictor().apply_coarse_types(prediction.features, coarse_types, prediction,
                                             context);
    for (Index cell = 0; cell < prediction.size(); ++cell) {
        if (!prediction.coarse_types.get_types(cell).empty()) {
            const bool is_withheld =
                model.can_abstain && prediction.confidence[cell] < model.min_confidence;
            prediction.predicted[cell] = model.type_name(prediction.predicted_types[cell]);
            prediction.labels[cell] =
                is_withheld ? labels[cell] : std::string_view(prediction.predicted[cell]);
        }
    }
}

/// Overwrites predicted labels with the given ones, and returns the disputed cells. The confidence
/// of a given label is its posterior, from a prior that annotations are right and from the model.
inline Indices apply_given_labels(const Categories& labels, const Codes& types,
                                  const Names& type_names, const Predictor& predictor,
                                  Prediction& prediction, const Context& context) {
    constexpr double prior = 0.98;
    std::vector<std::uint8_t> is_disputed(labels.size());
    parallel_for(context.without_callbacks(), "", Blocks{std::ssize(labels)}, [&](RowRange range) {
        Indices cells;
        for (Index cell = range.first; cell < range.end(); ++cell) {
            const bool is_refined = !prediction.coarse_types.get_types(cell).empty();
            if (types[cell] != no_code || (labels.codes[cell] != no_code && !is_refined)) {
                cells.push_back(cell);
            }
        }
        const Matrix probabilities =
            predictor.compute_cell_probabilities(prediction.features, prediction, cells);
        for (Index i = 0; i < probabilities.rows(); ++i) {
            const Index cell = cells[i];
            double likelihood = 0.5;
            if (prediction.status[cell] != Status::unusable && types[cell] != no_code) {
                likelihood = std::clamp(probabilities(i, types[cell]), 0.0, 1.0);
                is_disputed[cell] =
                    static_cast<std::uint8_t>(prediction.predicted_types[cell] != types[cell] &&
                                              prediction.confidence[cell] >= high_confidence);
            }
            prediction.labels[cell] =
                types[cell] == no_code ? labels[cell] : std::string_view(type_names[types[cell]]);
            prediction.status[cell] = Status::given;
            prediction.confidence[cell] =
                prior * likelihood / (prior * likelihood + (1 - prior) * (1 - likelihood));
        }
    });
    return indices_where(std::ssize(labels), [&](Index cell) { return is_disputed[cell] != 0; });
}

} // namespace detail

SATL_INLINE Result transfer(const Species& source, Species target, const Recipe& recipe,
                            const Context& context) {
    PreparedInputs inputs;
    Categories given_labels;
    run_task_pair({[&](const Context& task_context) {
                       inputs = detail::encode_annotations(source, target, recipe, task_context);
                   },
                   [&](const Context&) { given_labels = encode_categories(target.labels); }},
                  0, context);
    // For a million cells, each takes tens of megabytes as text.
    target.labels = Labels();
    target.batches = Labels();
    target.clusters = Labels();
    detail::add_features(inputs, source, target, recipe, context);
    detail::CheckedFit checked_fit = detail::fit_and_check_labels(inputs, recipe, context);
    Codes fixed_population;
    if (Codes populations = checked_fit.fit.population_of_cluster; !populations.empty()) {
        // Quality control may have kept a whole cluster out of the fit.
        populations.resize(inputs.target_clusters.count(), no_code);
        fixed_population = remap_codes(inputs.target_clusters.codes, populations);
    }
    Model model = detail::make_model(source, inputs, std::move(checked_fit.fit), recipe, context);
    if (checked_fit.orthologs && !checked_fit.orthologs->anchors.empty()) {
        model.settings["anchors"] = "inferred from orthologs";
    }
    if (checked_fit.orthologs && checked_fit.orthologs->weight > 0) {
        model.settings["counterpart_share"] = fixed(checked_fit.orthologs->counterpart_share, 6);
    }

    Features& features = inputs.target.features;
    Prediction prediction = model.predict_features(
        {std::move(features.rows), {features.quality.flags}, features.counts}, context,
        std::move(fixed_population));
    if (checked_fit.make_homology_record) {
        model.homology = std::exchange(checked_fit.make_homology_record, nullptr)(
            gather(prediction.population, inputs.target.fit_cells), model.populations);
    }
    inputs.target.fit_cells = Indices();
    detail::refine_coarse_labels(given_labels, inputs.types.coarse_types, model, prediction,
                                 context);
    Indices disputed = detail::apply_given_labels(given_labels, inputs.types.target, model.types,
                                                  model.get_predictor(), prediction, context);
    const ReviewInput review_input = detail::make_review_input(model, prediction);
    Review review = review_populations(review_input, inputs.target_batches);
    std::vector<ClusterReview> clusters = review_clusters(review_input, inputs.target_clusters);
    std::vector<NextLabel> next_labels = rank_next_labels(review_input, inputs.target_clusters);
    Result result{std::move(prediction),
                  std::move(model),
                  std::move(review),
                  std::move(clusters),
                  std::move(disputed),
                  std::move(checked_fit.synonyms),
                  std::move(checked_fit.self_check),
                  std::move(checked_fit.orthologs),
                  std::move(next_labels)};
    result.model.target = detail::record_target(target, inputs, result, context);
    const Alignment& alignment = result.model.alignment;
    if (recipe.options.keeps_common) {
        result.common = alignment.target.map_nonzero_rows(result.features, context);
    }
    if (recipe.options.keeps_source_common) {
        result.source_common =
            alignment.source.map_nonzero_rows(inputs.source.features.rows, context);
    }
    return result;
}

} // namespace satl
