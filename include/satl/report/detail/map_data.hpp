#pragma once

#include <satl/core/indices.hpp>
#include <satl/explain/tsne.hpp>
#include <satl/pipeline/result.hpp>
#include <satl/preprocess/detail/group_sample.hpp>
#include <satl/report/detail/page.hpp>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

namespace satl::detail {

/// A map has at most a few thousand cells, for which this is enough to separate the types.
inline constexpr TsneOptions map_options{.perplexity = 20, .iterations = 360};

/// The entries `cells` of `sample`, with one row of `positions` each.
inline Json serialize_map_layer(const CellSample& sample, const Indices& cells,
                                const Matrix& positions) {
    constexpr std::size_t max_name_bytes = 100;
    Names names = gather(sample.names, cells);
    for (std::string& name : names) {
        name.resize(std::min(name.size(), max_name_bytes));
    }
    return {{"x", to_rounded_json(positions.col(0), 3)},
            {"y", to_rounded_json(positions.col(1), 3)},
            {"name", names},
            {"group", gather(sample.groups, cells)},
            {"type", gather(sample.types, cells)},
            {"confidence", to_rounded_json(sample.confidence(cells), 2)}};
}

/// Per cell of the target's sample, 1 if its label is empty and else 0.
inline Integers find_empty_labels(const Result& result, const Dataset& target) {
    // The sample has no cell indices, and names may repeat, so the key includes the confidence.
    std::set<std::pair<std::string, double>> empty_keys;
    for (Index cell = 0; cell < result.size(); ++cell) {
        if (result.labels[cell].empty() && !result.predicted[cell].empty()) {
            empty_keys.emplace(target.cell_name(cell), result.confidence[cell]);
        }
    }
    const CellSample& sample = result.model.target.sample;
    Integers is_empty(sample.names.size());
    for (Index i = 0; i < std::ssize(is_empty); ++i) {
        is_empty[i] = empty_keys.contains({sample.names[i], sample.confidence(i)}) ? 1 : 0;
    }
    return is_empty;
}

/// Centres `positions` and scales them into [−10, 10], so that rounding is independent of units.
inline Matrix normalize_positions(Matrix positions) {
    if (positions.rows() > 0) {
        positions.rowwise() -=
            RowVector(positions.colwise().minCoeff() / 2 + positions.colwise().maxCoeff() / 2);
        positions *= 10 / std::max(positions.maxCoeff(), 1e-300);
    }
    return positions;
}

/// The whole sample of the target, in the user's embedding or else in a t-SNE of its features.
inline Json serialize_target_map(const CellSample& sample, const Integers& has_empty_label,
                                 const Context& context) {
    const bool has_embedding = sample.embedding.cols() > 0;
    const Matrix positions = normalize_positions(
        has_embedding ? sample.embedding : tsne(sample.features, map_options, context));
    Json layer = serialize_map_layer(sample, make_index_range(positions.rows()), positions);
    layer["hasEmptyLabel"] = has_empty_label;
    return {{"given", has_embedding}, {"target", std::move(layer)}};
}

/// A t-SNE of a subsample of both species in the common space.
inline Json serialize_common_map(const Model& model, const Integers& has_empty_label,
                                 const Context& context) {
    const auto draw_subsample = [&](const SpeciesRecord& record) {
        constexpr Index cells_per_species = 2500;
        const auto group_count = static_cast<Code>(record.group_sizes.size());
        Codes strata = record.sample.groups;
        std::ranges::replace(strata, no_code, group_count);
        return sample_by_group(strata, group_count + 1, cells_per_species, context.seed);
    };
    const Indices source = draw_subsample(model.source);
    const Indices target = draw_subsample(model.target);
    Matrix points(source.size() + target.size(), model.alignment.target.axes.cols());
    points << model.alignment.source(take_rows(model.source.sample.features, source)),
        model.alignment.target(take_rows(model.target.sample.features, target));
    const Matrix positions = normalize_positions(tsne(points, map_options, context));
    Json target_layer =
        serialize_map_layer(model.target.sample, target, positions.bottomRows(std::ssize(target)));
    target_layer["hasEmptyLabel"] = gather(has_empty_label, target);
    return {{"source", serialize_map_layer(model.source.sample, source,
                                           positions.topRows(std::ssize(source)))},
            {"target", std::move(target_layer)}};
}

} // namespace satl::detail
