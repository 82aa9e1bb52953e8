#pragma once

#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <vector>

namespace satl {

/// Target cells that homologs matched to a type, for a labeller that needs anchors.
struct InferredAnchor {
    Code type = no_code;
    Index cells = 0;
    double probability = 0; ///< That the match is right.
};

/// What homologs contributed to a fit.
struct OrthologUse {
    Index pairs = 0;   ///< Those whose genes both species express.
    double weight = 0; ///< From 0, if the pairs agree no better than shuffled ones, to 1.
    /// The fraction of target cells whose cluster matches a source type well and reciprocally.
    double counterpart_share = 0;
    /// Empty for the default labeller, and if the given labels were sufficient.
    std::vector<InferredAnchor> anchors{};

    /// Whether most of the target has no counterpart in the source.
    [[nodiscard]] bool is_reference_unfit() const { return weight > 0 && counterpart_share < 0.5; }
};

} // namespace satl
