#include <satl/orthologs/prior.hpp>

#include <satl/core/error.hpp>
#include <satl/label/detail/discovery/strata.hpp>
#include <satl/label/discover_and_match.hpp>
#include <satl/orthologs/detail/weighted_pairs.hpp>
#include <satl/orthologs/homology_evidence.hpp>

#include <algorithm>
#include <map>
#include <span>

namespace satl {

namespace detail {

/// Overlapping groups of rows, as unions of disjoint clusters.
struct DisjointClusters {
    std::vector<Indices> clusters{};
    std::vector<Indices> unions{}; ///< Per group, indices into `clusters`.
};

/// Rows that are in the same groups form a cluster.
inline DisjointClusters make_disjoint_clusters(std::span<const Indices> groups) {
    std::map<Index, Indices> groups_of_row;
    for (Index group = 0; group < std::ssize(groups); ++group) {
        for (const Index row : groups[group]) {
            groups_of_row[row].push_back(group);
        }
    }
    std::map<Indices, Indices> rows_by_groups;
    for (const auto& [row, row_groups] : groups_of_row) {
        rows_by_groups[row_groups].push_back(row);
    }
    DisjointClusters result{.unions = std::vector<Indices>(groups.size())};
    for (auto& [row_groups, rows] : rows_by_groups) {
        for (const Index group : row_groups) {
            result.unions[group].push_back(std::ssize(result.clusters));
        }
        result.clusters.push_back(std::move(rows));
    }
    return result;
}

inline std::vector<InferredAnchor> add_inferred_anchors(LabelProblem& problem,
                                                        const Context& context) {
    constexpr double min_probability = 0.8;
    const Populations populations = DiscoverAndMatch{}.label(problem, context);
    const auto members =
        group_indices(populations.membership, static_cast<Code>(populations.groups.size()));
    std::vector<InferredAnchor> anchors;
    for (std::size_t index = 0; index < members.size(); ++index) {
        const Population& group = populations.groups[index];
        if (group.type == no_code || group.type >= problem.source_type_count ||
            group.probabilities(group.type) < min_probability) {
            continue;
        }
        anchors.push_back(
            {group.type, std::ssize(members[index]), group.probabilities(group.type)});
        for (const Index row : members[index]) {
            if (problem.target_types[row] == no_code) {
                problem.target_types[row] = group.type;
            }
        }
    }
    if (find_shared_types(problem.target_types, problem.source_type_count).size() < 2) {
        throw InputError("`orthologs` name fewer than two of the target's populations with "
                         "confidence. Check that "
                         "both data sets are of one tissue, or label a few cells of two source "
                         "types (`target_labels`)");
    }
    return anchors;
}

/// A HomologyRecord without its supporting pairs.
inline HomologyRecord record_gene_pairs(const Orthologs& orthologs, const Dataset& source,
                                        const Dataset& target) {
    const GeneIndex source_index = GeneIndex::of(source);
    const GeneIndex target_index = GeneIndex::of(target);
    WeightedPairs pairs = index_ortholog_pairs(orthologs, source_index, target_index);
    HomologyRecord record{
        .source_genes = gather(source_index.names, compact_gene_indices(pairs.source_genes)),
        .target_genes = gather(target_index.names, compact_gene_indices(pairs.target_genes))};
    record.pairs.reserve(pairs.size());
    for (Index pair = 0; pair < pairs.size(); ++pair) {
        record.pairs.emplace_back(static_cast<Code>(pairs.source_genes[pair]),
                                  static_cast<Code>(pairs.target_genes[pair]));
    }
    return record;
}

inline std::vector<std::vector<SupportingPair>>
find_population_support(const HomologyEvidence& evidence, std::span<const Indices> clusters,
                        Code source_type_count, const Codes& membership,
                        std::span<const Population> populations) {
    std::vector<Indices> members = group_indices(membership, static_cast<Code>(populations.size()));
    const Indices matched = indices_where(std::ssize(populations), [&](Index index) {
        const Code type = populations[index].type;
        return type != no_code && type < source_type_count && !members[index].empty();
    });
    std::vector<std::vector<SupportingPair>> support(populations.size());
    if (matched.empty()) {
        return support;
    }
    std::vector<HomologyMatch> matches;
    matches.reserve(matched.size());
    for (const Index index : matched) {
        matches.push_back({std::move(members[index]), populations[index].type});
    }
    auto pairs =
        evidence.find_supporting_pairs(clusters, matches, HomologyRecord::max_supporting_pairs);
    for (std::size_t i = 0; i < matched.size(); ++i) {
        support[matched[i]] = std::move(pairs[i]);
    }
    return support;
}

} // namespace detail

SATL_INLINE OrthologPrior make_ortholog_prior(const Orthologs& orthologs,
                                              const LabelProblem& problem, const Context& context) {
    using namespace detail::discovery;
    constexpr Index cluster_count = 60;
    if (!problem.source_counts || !problem.target_counts) {
        throw InputError("orthologs need the problem's source_counts and target_counts");
    }
    const HomologyEvidence evidence(orthologs, *problem.source_counts, problem.source_types,
                                    problem.source_type_count, *problem.target_counts, context);
    std::vector<Indices> strata =
        list_nonempty_groups(find_strata(problem.target, fit_centring(problem.target), {},
                                         cluster_count, DiscoverOptions{}.sample, context));
    const HomologyFit fit = evidence.assess_fit(strata);
    OrthologPrior prior{.use = {fit.pair_count, fit.weight, fit.counterpart_share},
                        .add_anchors = detail::add_inferred_anchors};
    if (fit.weight > 0) {
        prior.evidence = [evidence](std::span<const Indices> groups) {
            const auto [clusters, unions] = detail::make_disjoint_clusters(groups);
            return evidence.compute_log_likelihood_ratios(clusters, unions);
        };
        prior.make_record = [evidence, strata = std::move(strata),
                             source_type_count = problem.source_type_count,
                             gene_pairs = detail::record_gene_pairs(
                                 orthologs, *problem.source_counts, *problem.target_counts)](
                                const Codes& membership, std::span<const Population> populations) {
            HomologyRecord record = gene_pairs;
            record.supporting_pairs = detail::find_population_support(
                evidence, strata, source_type_count, membership, populations);
            return record;
        };
    }
    return prior;
}

} // namespace satl
