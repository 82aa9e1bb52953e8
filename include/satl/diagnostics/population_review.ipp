#include <satl/diagnostics/population_review.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/diagnostics/detail/central_cells.hpp>
#include <satl/label/problem.hpp>

#include <algorithm>
#include <utility>

namespace satl {

SATL_INLINE std::vector<Candidate> rank_candidates(const Names& names, const RowVector& values) {
    std::vector<Candidate> candidates;
    for (const Index i :
         argsort_by(make_index_range(values.size()), [&](Index k) { return -values(k); })) {
        if (values(i) > 0) {
            candidates.push_back({names[i], values(i)});
        }
    }
    return candidates;
}

namespace detail {

/// The categories among `cells` with their shares, in descending order.
inline std::vector<Candidate> rank_categories(const Categories& categories, const Indices& cells) {
    RowVector shares = RowVector::Zero(categories.count());
    for (const Index cell : cells) {
        if (!categories.codes.empty() && categories.codes[cell] != no_code) {
            shares(categories.codes[cell]) += 1 / static_cast<double>(cells.size());
        }
    }
    return rank_candidates(categories.names, shares);
}

inline PopulationReview review_population(const ReviewInput& input, Code group,
                                          const Indices& cells, const Categories& batches) {
    const Population& population = input.predictor.populations[group];
    const Indices central_cells = rank_central_cells(input, cells);
    PopulationReview row{
        .population = group,
        .cells = std::ssize(cells),
        .given = std::ranges::count_if(
            cells, [&](Index i) { return input.prediction.status[i] == Status::given; }),
        .status = population.status,
        .label = population.type == no_code ? Candidate{std::string(unknown_label),
                                                        population.compute_unknown_probability()}
                                            : Candidate{input.type_names[population.type],
                                                        population.probabilities(population.type)},
        .candidates = rank_candidates(input.type_names, population.probabilities),
        .batches = rank_categories(batches, cells),
        .typical_cell = central_cells.empty() ? -1 : central_cells.front()};
    row.candidates.resize(std::min<std::size_t>(3, row.candidates.size()));
    row.single_batch =
        batches.count() > 1 && !row.batches.empty() && row.batches[0].probability > 0.95;
    return row;
}

inline Names find_absent_types(const ReviewInput& input) {
    const Categories labels = encode_categories(input.labels);
    Names label_keys;
    for (const std::string& name : labels.names) {
        label_keys.push_back(make_label_key(name));
    }
    const Codes predicted =
        find_shared_types(input.prediction.predicted_types, input.source_type_count);
    Names absent;
    for (Code type = 0; type < input.source_type_count; ++type) {
        if (!std::ranges::binary_search(predicted, type) &&
            !std::ranges::contains(label_keys, make_label_key(input.type_names[type]))) {
            absent.push_back(input.type_names[type]);
        }
    }
    return absent;
}

} // namespace detail

SATL_INLINE void ReviewInput::require_one_per_cell(const Categories& annotation,
                                                   std::string_view noun) const {
    if (!annotation.codes.empty() && std::ssize(annotation) != prediction.size()) {
        throw InputError("there are {} {} names for {}", annotation.size(), noun,
                         format_count(prediction.size(), "cell"));
    }
}

SATL_INLINE Review review_populations(const ReviewInput& input, const Categories& batches) {
    input.require_one_per_cell(batches, "batch");
    const TypePrediction& prediction = input.prediction;
    const auto populations = input.predictor.populations;
    const auto members =
        group_indices(prediction.population, static_cast<Code>(populations.size()));
    const auto is_uncertain = [](const Population& group) {
        return group.probabilities.maxCoeff() < 1;
    };
    Review review{.not_found = detail::find_absent_types(input),
                  .has_probabilities = input.predictor.can_abstain ||
                                       std::ranges::any_of(populations, is_uncertain)};
    for (Code group = 0; group < std::ssize(members); ++group) {
        if (!members[group].empty()) {
            review.populations.push_back(
                detail::review_population(input, group, members[group], batches));
        }
    }
    for (Index cell = 0; cell < prediction.size(); ++cell) {
        if (!input.features.row(cell).isZero(0)) {
            ++review.usable_cell_count;
            review.unmatched_cell_count += static_cast<Index>(
                prediction.population[cell] == no_code || prediction.marker_support[cell] < 0.5F);
        }
    }
    return review;
}

} // namespace satl
