#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/core/sampling.hpp>
#include <satl/numeric/sampling.hpp>
#include <satl/orthologs/detail/gene_lookup.hpp>
#include <satl/orthologs/detail/profile_comparison.hpp>
#include <satl/orthologs/homology_evidence.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace satl {
namespace detail {

/// What HomologyEvidence keeps of its inputs. Gene indices refer to the paired genes.
struct HomologyData {
    Names source_genes{};
    Names target_genes{};
    WeightedPairs pairs{};
    GroupExpressionSummary source_types{};
    ExpressionSample target{};
    double abundance_z_score = 0; ///< Of the covariance of the paired genes' log mean expression.
    std::uint64_t seed = 0;
};

/// The comparison of one partition of the target with the source's types.
class HomologyScorer {
public:
    /// The log likelihood ratio per unit of relative cosine.
    static constexpr double slope = 10;
    /// The relative cosine at which the ratio is 0.
    static constexpr double neutral_relative_cosine = 0.5;
    /// A source whose matches are weaker than this is penalised, up to `slope` at a cosine of 0.
    static constexpr double min_fitting_cosine = 0.2;

    HomologyScorer(const HomologyData& data, std::span<const Indices> clusters)
        : data_(&data), clusters_(data.target.summarize_groups(clusters)),
          comparison_(data.pairs, data.source_types, clusters_),
          cluster_cosines_(comparison_.compute_cosines(comparison_.cluster_profiles())),
          mean_best_cosine_(
              clusters_.group_weights.dot(cluster_cosines_.rowwise().maxCoeff().cwiseQuotient(
                  comparison_.compute_attenuations(clusters_)))) {
        // Paired genes have correlated abundances in any tissue. A panel of marker genes may not,
        // so the slower test on the matches is the second criterion.
        weight_ = convert_z_score_to_weight(data.abundance_z_score);
        if (weight_ < 1) {
            weight_ = std::max(
                weight_, convert_z_score_to_weight(comparison_.compute_match_z_score(data.seed)));
        }
    }

    [[nodiscard]] double weight() const { return weight_; }
    [[nodiscard]] double mean_best_cosine() const { return mean_best_cosine_; }
    [[nodiscard]] const ProfileComparison& comparison() const { return comparison_; }

    [[nodiscard]] Matrix compute_log_likelihood_ratios(std::span<const Indices> unions) const {
        // A cosine is invariant to scale, so the sums stand for the means.
        Matrix profiles = Matrix::Zero(std::ssize(unions), comparison_.pairs().size());
        Vector cell_counts = Vector::Zero(profiles.rows());
        for (Index row = 0; row < profiles.rows(); ++row) {
            for (const Index cluster : unions[row]) {
                if (cluster < 0 || cluster >= cluster_cosines_.rows()) {
                    throw InputError("a cluster index in `unions` must be in [0, {}), got {}",
                                     cluster_cosines_.rows(), cluster);
                }
                const double cell_count = clusters_.cell_counts(cluster);
                profiles.row(row) += cell_count * comparison_.cluster_profiles().row(cluster);
                cell_counts(row) += cell_count;
            }
        }
        Matrix ratios = Matrix::Zero(profiles.rows(), cluster_cosines_.cols());
        if (ratios.rows() == 0 || weight_ == 0) {
            return ratios;
        }
        const Matrix cosines = comparison_.compute_cosines(profiles);
        for (Index type = 0; type < ratios.cols(); ++type) {
            if (data_->source_types.cell_counts(type) > 0) {
                ratios.col(type) = convert_cosines_to_ratios(cosines.col(type), type)
                                       .cwiseProduct(cell_counts.cwiseMin(1));
            }
        }
        return ratios;
    }

private:
    /// 0 up to z = 4, and 1 from z = 6.
    static double convert_z_score_to_weight(double z_score) {
        return std::clamp((z_score - 4) / 2, 0.0, 1.0);
    }

    /// A relative of a type resembles it less than its own cells do, so a cosine is divided by the
    /// type's best one. A type that the target lacks has a poor best one, hence the lower bound.
    [[nodiscard]] Vector convert_cosines_to_ratios(const Vector& cosines, Index type) const {
        const double best = std::max(cosines.maxCoeff(), cluster_cosines_.col(type).maxCoeff());
        const double reference = std::max({best, mean_best_cosine_, 1e-9});
        const double penalty =
            std::max(0.0, 1 - std::max(mean_best_cosine_, best / 2) / min_fitting_cosine);
        return weight_ * slope * (cosines.array() / reference - neutral_relative_cosine - penalty);
    }

    const HomologyData* data_;
    GroupExpressionSummary clusters_;
    ProfileComparison comparison_;
    Matrix cluster_cosines_;
    double mean_best_cosine_;
    double weight_ = 0;
};

inline void validate_homology_inputs(const Dataset& source, std::span<const Code> source_types,
                                     Code type_count, const Dataset& target, Index max_cells) {
    for (const Dataset* data : {&source, &target}) {
        if (data->info().kind == ValueKind::features) {
            throw InputError("{} holds ready features, but `orthologs` needs gene expression; give "
                             "counts or log values",
                             data->info().origin);
        }
    }
    if (std::ssize(source_types) != source.cell_count()) {
        throw InputError("`source_types` must have one entry per source cell ({}), got {}",
                         source.cell_count(), source_types.size());
    }
    if (type_count < 2) {
        throw InputError("`orthologs` needs at least 2 source types, got {}", type_count);
    }
    for (const Code type : source_types) {
        if (type < no_code || type >= type_count) {
            throw InputError("`source_types` must be in [-1, {}), got {}", type_count, type);
        }
    }
    if (max_cells < 1) {
        throw InputError("`max_cells` must be at least 1, got {}", max_cells);
    }
}

inline std::span<const Indices> require_clusters(std::span<const Indices> clusters) {
    if (clusters.empty()) {
        throw InputError("`clusters` must not be empty");
    }
    return clusters;
}

} // namespace detail

SATL_INLINE HomologyEvidence::HomologyEvidence(const Orthologs& orthologs, const Dataset& source,
                                               std::span<const Code> source_types, Code type_count,
                                               const Dataset& target, const Context& context,
                                               Index max_cells) {
    detail::validate_homology_inputs(source, source_types, type_count, target, max_cells);
    const GeneIndex source_index = GeneIndex::of(source);
    const GeneIndex target_index = GeneIndex::of(target);
    const auto require_pairs = [&](Index count, std::string_view condition) {
        if (count < detail::min_ortholog_pairs) {
            throw InputError("{} has {} of genes that both data sets {}, and at least {} are "
                             "needed. {}",
                             orthologs.origin, format_count(count, "pair"), condition,
                             detail::min_ortholog_pairs,
                             detail::format_sample_genes(source_index.names, target_index.names));
        }
    };
    detail::WeightedPairs pairs =
        detail::index_ortholog_pairs(orthologs, source_index, target_index);
    require_pairs(pairs.size(), "have");
    const Indices source_genes = detail::compact_gene_indices(pairs.source_genes);
    const Indices target_genes = detail::compact_gene_indices(pairs.target_genes);

    const std::vector<Indices> cells_by_type = group_indices(source_types, type_count);
    Random random(context.seed, "homology sample");
    Indices source_cells = draw_stratified_sample(cells_by_type, max_cells, random).items;
    Indices target_cells = draw_systematic_sample(make_index_range(target.cell_count()),
                                                  std::min(max_cells, target.cell_count()), random);
    std::ranges::sort(source_cells);
    std::ranges::sort(target_cells);
    const detail::ExpressionSample source_sample(source, source_index, source_cells, source_genes,
                                                 context);
    detail::HomologyData data{
        .source_genes = gather(source_index.names, source_genes),
        .target_genes = gather(target_index.names, target_genes),
        .source_types = source_sample.summarize_groups(cells_by_type),
        .target = {target, target_index, target_cells, target_genes, context},
        .seed = context.seed,
    };

    data.pairs = pairs.select_pairs(indices_where(pairs.size(), [&](Index pair) {
        return source_sample.is_expressed(pairs.source_genes[pair]) &&
               data.target.is_expressed(pairs.target_genes[pair]);
    }));
    require_pairs(data.pairs.size(), "express");
    data.pairs.weights = detail::convert_scores_to_weights(data.pairs);
    constexpr double pseudocount = 0.01;
    data.abundance_z_score = detail::compute_pair_covariance_z_score(
        data.pairs, (data.source_types.centre.array() + pseudocount).log(),
        (data.target.compute_mean_expression().array() + pseudocount).log());
    data_ = std::make_shared<const detail::HomologyData>(std::move(data));
}

SATL_INLINE Matrix HomologyEvidence::compute_log_likelihood_ratios(
    std::span<const Indices> clusters, std::span<const Indices> unions) const {
    return detail::HomologyScorer(*data_, detail::require_clusters(clusters))
        .compute_log_likelihood_ratios(unions);
}

SATL_INLINE HomologyFit HomologyEvidence::assess_fit(std::span<const Indices> clusters) const {
    const detail::HomologyScorer scorer(*data_, detail::require_clusters(clusters));
    std::vector<Indices> singletons;
    singletons.reserve(clusters.size());
    for (Index cluster = 0; cluster < std::ssize(clusters); ++cluster) {
        singletons.push_back({cluster});
    }
    const Matrix ratios = scorer.compute_log_likelihood_ratios(singletons);
    double cell_count = 0;
    double matched_count = 0;
    for (Index cluster = 0; cluster < ratios.rows(); ++cluster) {
        const auto size = static_cast<double>(clusters[cluster].size());
        cell_count += size;
        matched_count += ratios.row(cluster).maxCoeff() > 0 ? size : 0;
    }
    return {.pair_count = data_->pairs.size(),
            .weight = scorer.weight(),
            .mean_best_cosine = scorer.mean_best_cosine(),
            .counterpart_share = matched_count / std::max(1.0, cell_count)};
}

SATL_INLINE std::vector<std::vector<SupportingPair>>
HomologyEvidence::find_supporting_pairs(std::span<const Indices> clusters,
                                        std::span<const HomologyMatch> matches,
                                        Index max_count) const {
    const Index type_count = data_->source_types.means.rows();
    std::vector<Indices> groups;
    for (const HomologyMatch& match : matches) {
        if (match.type < 0 || match.type >= type_count) {
            throw InputError("the `type` of a match must be in [0, {}), got {}", type_count,
                             match.type);
        }
        groups.push_back(match.rows);
    }
    const detail::ProfileComparison comparison(
        data_->pairs, data_->source_types,
        data_->target.summarize_groups(detail::require_clusters(clusters)));
    const Matrix profiles =
        comparison.project_target_groups(data_->target.summarize_groups(groups));
    std::vector<std::vector<SupportingPair>> supporting_pairs(matches.size());
    for (Index i = 0; i < profiles.rows(); ++i) {
        const RowVector scale = comparison.agreement_weights().row(matches[i].type).cwiseSqrt();
        const RowVector source =
            comparison.type_profiles().row(matches[i].type).cwiseProduct(scale).normalized();
        const RowVector target = profiles.row(i).cwiseProduct(scale).normalized();
        Indices ranking = argsort_by(
            indices_where(scale.size(),
                          [&](Index pair) { return source(pair) > 0 && target(pair) > 0; }),
            [&](Index pair) { return -source(pair) * target(pair); });
        ranking.resize(std::clamp<Index>(max_count, 0, std::ssize(ranking)));
        for (const Index pair : ranking) {
            supporting_pairs[i].push_back(
                {data_->source_genes[comparison.pairs().source_genes[pair]],
                 data_->target_genes[comparison.pairs().target_genes[pair]],
                 source(pair) * target(pair)});
        }
    }
    return supporting_pairs;
}

} // namespace satl
