#include <satl/label/any_labeler.hpp>

#include <satl/core/error.hpp>
#include <satl/label/detail/require_codes.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace satl {

namespace detail {

inline void require_labeler_matrix(std::string_view name, const MatrixView& matrix, Index rows,
                                   Index cols) {
    if (matrix.rows() != rows || matrix.cols() != cols) {
        throw InputError("the labeller's {} must be {} x {}, got {} x {}", name, rows, cols,
                         matrix.rows(), matrix.cols());
    }
    if (matrix.size() == 0 || !all_finite(matrix)) {
        throw InputError("the labeller's {} must be non-empty and finite", name);
    }
}

inline void require_labeler_map(const std::string& name, const SphereMap& map, Index feature_count,
                                Index axis_count) {
    require_labeler_matrix(name + ".axes", map.axes, feature_count, axis_count);
    require_labeler_matrix(name + ".origin", map.origin, 1, axis_count);
}

inline void validate_population(const Population& group, Code type_count) {
    constexpr double tolerance = 1e-4;
    require_codes("the labeller's group type", {group.type}, 1, no_code, type_count);
    require_labeler_matrix("group probabilities", group.probabilities, 1, type_count);
    if (group.probabilities.minCoeff() < -tolerance || group.probabilities.sum() > 1 + tolerance) {
        throw InputError("the labeller's group probabilities must be non-negative with a sum in "
                         "[0, 1], got a minimum of {} and a sum of {}",
                         group.probabilities.minCoeff(), group.probabilities.sum());
    }
    if (group.status < Status::named || group.status > Status::unknown) {
        throw InputError("the labeller's group status must be named, ambiguous or unknown");
    }
}

inline void validate_classifier(const CellClassifier& classifier, Index feature_count,
                                Code group_count) {
    const Index axis_count = classifier.space.axes.cols();
    const Index centre_count = classifier.centres.rows();
    require_labeler_map("classifier.space", classifier.space, feature_count, axis_count);
    require_labeler_matrix("classifier.centres", classifier.centres, centre_count, axis_count);
    require_codes("the labeller's classifier.population_of_centre", classifier.population_of_centre,
                  centre_count, 0, group_count);
    if (!is_finite(classifier.sharpness + classifier.min_similarity) || classifier.sharpness <= 0) {
        throw InputError("the labeller's classifier.sharpness must be in (0, inf) and its "
                         "min_similarity finite, got {} and {}",
                         classifier.sharpness, classifier.min_similarity);
    }
}

} // namespace detail

SATL_INLINE void AnyLabeler::validate() const {
    if (validate_) {
        validate_();
    }
}

SATL_INLINE Populations AnyLabeler::label(const LabelProblem& problem,
                                          const Context& context) const {
    validate();
    if (const auto count =
            find_shared_types(problem.target_types, problem.source_type_count).size();
        needs_anchors_ && count < 2) {
        throw InputError(
            "this labeller needs at least two types that are labelled in both species, got {}",
            count);
    }
    Populations populations = label_(problem, context);
    const auto group_count = static_cast<Code>(populations.groups.size());
    detail::require_codes("the labeller's membership", populations.membership,
                          problem.target.rows(), no_code, group_count);
    if (const Codes& codes = populations.population_of_cluster; !codes.empty()) {
        const Codes& clusters = problem.target_clusters;
        detail::require_codes("the labeller's population_of_cluster", codes,
                              clusters.empty() ? 0 : std::ranges::max(clusters) + 1, no_code,
                              group_count);
    }
    for (const Population& group : populations.groups) {
        detail::validate_population(group, problem.type_count);
    }
    if (populations.classifier) {
        detail::validate_classifier(*populations.classifier, problem.target.cols(), group_count);
    }
    if (populations.alignment) {
        populations.alignment->validate(problem.source.cols(), problem.target.cols(),
                                        problem.type_count);
    }
    return populations;
}

} // namespace satl
