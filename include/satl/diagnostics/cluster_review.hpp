#pragma once

#include <satl/core/config.hpp>
#include <satl/diagnostics/population_review.hpp>

#include <string>
#include <vector>

namespace satl {

struct ClusterReview {
    std::string cluster{};
    Index cells = 0;
    std::string label{};   ///< The most frequent label of its usable cells; may be empty.
    Candidate predicted{}; ///< The type with the highest mean probability, or `unknown_label`.
    Candidate runner_up{};
    bool mixed = false; ///< At most 80% of the cells have the most frequent prediction.
};

/// One row per cluster: numeric names in their order, then the other names.
[[nodiscard]] std::vector<ClusterReview> review_clusters(const ReviewInput& input,
                                                         const Categories& clusters);

/// The names of the clusters that are `mixed`.
[[nodiscard]] Names list_mixed_clusters(std::span<const ClusterReview> reviews);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/diagnostics/cluster_review.ipp>
#endif
