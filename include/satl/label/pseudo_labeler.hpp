#pragma once

#include <satl/core/context.hpp>
#include <satl/label/populations.hpp>
#include <satl/label/problem.hpp>

#include <concepts>

namespace satl {

/// Groups the target's cells and proposes names for the groups.
template <class L>
concept PseudoLabeler =
    requires(const L& labeler, const LabelProblem& problem, const Context& context) {
        { labeler.label(problem, context) } -> std::same_as<Populations>;
    };

/// Optional: with `static constexpr bool follows_paper = true`, `evaluate` by default drops the
/// types that only one species has, as the paper does.
template <class L>
concept FollowsPaper = PseudoLabeler<L> && L::follows_paper;

} // namespace satl
