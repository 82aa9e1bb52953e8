#pragma once

#include <satl/align/cdspp_solver.hpp>
#include <satl/label/discover_and_match.hpp>
#include <satl/label/pseudo_labeler.hpp>
#include <satl/pipeline/recipe.hpp>
#include <satl/pipeline/transfer.hpp>
#include <satl/project/pca.hpp>
#include <satl/project/projector.hpp>

#include <concepts>
#include <ranges>
#include <string>
#include <utility>

namespace satl {

namespace detail {

template <class R>
concept IntegerLabelInput =
    std::ranges::input_range<const R> && std::integral<std::ranges::range_value_t<const R>>;

template <IntegerLabelInput R> Labels format_integer_labels(const R& integers) {
    Labels labels;
    for (const auto integer : integers) {
        labels.push_back(std::cmp_less(+integer, 0) ? "" : std::to_string(integer));
    }
    return labels;
}

} // namespace detail

/// A projector for each species, a labeller and a solver, composed at compile time.
template <class Source = Pca, class Target = Source, class Labeler = DiscoverAndMatch,
          class Solver = CdsppSolver>
class Pipeline {
    // Constraints on the parameters would repeat each error for every deduction guide.
    static constexpr bool has_projectors = Projector<Source> && Projector<Target>;
    static constexpr bool has_labeler = PseudoLabeler<Labeler>;
    static constexpr bool has_solver = AlignmentSolver<Solver>;
    static_assert(
        has_projectors,
        "a Projector is copyable and needs `Fitted fit(const Dataset&, const Context&) "
        "const`, and Fitted needs `Matrix transform(const Dataset&, const Context&) const`");
    static_assert(has_labeler, "a PseudoLabeler needs `Populations label(const LabelProblem&, "
                               "const Context&) const`");
    static_assert(has_solver, "an AlignmentSolver needs `Projections solve(const ClassMoments&, "
                              "const ClassMoments&, double alpha) const`");

public:
    PipelineOptions options{};

    Pipeline() = default;
    /// The same projector for both species.
    explicit Pipeline(Source projector) : source_(projector), target_(std::move(projector)) {}
    Pipeline(Source source, Target target, Labeler labeler = {}, Solver solver = {})
        : source_(std::move(source)), target_(std::move(target)), labeler_(std::move(labeler)),
          solver_(std::move(solver)) {}

    /// An empty target label means unlabelled.
    [[nodiscard]] Result fit(const Dataset& source, Labels source_labels, const Dataset& target,
                             Labels target_labels, const Context& context = {}) const {
        return fit({source, std::move(source_labels)}, {target, std::move(target_labels)}, context);
    }

    /// A negative label means unlabelled. Types are named by their decimal digits, and
    /// to_integer_labels converts the result's labels back.
    template <detail::IntegerLabelInput SourceLabels,
              detail::IntegerLabelInput TargetLabels = SourceLabels>
    [[nodiscard]] Result fit(const Dataset& source, const SourceLabels& source_labels,
                             const Dataset& target, const TargetLabels& target_labels,
                             const Context& context = {}) const {
        return fit(source, detail::format_integer_labels(source_labels), target,
                   detail::format_integer_labels(target_labels), context);
    }

    [[nodiscard]] Result fit(const Species& source, Species target,
                             const Context& context = {}) const {
        return transfer(source, std::move(target), recipe(), context);
    }

    [[nodiscard]] Recipe recipe() const {
        if constexpr (has_projectors && has_labeler && has_solver) {
            return {source_, target_, labeler_, options, erase_solver_type(solver_)};
        } else {
            std::unreachable();
        }
    }

private:
    Source source_{};
    Target target_{};
    Labeler labeler_{};
    Solver solver_{};
};

} // namespace satl
