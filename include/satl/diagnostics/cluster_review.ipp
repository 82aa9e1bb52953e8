#include <satl/diagnostics/cluster_review.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

namespace satl {

namespace detail {

/// Per type and then for "unknown", the mean of the cells' probabilities.
inline RowVector average_probabilities(const ReviewInput& input, const Indices& cells) {
    const Index type_count = std::ssize(input.type_names);
    RowVector sums = RowVector::Zero(type_count + 1);
    sums.head(type_count) =
        input.predictor.sum_cell_probabilities(input.features, input.prediction, cells);
    sums(type_count) = static_cast<double>(cells.size()) - sums.sum();
    return sums / static_cast<double>(std::max<std::size_t>(1, cells.size()));
}

/// The most frequent of the codes of `cells`, which may be `no_code`, and its frequency.
inline std::pair<Code, Index> find_majority(const Codes& codes, Code code_count,
                                            const Indices& cells) {
    Indices counts(code_count + 1);
    for (const Index cell : cells) {
        ++counts[codes[cell] == no_code ? code_count : codes[cell]];
    }
    const auto code = static_cast<Code>(std::ranges::max_element(counts) - counts.begin());
    return {code == code_count || cells.empty() ? no_code : code, counts[code]};
}

} // namespace detail

SATL_INLINE std::vector<ClusterReview> review_clusters(const ReviewInput& input,
                                                       const Categories& clusters) {
    if (clusters.codes.empty()) {
        return {};
    }
    input.require_one_per_cell(clusters, "cluster");
    const Categories labels = encode_texts(input.labels);
    const auto members = group_indices(clusters.codes, clusters.count());
    Names outcomes = input.type_names;
    outcomes.emplace_back(unknown_label);
    const auto get_numeric_length = [&](Index cluster) {
        const std::string& name = clusters.names[cluster];
        const bool is_numeric = name.find_first_not_of("0123456789") == std::string::npos;
        return is_numeric ? static_cast<double>(name.size()) : std::numeric_limits<double>::max();
    };

    std::vector<ClusterReview> reviews;
    for (const Index cluster : argsort_by(make_index_range(clusters.count()), get_numeric_length)) {
        Indices cells = members[cluster];
        std::erase_if(cells, [&](Index cell) { return input.features.row(cell).isZero(0); });
        auto candidates = rank_candidates(outcomes, detail::average_probabilities(input, cells));
        candidates.resize(2);
        const Code label = detail::find_majority(labels.codes, labels.count(), cells).first;
        // The classifier's own opinion, since the cluster may have determined the predictions.
        const Index majority_count =
            detail::find_majority(
                input.predictor.predict(take_rows(input.features, cells), {}, {.threads = 1})
                    .predicted_types,
                static_cast<Code>(input.type_names.size()), make_index_range(std::ssize(cells)))
                .second;
        reviews.push_back({clusters.names[cluster], std::ssize(members[cluster]),
                           label == no_code ? "" : labels.names[label], candidates[0],
                           candidates[1],
                           !cells.empty() && 5 * majority_count <= 4 * std::ssize(cells)});
    }
    return reviews;
}

SATL_INLINE Names list_mixed_clusters(std::span<const ClusterReview> reviews) {
    Names names;
    for (const ClusterReview& review : reviews) {
        if (review.mixed) {
            names.push_back(review.cluster);
        }
    }
    return names;
}

} // namespace satl
