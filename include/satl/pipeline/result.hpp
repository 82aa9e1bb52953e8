#pragma once

#include <satl/core/config.hpp>
#include <satl/diagnostics/cluster_review.hpp>
#include <satl/diagnostics/next_labels.hpp>
#include <satl/diagnostics/population_review.hpp>
#include <satl/diagnostics/self_check.hpp>
#include <satl/orthologs/use.hpp>
#include <satl/pipeline/model.hpp>
#include <satl/pipeline/prediction.hpp>

#include <optional>
#include <vector>

namespace satl {

/// The target's labels, the model that predicted them, and their diagnostics.
struct Result : Prediction {
    Model model{};
    Review review{};
    std::vector<ClusterReview> clusters{}; ///< Empty unless the target has clusters.
    Indices disputed{}; ///< Labelled cells with another prediction of high confidence.
    std::vector<HiddenType> synonyms{};   ///< One per type that only the target has.
    std::vector<HiddenType> self_check{}; ///< Empty unless requested.
    std::optional<OrthologUse> orthologs{};
    std::vector<NextLabel> next_labels{}; ///< The populations to label next, the best first.
    /// Like `common`, for the source's cells. Empty unless `keeps_source_common` is set.
    Matrix source_common{};
};

/// `Result::review`, for any prediction of the model.
[[nodiscard]] Review review_populations(const Model& model, const Prediction& prediction,
                                        const Labels& batch_names = {});

/// `Result::clusters`, likewise.
[[nodiscard]] std::vector<ClusterReview>
review_clusters(const Model& model, const Prediction& prediction, const Labels& cluster_names);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/result.ipp>
#endif
