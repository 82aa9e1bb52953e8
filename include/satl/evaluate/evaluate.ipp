#include <satl/evaluate/evaluate.hpp>

#include <satl/core/error.hpp>
#include <satl/evaluate/detail/score_accumulator.hpp>
#include <satl/evaluate/detail/split.hpp>
#include <satl/label/fit_labels.hpp>
#include <satl/pipeline/preparation.hpp>
#include <satl/preprocess/row_cache.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// Per cell, whether `split` marks it as a test cell; empty if `split` is.
inline std::vector<bool> parse_split(const Labels& split, const Dataset& data) {
    if (!split.empty() && std::ssize(split) != data.cell_count()) {
        throw InputError("there are {} split values for {}", split.size(),
                         format_count(data.cell_count(), "cell"));
    }
    std::vector<bool> is_test;
    for (const std::string& value : split) {
        const std::string key = make_label_key(value);
        if (key != "test" && key != "train") {
            throw InputError("{}: cell {} has the split '{}'; it must be train or test",
                             data.info().origin, data.cell_name(std::ssize(is_test)), value);
        }
        is_test.push_back(key == "test");
    }
    return is_test;
}

/// Removes the cells of the types that only one species has.
inline void keep_shared_types(PreparedInputs& inputs, const Context& context) {
    const TypeTable& types = inputs.types;
    const Indices unshared_types = subtract_types(
        make_index_range(types.count()),
        list_types(gather(types.target, inputs.target.fit_cells), types.source_count));
    if (!unshared_types.empty()) {
        context.note("As in the paper, the types that only one species has are left out ({}); "
                     "`all_types` keeps them.",
                     format_list(gather(types.names, unshared_types)));
    }
    std::erase_if(inputs.source.fit_cells,
                  [&](Index cell) { return contains_type(unshared_types, types.source[cell]); });
    std::erase_if(inputs.target.fit_cells,
                  [&](Index cell) { return contains_type(unshared_types, types.target[cell]); });
    inputs.remove_unused_types();
}

/// The cells that are scored, with their true types.
struct TestCells {
    Matrix features{};
    std::optional<Dataset> counts{};
    Codes types{};
};

/// Takes the cells that have one of `types`.
inline TestCells gather_test_cells(const Features& features, const Codes& types) {
    const Indices cells =
        indices_where(std::ssize(types), [&](Index cell) { return types[cell] != no_code; });
    TestCells test_cells{.features = take_rows(features.rows, cells),
                         .types = gather(types, cells)};
    if (features.counts) {
        test_cells.counts = cache_rows(*features.counts, cells);
    }
    return test_cells;
}

inline TestCells project_external_cells(const Species& external, const PreparedInputs& inputs,
                                        const Context& context) {
    const Categories labels = encode_categories(external.labels);
    Codes type_of_label;
    for (const std::string& name : labels.names) {
        type_of_label.push_back(find_type(inputs.types.names, name));
    }
    if (std::ranges::count(type_of_label, no_code) == std::ssize(type_of_label)) {
        throw InputError("{} has no cell labelled with one of the types ({}); check "
                         "`external_labels`",
                         external.data.info().origin, format_list(inputs.types.names));
    }
    return gather_test_cells(inputs.target.space.transform(external.data, context),
                             remap_codes(labels.codes, type_of_label));
}

inline std::vector<Split> choose_splits(const LabelProblem& problem,
                                        const std::vector<bool>& is_test_row,
                                        const Codes& test_types, const EvaluateOptions& options,
                                        const Context& context) {
    const Code source_count = problem.source_type_count;
    if (!options.labelled_types) {
        return choose_masked_types(test_types, source_count, options, context);
    }
    const Indices training_rows =
        indices_where(problem.target.rows(), [&](Index row) { return !is_test_row[row]; });
    Codes target_types = problem.target_types;
    target_types.append_range(test_types);
    return choose_labelled_types(
        list_types(gather(problem.target_types, training_rows), source_count),
        list_types(target_types, problem.type_count), source_count, *options.labelled_types,
        options, context);
}

} // namespace detail

SATL_INLINE void EvaluateOptions::validate() const {
    const auto require_minimum = [](std::string_view name, Index value, Index minimum) {
        if (value < minimum) {
            throw InputError("`{}` must be in [{}, inf), got {}", name, minimum, value);
        }
    };
    require_minimum("mask", mask, 0);
    require_minimum("absent", absent, 0);
    require_minimum("novel", novel, 0);
    require_minimum("max_splits", max_splits, 1);
    require_minimum("labelled_types", labelled_types.value_or(2), 2);
    if (!labelled_types && novel > mask) {
        throw InputError("`novel` must be in [0, {}], the value of `mask`, got {}", mask, novel);
    }
    if (external) {
        external->validate();
    }
}

SATL_INLINE Evaluation evaluate(const Species& source, const Species& target, const Recipe& recipe,
                                const EvaluateOptions& options, const Context& context) {
    options.validate();
    std::vector<bool> is_test = detail::parse_split(options.split, target.data);
    PreparedInputs inputs = prepare_inputs(source, target, recipe, context);
    const TypeTable& types = inputs.types;
    require_anchors(types.names, types.source_count, types.target, target.data.info().origin);
    if (is_test.empty()) {
        is_test = select_test_cells(types.target, types.count(), 0.2, context.seed);
    }
    if (!options.all_types.value_or(!recipe.labeler.follows_paper())) {
        detail::keep_shared_types(inputs, context);
    }
    Codes test_types = types.target;
    for (std::size_t cell = 0; cell < test_types.size(); ++cell) {
        // An empty droplet is no cell, whatever its label.
        const bool is_droplet =
            inputs.target.features.quality.flags[cell] == quality_flag::empty_droplet;
        test_types[cell] = is_test[cell] && !is_droplet ? test_types[cell] : no_code;
    }
    const detail::TestCells test_cells =
        options.external ? detail::project_external_cells(*options.external, inputs, context)
                         : detail::gather_test_cells(inputs.target.features, test_types);

    LabelProblem problem = make_label_problem(inputs);
    problem.coarse_types = {}; // They would reveal the masked types.
    if (const auto prior = recipe.options.orthologs.make_prior(problem, context)) {
        problem.evidence = prior->evidence;
    }
    const std::vector<bool> is_test_row = gather(is_test, inputs.target.fit_cells);
    const std::vector<detail::Split> splits =
        detail::choose_splits(problem, is_test_row, test_cells.types, options, context);
    // The marker check changes no type under the paper's methods, which cannot abstain.
    const LabelFitOptions fit_options{.selects_alpha = !recipe.options.alpha,
                                      .fits_alignment = false,
                                      .profiles_genes =
                                          inputs.target.space.supports_marker_check() &&
                                          !recipe.labeler.follows_paper()};
    const auto predict_split = [&](Index index) {
        LabelProblem subset = detail::apply_split(problem, is_test_row, splits[index]);
        const Codes original_types = remove_unused_types(subset);
        require_anchors(gather(types.names, Indices(original_types.begin(), original_types.end())),
                        subset.source_type_count, subset.target_types,
                        "with types masked, the training part of the target");
        const Context serial = context.single_threaded();
        const LabelFit fit = fit_labels(subset, recipe.labeler, fit_options, serial);
        Predictor predictor = fit.get_predictor();
        const auto& genes = inputs.target.space.projector.matched_genes();
        predictor.unnamed_columns = genes ? genes->unnamed_columns : 0;
        return remap_codes(
            predictor.predict(test_cells.features, test_cells.counts, serial).predicted_types,
            original_types);
    };

    detail::ScoreAccumulator accumulator(types.names, test_cells.types);
    parallel_fold(context, "evaluating", std::ssize(splits), predict_split,
                  [&, split = splits.begin()](const Codes& predicted_types) mutable {
                      accumulator.add_split(*split++, predicted_types);
                  });
    return accumulator.make_evaluation();
}

} // namespace satl
