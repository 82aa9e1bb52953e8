#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/label/populations.hpp>
#include <satl/label/problem.hpp>

namespace satl {

struct DiscoverOptions {
    /// Cells of each species that are examined, and at least 20 per type. Time grows with its
    /// square.
    Index sample = 1500;
    /// Random partitions of those cells whose posteriors are averaged. Time grows in proportion.
    int partitions = 6;
};

/// Finds the populations of the target in its own space, and names them jointly, so that they
/// relate to each other as the source's types do. See docs/discovery.md.
struct DiscoverAndMatch {
    /// With LabelProblem::evidence, it needs no type that is labelled in both species.
    static constexpr bool needs_anchors = false;

    DiscoverOptions options{};

    void validate() const;

    [[nodiscard]] Populations label(const LabelProblem& problem, const Context& context = {}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/discover_and_match.ipp>
#endif
