#pragma once

#include <satl/core/config.hpp>
#include <satl/label/pseudo_labeler.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <utility>

namespace satl {

/// A PseudoLabeler chosen at run time. It validates the labeller's output, which may be a user's.
class AnyLabeler {
public:
    template <class L>
        requires(!std::same_as<L, AnyLabeler> && PseudoLabeler<L>)
    AnyLabeler(L labeler) // NOLINT(google-explicit-constructor)
        : follows_paper_(FollowsPaper<L>) {
        const auto shared = std::make_shared<const L>(std::move(labeler));
        label_ = [shared](const LabelProblem& problem, const Context& context) {
            return shared->label(problem, context);
        };
        if constexpr (requires { L::needs_anchors; }) {
            needs_anchors_ = L::needs_anchors;
        }
        if constexpr (requires { shared->validate(); }) {
            validate_ = [shared] { shared->validate(); };
        }
    }

    /// Calls the labeller's optional `validate()`, which checks its options.
    void validate() const;

    [[nodiscard]] Populations label(const LabelProblem& problem, const Context& context = {}) const;

    [[nodiscard]] bool follows_paper() const { return follows_paper_; }
    [[nodiscard]] bool needs_anchors() const { return needs_anchors_; }

private:
    std::function<Populations(const LabelProblem&, const Context&)> label_;
    std::function<void()> validate_;
    bool follows_paper_;
    bool needs_anchors_ = true;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/any_labeler.ipp>
#endif
