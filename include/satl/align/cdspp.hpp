#pragma once

#include <satl/align/align.hpp>
#include <satl/align/aligner.hpp>
#include <satl/align/cdspp_solver.hpp>
#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <concepts>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <utility>

namespace satl {

/// Defined by the header of every PseudoLabeler. Only a Cdspp with a labeller needs it complete.
struct LabelProblem;

template <class R>
concept IntegerLabelRange =
    std::ranges::input_range<R> && std::integral<std::ranges::range_value_t<R>>;

/// The default policy of Cdspp: the fit uses only the given labels.
struct NoLabeler {};

/// The common space of two feature spaces. Its functions take any dense Eigen expression with one
/// row per sample.
struct CdsppModel {
    Alignment alignment{};
    Integers labels{}; ///< The label of each row of `alignment.centres`.

    /// Per row, the label of the nearest class centre; -1 for a row of zeros.
    template <class Derived>
    [[nodiscard]] Integers predict(const Eigen::DenseBase<Derived>& target_rows) const {
        return predict_rows(target_rows.derived().template cast<double>());
    }

    /// Rows × axes: unit rows in the common space. A row of zeros stays zero.
    template <class Derived>
    [[nodiscard]] Matrix transform_source(const Eigen::DenseBase<Derived>& rows) const {
        return transform_rows(rows.derived().template cast<double>(), alignment.source, "source");
    }

    template <class Derived>
    [[nodiscard]] Matrix transform_target(const Eigen::DenseBase<Derived>& rows) const {
        return transform_rows(rows.derived().template cast<double>(), alignment.target, "target");
    }

private:
    [[nodiscard]] Integers predict_rows(Matrix rows) const;
    [[nodiscard]] static Matrix transform_rows(Matrix rows, const SphereMap& map,
                                               std::string_view name);
};

namespace detail {

/// The validated input of Cdspp::fit: unit rows, without rows of zeros or unlabelled source rows.
struct CdsppInput {
    LabelledRows source{};
    LabelledRows target{};
    Integers labels{}; ///< By code: those of the source in ascending order, then the others.
    Code source_type_count = 0;

    [[nodiscard]] Code count_types() const { return static_cast<Code>(labels.size()); }
};

[[nodiscard]] CdsppInput prepare_cdspp_input(Matrix source, Integers source_labels, Matrix target,
                                             Integers target_labels);

[[nodiscard]] CdsppModel fit_cdspp(const CdsppInput& input, const Aligner& aligner,
                                   std::uint64_t seed);

/// Gives each unlabelled target row the type of its group.
void apply_pseudo_labels(const Codes& membership, const Codes& type_of_group, CdsppInput& input);

/// For an alignment that a labeller fitted.
[[nodiscard]] CdsppModel make_cdspp_model(Alignment alignment, const CdsppInput& input);

template <IntegerLabelRange R>
[[nodiscard]] Integers copy_labels(R&& labels, std::string_view name) {
    Integers copy;
    for (const std::ranges::range_value_t<R> label : std::forward<R>(labels)) {
        if (!std::in_range<std::int64_t>(+label)) {
            throw InputError("{} must be less than 2^63, got {}", name, +label);
        }
        copy.push_back(static_cast<std::int64_t>(+label));
    }
    return copy;
}

/// `Problem` is a template parameter so that its members are looked up at instantiation.
template <class Labeler, class Problem = LabelProblem>
[[nodiscard]] CdsppModel fit_cdspp_with_labeler(CdsppInput input, const Aligner& aligner,
                                                const Labeler& labeler, const Context& context) {
    if constexpr (requires(const Problem& problem) { labeler.label(problem, context).groups; }) {
        auto populations = labeler.label(Problem{.source = input.source.rows,
                                                 .source_types = input.source.types,
                                                 .target = input.target.rows,
                                                 .target_types = input.target.types,
                                                 .source_type_count = input.source_type_count,
                                                 .type_count = input.count_types(),
                                                 .aligner = aligner},
                                         context);
        if (populations.alignment) {
            return make_cdspp_model(std::move(*populations.alignment), input);
        }
        Codes type_of_group;
        for (const auto& group : populations.groups) {
            type_of_group.push_back(group.type);
        }
        apply_pseudo_labels(populations.membership, type_of_group, input);
    } else {
        static_assert(false, "a PseudoLabeler needs "
                             "`Populations label(const LabelProblem&, const Context&) const`");
    }
    return fit_cdspp(input, aligner, context.seed);
}

} // namespace detail

/// Cross-domain structure preserving projection of two feature matrices: see docs/cdspp.md.
template <class Labeler = NoLabeler, class Solver = CdsppSolver> struct Cdspp {
    double alpha = 1;    ///< The ridge penalty, in (0, inf).
    Index axes = 0;      ///< The maximum number of axes; 0 keeps all that the labels determine.
    Index balance = 300; ///< Rows per class to fit on; 0 disables resampling.
    Labeler labeler{};   ///< A PseudoLabeler, such as TwoStep, labels the unlabelled target rows.
    Solver solver{};     ///< An AlignmentSolver.

    /// A row is a sample, and a negative label marks it as unlabelled. The two matrices may have
    /// different widths. At least two labels must occur in both.
    template <class Source, IntegerLabelRange SourceLabels, class Target,
              IntegerLabelRange TargetLabels>
    [[nodiscard]] CdsppModel fit(const Eigen::DenseBase<Source>& source,
                                 SourceLabels&& source_labels,
                                 const Eigen::DenseBase<Target>& target,
                                 TargetLabels&& target_labels, const Context& context = {}) const {
        const Aligner aligner{alpha, axes, balance, erase_solver_type(solver)};
        aligner.validate();
        detail::CdsppInput input = detail::prepare_cdspp_input(
            source.derived().template cast<double>(),
            detail::copy_labels(std::forward<SourceLabels>(source_labels), "source_labels"),
            target.derived().template cast<double>(),
            detail::copy_labels(std::forward<TargetLabels>(target_labels), "target_labels"));
        if constexpr (std::same_as<Labeler, NoLabeler>) {
            return detail::fit_cdspp(input, aligner, context.seed);
        } else {
            return detail::fit_cdspp_with_labeler(std::move(input), aligner, labeler, context);
        }
    }
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/cdspp.ipp>
#endif
