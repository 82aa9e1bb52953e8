#include <satl/diagnostics/next_labels.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/diagnostics/detail/central_cells.hpp>
#include <satl/label/detail/require_codes.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>
#include <utility>

namespace satl {

namespace detail {

/// The probability that the best outcome is wrong, given that `excluded` (or `no_code`) is.
inline double compute_error_probability(RowVector probabilities, Code excluded) {
    // A row that is certain of `excluded` has no alternative to renormalise.
    constexpr double min_sum = 1e-9;
    if (excluded != no_code) {
        probabilities(excluded) = 0;
    }
    const double sum = probabilities.sum();
    return sum < min_sum ? 0 : 1 - probabilities.maxCoeff() / sum;
}

/// Per type, whether a cell has it as its given label.
inline std::vector<bool> find_given_types(const ReviewInput& input) {
    std::set<std::string_view> given_labels;
    for (Index cell = 0; cell < input.prediction.size(); ++cell) {
        if (input.prediction.status[cell] == Status::given) {
            given_labels.insert(input.labels[cell]);
        }
    }
    std::vector<bool> is_given;
    is_given.reserve(input.type_names.size());
    for (const std::string& name : input.type_names) {
        is_given.push_back(given_labels.contains(name));
    }
    return is_given;
}

/// Evenly spaced ranks of `central_cells`. If only the centre of a population were labelled, the
/// labeller could take its periphery for another type.
inline Indices select_typical_cells(const Indices& central_cells) {
    constexpr Index max_cell_count = 200;
    return select_evenly_spaced(central_cells, max_cell_count);
}

/// Per population, NextLabel::clusters.
inline std::vector<Names> list_population_clusters(const ReviewInput& input,
                                                   const Categories& clusters) {
    const TypePrediction& prediction = input.prediction;
    const auto population_count = static_cast<Code>(input.predictor.populations.size());
    const auto members = group_indices(clusters.codes, clusters.count());
    std::vector<Names> names(population_count);
    for (const Index cluster : argsort_by(make_index_range(clusters.count()),
                                          [&](Index i) { return -std::ssize(members[i]); })) {
        const Indices& cells = members[cluster];
        if (std::ranges::contains(gather(prediction.status, cells), Status::given)) {
            continue;
        }
        const auto parts = group_indices(gather(prediction.population, cells), population_count);
        for (Code population = 0; population < population_count; ++population) {
            if (2 * parts[population].size() > cells.size()) {
                names[population].push_back(clusters.names[cluster]);
            }
        }
    }
    return names;
}

} // namespace detail

SATL_INLINE Vector compute_label_gains(const Matrix& probabilities, const Vector& weights,
                                       const Codes& exclusive_outcomes) {
    if (weights.size() != probabilities.rows() || probabilities.cols() == 0) {
        throw InputError(
            "probabilities must have {} rows, one per weight, and a column, got {} x {}",
            weights.size(), probabilities.rows(), probabilities.cols());
    }
    detail::require_codes("exclusive_outcomes", exclusive_outcomes, std::ssize(exclusive_outcomes),
                          0, static_cast<Code>(probabilities.cols()));
    const auto compute_doubts = [&](Code excluded) {
        Vector doubts = weights;
        for (Index row = 0; row < doubts.size(); ++row) {
            doubts(row) *= detail::compute_error_probability(probabilities.row(row), excluded);
        }
        return doubts;
    };
    const Vector doubts = compute_doubts(no_code);
    Vector gains = doubts;
    for (const Code outcome : exclusive_outcomes) {
        // A row whose best outcome is excluded is corrected, though its doubt may grow.
        const Vector reductions = (doubts - compute_doubts(outcome)).cwiseMax(0);
        gains.array() +=
            probabilities.col(outcome).array() * (reductions.sum() - reductions.array());
    }
    return doubts.sum() > 0 ? Vector(gains / doubts.sum()) : gains;
}

SATL_INLINE std::vector<NextLabel> rank_next_labels(const ReviewInput& input,
                                                    const Categories& clusters) {
    input.require_one_per_cell(clusters, "cluster");
    const TypePrediction& prediction = input.prediction;
    const auto populations = input.predictor.populations;
    const auto members =
        group_indices(prediction.population, static_cast<Code>(populations.size()));
    const std::vector<bool> is_given = detail::find_given_types(input);
    const std::vector<Names> cluster_names = detail::list_population_clusters(input, clusters);
    Names outcomes = input.type_names;
    outcomes.emplace_back(unknown_label);

    std::vector<NextLabel> rows;
    Matrix probabilities(std::ssize(populations), std::ssize(outcomes));
    Vector weights(std::ssize(populations));
    for (Code index = 0; index < std::ssize(populations); ++index) {
        const Population& population = populations[index];
        // The first population of a given type represents its labels; further ones are variants.
        const bool represents_labels =
            population.type != no_code && is_given[population.type] &&
            !std::ranges::contains(populations.first(index), population.type, &Population::type);
        const Index cell_count = std::ranges::count_if(
            members[index], [&](Index cell) { return prediction.status[cell] != Status::given; });
        if (represents_labels || cell_count == 0) {
            continue;
        }
        auto row = probabilities.row(std::ssize(rows));
        row.head(row.size() - 1) = population.probabilities;
        row(row.size() - 1) = population.compute_unknown_probability();
        weights(std::ssize(rows)) = std::sqrt(static_cast<double>(cell_count));
        std::vector<Candidate> candidates = rank_candidates(outcomes, row);
        candidates.resize(std::min<std::size_t>(3, candidates.size()));
        rows.push_back({.population = index,
                        .unlabelled_cell_count = cell_count,
                        .candidates = std::move(candidates),
                        .typical_cells = detail::select_typical_cells(
                            detail::rank_central_cells(input, members[index])),
                        .clusters = cluster_names[index]});
    }

    Codes unseen_types;
    for (Code type = 0; type < input.source_type_count; ++type) {
        if (!is_given[type]) {
            unseen_types.push_back(type);
        }
    }
    const Index row_count = std::ssize(rows);
    const Vector gains = compute_label_gains(probabilities.topRows(row_count),
                                             weights.head(row_count), unseen_types);
    for (Index i = 0; i < row_count; ++i) {
        rows[i].gain = gains(i);
    }
    return gather(rows, argsort_by(indices_where(row_count, [&](Index i) { return gains(i) > 0; }),
                                   [&](Index i) { return -gains(i); }));
}

} // namespace satl
