#pragma once

#include <satl/core/indices.hpp>
#include <satl/numeric/products.hpp>
#include <satl/pipeline/result.hpp>
#include <satl/report/detail/page.hpp>

#include <algorithm>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

namespace satl::detail {

/// The name of `cell`, and the index of the most similar cell in the target's sample: its own
/// index if it is sampled. Null if `cell` is −1.
inline Json serialize_typical_cell(const Result& result, const Dataset& target, Index cell) {
    if (cell < 0) {
        return {};
    }
    const Matrix similarities = multiply_by_transpose(result.model.target.sample.features,
                                                      Matrix(result.features.row(cell)));
    const std::span values(similarities.data(), similarities.size());
    return {{"name", target.cell_name(cell)},
            {"sampleIndex", std::ranges::max_element(values) - values.begin()}};
}

inline Json serialize_populations(const Result& result, const Dataset& target) {
    constexpr double min_probability = 0.001;
    const auto members =
        group_indices(result.population, static_cast<Code>(result.model.populations.size()));
    Json rows = Json::array();
    for (const PopulationReview& row : result.review.populations) {
        const Population& population = result.model.populations[row.population];
        Json type_probabilities = Json::array();
        for (Index type = 0; type < population.probabilities.size(); ++type) {
            if (population.probabilities(type) >= min_probability) {
                type_probabilities.push_back({type, population.probabilities(type)});
            }
        }
        const auto flagged_count = std::ranges::count_if(
            members[row.population], [&](Index cell) { return result.qc[cell] != 0; });
        rows.push_back({{"group", row.population},
                        {"type", population.type},
                        {"status", std::string(to_string(row.status))},
                        {"probability", row.label.probability},
                        {"unknown", population.compute_unknown_probability()},
                        {"odds", type_probabilities},
                        {"cells", row.cells},
                        {"flagged", flagged_count},
                        {"batch", row.single_batch ? Json(row.batches.front().name) : Json()},
                        {"typical", serialize_typical_cell(result, target, row.typical_cell)}});
    }
    return rows;
}

/// The top rows of next_labels.csv.
inline Json serialize_next_labels(const Result& result, const Dataset& target) {
    constexpr std::size_t max_row_count = 3;
    Json rows = Json::array();
    for (const NextLabel& row : result.next_labels | std::views::take(max_row_count)) {
        Json candidates = Json::array();
        for (const Candidate& candidate : row.candidates) {
            candidates.push_back(
                {{"name", candidate.name}, {"probability", candidate.probability}});
        }
        Names cell_names;
        for (const Index cell : row.typical_cells) {
            cell_names.push_back(target.cell_name(cell));
        }
        rows.push_back({{"group", row.population},
                        {"candidates", candidates},
                        {"clusters", row.clusters},
                        {"typicalCells", cell_names}});
    }
    return rows;
}

/// The contingency table of labels.csv's population, label and status, without its zeros. Every
/// cell count in the page's answer is a sum over it.
inline Json serialize_label_counts(const Result& result) {
    std::map<std::tuple<Code, std::string_view, Status>, Index> counts;
    for (Index cell = 0; cell < result.size(); ++cell) {
        ++counts[{result.population[cell], result.labels[cell], result.status[cell]}];
    }
    Json rows = Json::array();
    for (const auto& [key, cell_count] : counts) {
        const auto& [population, label, status] = key;
        rows.push_back({{"group", population},
                        {"label", std::string(label)},
                        {"status", std::string(to_string(status))},
                        {"cells", cell_count}});
    }
    return rows;
}

} // namespace satl::detail
