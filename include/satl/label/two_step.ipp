#include <satl/label/two_step.hpp>

#include <satl/core/error.hpp>

namespace satl {

SATL_INLINE void TwoStep::validate() const {
    constexpr int max_rounds = 10'000;
    if (rounds < 0 || rounds > max_rounds) {
        throw InputError("rounds must be in [0, {}], got {}", max_rounds, rounds);
    }
}

SATL_INLINE Populations TwoStep::label(const LabelProblem& problem, const Context& context) const {
    const Indices unlabelled = indices_where(
        problem.target.rows(), [&](Index cell) { return problem.target_types[cell] == no_code; });
    const TrainingSet source = make_source_training_set(problem, context);
    TrainingSet target =
        make_target_training_set(problem, problem.target_types, context, unlabelled);
    const Vector labelled_counts = target.moments().counts;
    const Codes given = target.types();
    const RowRange unlabelled_rows{std::ssize(given) - std::ssize(unlabelled),
                                   std::ssize(unlabelled)};

    AlignmentFit fit = align(source, target, problem.aligner);
    for (int round = 0; round < 2 * rounds && unlabelled_rows.count > 0; ++round) {
        context.report({"pseudo-labelling", round, Index{2} * rounds});
        const NearestCentres nearest = fit.find_nearest_centres(unlabelled_rows);
        const double share = static_cast<double>(round % rounds + 1) / rounds;
        Codes types = given;
        const auto selected_types = std::span(types).subspan(unlabelled_rows.first);
        if (round >= rounds) {
            select_closest(make_index_range(unlabelled_rows.count), share, nearest, selected_types);
        } else if (!select_unseen(labelled_counts, share / 2, nearest, selected_types)) {
            continue;
        }
        target.relabel(types);
        fit = align(source, target, problem.aligner);
    }

    Populations populations = populations_by_type(problem.target_types, problem.type_count);
    const Codes predicted = fit.find_nearest_centres(unlabelled_rows).types;
    for (Index i = 0; i < unlabelled_rows.count; ++i) {
        populations.membership[unlabelled[i]] = predicted[i];
    }
    populations.alignment = std::move(fit.alignment);
    return populations;
}

SATL_INLINE void TwoStep::select_closest(Indices cells, double share, const NearestCentres& nearest,
                                         std::span<Code> selected_types) {
    const auto count = static_cast<Index>(std::ceil(static_cast<double>(cells.size()) * share));
    std::nth_element(cells.begin(), cells.begin() + count, cells.end(), [&](Index a, Index b) {
        return std::pair{nearest.similarities[a], b} > std::pair{nearest.similarities[b], a};
    });
    for (const Index cell : std::span(cells).first(count)) {
        selected_types[cell] = nearest.types[cell];
    }
}

SATL_INLINE bool TwoStep::select_unseen(const Vector& labelled_counts, double share,
                                        const NearestCentres& nearest,
                                        std::span<Code> selected_types) {
    const auto members = group_indices(nearest.types, static_cast<Code>(labelled_counts.size()));
    Index predicted = 0;
    for (Index type = 0; type < labelled_counts.size(); ++type) {
        if (labelled_counts(type) == 0) {
            predicted += std::ssize(members[type]);
            select_closest(members[type], members[type].size() < 2 ? 0 : share, nearest,
                           selected_types);
        }
    }
    return predicted >= 2;
}

} // namespace satl
