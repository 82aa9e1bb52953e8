#include <satl/pipeline/result.hpp>

#include <satl/pipeline/detail/review_input.hpp>

namespace satl {

SATL_INLINE Review review_populations(const Model& model, const Prediction& prediction,
                                      const Labels& batch_names) {
    return review_populations(detail::make_review_input(model, prediction),
                              encode_categories(batch_names));
}

SATL_INLINE std::vector<ClusterReview>
review_clusters(const Model& model, const Prediction& prediction, const Labels& cluster_names) {
    return review_clusters(detail::make_review_input(model, prediction),
                           encode_categories(cluster_names));
}

} // namespace satl
