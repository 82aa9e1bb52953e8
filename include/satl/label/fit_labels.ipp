#include <satl/label/fit_labels.hpp>

#include <satl/align/align.hpp>
#include <satl/align/choose_alpha.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/label/training.hpp>
#include <satl/numeric/products.hpp>
#include <satl/preprocess/detail/group_sample.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace satl {

namespace detail {

/// Restricts the probabilities of each group in which most cells have a coarse label, unless it
/// holds labelled cells of its type. Different coarse labels count by their number of cells.
inline void restrict_coarse_populations(const LabelProblem& problem, Populations& populations) {
    const CoarseTypes& coarse = problem.coarse_types;
    const auto members =
        group_indices(populations.membership, static_cast<Code>(populations.groups.size()));
    for (std::size_t index = 0; index < members.size(); ++index) {
        Population& group = populations.groups[index];
        RowVector sums = RowVector::Zero(problem.type_count);
        std::size_t coarse_count = 0;
        for (const Index cell : members[index]) {
            if (const auto types = coarse.get_types(cell); !types.empty()) {
                sums += restrict_probabilities(group.probabilities, types);
                ++coarse_count;
            }
        }
        const bool has_own_labels =
            group.type != no_code &&
            std::ranges::contains(gather(problem.target_types, members[index]), group.type);
        if (2 * coarse_count > members[index].size() && !has_own_labels) {
            group.probabilities = sums / static_cast<double>(coarse_count);
            const auto best = std::ranges::max_element(group.probabilities);
            group.type = static_cast<Code>(best - group.probabilities.begin());
            group.status = *best >= high_confidence ? Status::named : Status::ambiguous;
        }
    }
}

/// The common space of the labelled cells and the named groups. If none of those is a source type,
/// each group takes its most probable one.
inline Alignment fit_common_space(const LabelProblem& problem, const Populations& populations,
                                  const Context& context) {
    Codes group_types;
    for (const Population& group : populations.groups) {
        group_types.push_back(group.type);
    }
    Codes types = remap_codes(populations.membership, group_types);
    for (std::size_t cell = 0; cell < types.size(); ++cell) {
        if (problem.target_types[cell] != no_code) {
            types[cell] = problem.target_types[cell];
        }
    }
    if (find_shared_types(types, problem.source_type_count).empty()) {
        for (std::size_t group = 0; group < group_types.size(); ++group) {
            const double* const first = populations.groups[group].probabilities.data();
            group_types[group] = static_cast<Code>(
                std::max_element(first, first + problem.source_type_count) - first);
        }
        types = remap_codes(populations.membership, group_types);
    }
    return align(make_source_training_set(problem, context),
                 make_target_training_set(problem, types, context), problem.aligner)
        .alignment;
}

/// The maximum-likelihood softmax sharpness on a sample of the labelled cells.
inline double estimate_sharpness(const LabelProblem& problem, const Alignment& space,
                                 const Context& context) {
    const Indices cells =
        Random(context.seed, "sharpness")
            .sample(indices_where(problem.target.rows(),
                                  [&](Index i) { return problem.target_types[i] != no_code; }),
                    300);
    const Matrix similarity =
        multiply_by_transpose(space.target(take_rows(problem.target, cells)), space.centres);
    double labelled_similarity = 0;
    for (Index i = 0; i < similarity.rows(); ++i) {
        labelled_similarity += similarity(i, problem.target_types[cells[i]]);
    }
    std::pair best{-std::numeric_limits<double>::infinity(), 0.0};
    for (const double sharpness : {2.0, 4.0, 8.0, 16.0, 32.0}) {
        double log_likelihood = sharpness * labelled_similarity;
        for (Index i = 0; i < similarity.rows(); ++i) {
            log_likelihood -= std::log((sharpness * similarity.row(i).array()).exp().sum());
        }
        best = std::max(best, {log_likelihood, sharpness});
    }
    return best.second;
}

/// Adds a group for each type that has none. A group's centre in the common space is its type's,
/// or, if it has no type or shares it with an earlier group, that of its cells.
inline CellClassifier fit_centre_classifier(const LabelProblem& problem, const Alignment& space,
                                            Populations& populations, const Context& context) {
    std::vector<Population>& groups = populations.groups;
    for (Code type = 0; type < problem.type_count; ++type) {
        if (!std::ranges::contains(groups, type, &Population::type)) {
            groups.push_back(Population::of_type(type, problem.type_count));
        }
    }
    const auto group_count = static_cast<Code>(groups.size());
    const auto members = group_indices(populations.membership, group_count);
    CellClassifier classifier;
    classifier.space = space.target;
    classifier.centres.resize(group_count, space.centres.cols());
    std::vector<bool> has_centre(problem.type_count);
    for (Code group = 0; group < group_count; ++group) {
        if (const Code type = groups[group].type; type != no_code && !has_centre[type]) {
            has_centre[type] = true;
            classifier.centres.row(group) = space.centres.row(type);
        } else {
            classifier.centres.row(group) = normalize_rows(
                space.target(take_rows(problem.target, members[group])).colwise().sum());
        }
        classifier.population_of_centre.push_back(group);
    }
    classifier.sharpness = estimate_sharpness(problem, space, context);
    classifier.min_similarity = -2; // Below every cosine.
    return classifier;
}

/// The expression of a sample of the target's rows, by predicted population.
inline GeneProfile profile_populations(const LabelProblem& problem, const Dataset& counts,
                                       const LabelFit& fit, Codes strata, const Context& context) {
    const auto group_count = static_cast<Code>(fit.populations.size());
    std::ranges::replace(strata, no_code, group_count);
    const Indices sample =
        sample_by_group(strata, group_count + 1, recorded_cell_count, context.seed);
    const Codes groups =
        fit.get_predictor()
            .predict(take_rows(problem.target, sample), {}, context.without_callbacks())
            .population;
    const Indices assigned =
        indices_where(std::ssize(groups), [&](Index i) { return groups[i] != no_code; });
    const Indices rows = gather(sample, assigned);
    const Matrix coordinates = fit.alignment.target.axes.size() == 0
                                   ? Matrix(std::ssize(rows), 0)
                                   : fit.alignment.target(take_rows(problem.target, rows));
    return GeneProfile::of(counts.select_cells(rows), gather(groups, assigned), group_count,
                           coordinates, context);
}

} // namespace detail

SATL_INLINE LabelFit fit_labels(const LabelProblem& problem, const AnyLabeler& labeler,
                                const LabelFitOptions& options, const Context& context) {
    problem.validate();
    LabelProblem tuned_problem = problem;
    if (options.selects_alpha &&
        find_shared_types(problem.target_types, problem.source_type_count).size() >= 2) {
        tuned_problem.aligner.alpha =
            choose_alpha(make_source_training_set(problem, context),
                         make_target_training_set(problem, problem.target_types, context),
                         problem.aligner, context);
        context.note("Cross-validation chose alpha = {}.", tuned_problem.aligner.alpha);
    }
    Populations populations = labeler.label(tuned_problem, context);
    if (populations.classifier && !problem.coarse_types.empty()) {
        detail::restrict_coarse_populations(problem, populations);
    }

    LabelFit fit{.alpha = tuned_problem.aligner.alpha,
                 .can_abstain = populations.classifier.has_value()};
    if (populations.alignment) {
        fit.alignment = std::move(*populations.alignment);
    } else if (options.fits_alignment || !populations.classifier) {
        fit.alignment = detail::fit_common_space(tuned_problem, populations, context);
    }
    fit.classifier =
        populations.classifier
            ? std::move(*populations.classifier)
            : detail::fit_centre_classifier(tuned_problem, fit.alignment, populations, context);
    fit.populations = std::move(populations.groups);
    fit.population_of_cluster = std::move(populations.population_of_cluster);
    if (options.profiles_genes && problem.target_counts) {
        fit.profile = detail::profile_populations(problem, *problem.target_counts, fit,
                                                  std::move(populations.membership), context);
    }
    return fit;
}

} // namespace satl
