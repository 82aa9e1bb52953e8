#include <satl/pipeline/preparation.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/task_pair.hpp>
#include <satl/preprocess/resolve_input.hpp>
#include <satl/preprocess/row_cache.hpp>
#include <satl/project/lsi.hpp>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// The cells that pass quality control. A type that would lose all its cells keeps the usable ones.
inline Indices select_fit_cells(const Features& features, const Codes& types, const Names& names,
                                std::string_view role, const Context& context) {
    const auto& flags = features.quality.flags;
    const Integers cell_counts = count_codes(types, static_cast<Code>(names.size()));
    Integers flagged_counts(names.size());
    for (std::size_t cell = 0; cell < types.size(); ++cell) {
        if (flags[cell] != 0 && types[cell] != no_code) {
            ++flagged_counts[types[cell]];
        }
    }
    std::vector<bool> is_exempt(names.size());
    Names singleton_types;
    for (std::size_t type = 0; type < names.size(); ++type) {
        is_exempt[type] = flagged_counts[type] == cell_counts[type];
        if (3 * flagged_counts[type] > cell_counts[type]) {
            context.note("Quality control flags {} of the {}'s {} {} cells{}. Check `min_genes`, "
                         "`max_genes` and `max_mitochondrial`.",
                         flagged_counts[type], role, cell_counts[type], names[type],
                         is_exempt[type] ? "; the usable ones are fitted on anyway" : "");
        }
        if (cell_counts[type] == 1) {
            singleton_types.push_back(names[type]);
        }
    }
    if (!singleton_types.empty()) {
        context.note("The {} has a single labelled cell of {}; it represents its type, with the "
                     "variance of the other types.",
                     role, format_list(singleton_types));
    }
    Indices cells = make_index_range(std::ssize(flags));
    std::erase_if(cells, [&](Index cell) {
        return flags[cell] != 0 &&
               (!features.is_usable(cell) || types[cell] == no_code || !is_exempt[types[cell]]);
    });
    return cells;
}

inline void require_expression(const Species& species) {
    const DatasetInfo& info = (species.counts ? *species.counts : species.data).info();
    if (info.kind == ValueKind::features) {
        throw InputError("{} holds ready features, but orthologs need gene expression; give "
                         "counts or log values",
                         info.origin);
    }
}

inline PreparedSpecies prepare_species(const Species& species, const AnyProjector& projector,
                                       const Recipe& recipe, const Context& context) {
    auto [space, features] =
        extract_features(species.data, projector, recipe.get_feature_options(), context);
    if (!features.counts && (species.counts || recipe.options.orthologs)) {
        features.counts = resolve_input(species.counts.value_or(species.data), {}, context).counts;
    }
    if (features.counts) {
        features.counts = mark_peak_matrix(*features.counts, context);
    }
    return {std::move(space), std::move(features)};
}

/// Most of the work is on the variable genes.
inline Index estimate_work(const Dataset& data) {
    return data.cell_count() * std::min(data.gene_count(), ExpressionOptions{}.variable_genes);
}

inline std::optional<Dataset> make_problem_counts(const PreparedSpecies& species) {
    const std::optional<Dataset>& counts = species.features.counts;
    if (!counts) {
        return std::nullopt;
    }
    return cache_rows(as_counts(*counts, GeneIndex::of(*counts)), species.fit_cells);
}

SATL_INLINE LabelProblem make_label_problem(const PreparedInputs& inputs,
                                            const SharedRows& source_rows,
                                            const SharedRows& target_rows) {
    const auto gather_target = [&](const Codes& codes) {
        return codes.empty() ? codes : gather(codes, inputs.target.fit_cells);
    };
    return {.source = source_rows,
            .source_types = gather(inputs.types.source, inputs.source.fit_cells),
            .target = target_rows,
            .target_types = gather_target(inputs.types.target),
            .source_type_count = inputs.types.source_count,
            .type_count = inputs.types.count(),
            .target_batches = gather_target(inputs.target_batches.codes),
            .aligner = inputs.aligner,
            .target_clusters = gather_target(inputs.target_clusters.codes),
            .source_counts = make_problem_counts(inputs.source),
            .target_counts = make_problem_counts(inputs.target),
            .has_numeric_labels = std::ranges::all_of(
                inputs.types.names,
                [](const std::string& name) {
                    return name.find_first_not_of("-0123456789.") == std::string::npos;
                }),
            .coarse_types = inputs.types.coarse_types.select_cells(inputs.target.fit_cells)};
}

} // namespace detail

SATL_INLINE void PreparedInputs::remove_unused_types() {
    const TypeOrder order =
        order_present_types(gather(types.source, source.fit_cells),
                            gather(types.target, target.fit_cells), types.count());
    types.coarse_types.remap_types(order.new_codes);
    types = {gather(types.names, Indices(order.old_codes.begin(), order.old_codes.end())),
             order.source_count, remap_codes(types.source, order.new_codes),
             remap_codes(types.target, order.new_codes), std::move(types.coarse_types)};
}

SATL_INLINE PreparedInputs detail::encode_annotations(const Species& source, const Species& target,
                                                      const Recipe& recipe,
                                                      const Context& context) {
    recipe.validate();
    source.validate();
    target.validate();
    PreparedInputs inputs{.types = match_types(source, target, context),
                          .target_batches = encode_categories(target.batches),
                          .target_clusters = encode_categories(target.clusters),
                          .aligner = recipe.make_aligner()};
    const TypeTable& types = inputs.types;
    if (recipe.options.orthologs) {
        detail::require_expression(source);
        detail::require_expression(target);
    } else {
        require_anchors(types.names, types.source_count, types.target, target.data.info().origin);
    }
    return inputs;
}

SATL_INLINE void detail::add_features(PreparedInputs& inputs, const Species& source,
                                      const Species& target, const Recipe& recipe,
                                      const Context& context) {
    const std::string& target_origin = target.data.info().origin;
    const TypeTable& types = inputs.types;
    const std::array<ContextTask, 2> tasks{
        [&](const Context& task_context) {
            inputs.source = prepare_species(source, recipe.source, recipe, task_context);
        },
        [&](const Context& task_context) {
            inputs.target = prepare_species(target, recipe.target, recipe, task_context);
        }};
    if (recipe.source.is_reentrant() && recipe.target.is_reentrant()) {
        run_task_pair(tasks, estimate_work(target.data) > estimate_work(source.data) ? 1 : 0,
                      context);
    } else {
        tasks[0](context);
        tasks[1](context);
    }
    inputs.source.fit_cells = detail::select_fit_cells(inputs.source.features, types.source,
                                                       types.names, "source", context);
    std::erase_if(inputs.source.fit_cells,
                  [&](Index cell) { return types.source[cell] == no_code; });
    inputs.target.fit_cells = detail::select_fit_cells(inputs.target.features, types.target,
                                                       types.names, "target", context);
    if (inputs.source.fit_cells.empty() || inputs.target.fit_cells.empty()) {
        throw InputError("{} has no cell to fit on: their values are all zero",
                         inputs.source.fit_cells.empty() ? source.data.info().origin
                                                         : target_origin);
    }
    inputs.remove_unused_types();
    if (!recipe.options.orthologs) {
        require_anchors(types.names, types.source_count,
                        gather(types.target, inputs.target.fit_cells),
                        "among its usable cells, " + target_origin);
    }
}

SATL_INLINE PreparedInputs prepare_inputs(const Species& source, const Species& target,
                                          const Recipe& recipe, const Context& context) {
    PreparedInputs inputs = detail::encode_annotations(source, target, recipe, context);
    detail::add_features(inputs, source, target, recipe, context);
    return inputs;
}

SATL_INLINE LabelProblem make_label_problem(const PreparedInputs& inputs) {
    const auto get_rows = [](const PreparedSpecies& species) {
        const Matrix& rows = species.features.rows;
        return std::ssize(species.fit_cells) == rows.rows()
                   ? SharedRows(rows)
                   : SharedRows(take_rows(rows, species.fit_cells));
    };
    return detail::make_label_problem(inputs, get_rows(inputs.source), get_rows(inputs.target));
}

} // namespace satl
