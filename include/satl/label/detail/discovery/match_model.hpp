#pragma once

#include <satl/label/detail/discovery/cluster_tree.hpp>
#include <satl/label/detail/discovery/kernel.hpp>
#include <satl/label/detail/discovery/weights.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace satl::detail::discovery {

/// A distribution over assignments. An assignment cuts the tree into populations, and gives each an
/// *option*: a name (an unseen source type, used at most once), "unknown", or "variant" (more cells
/// of a type that is present anyway). Its log probability is linear in the terms.
struct MatchModel {
    ClusterTree tree{};
    Codes names{}; ///< The unseen source types.
    bool uses_genes = false;

    std::vector<TermVector> cut_terms{};     ///< Per node, for any option.
    std::vector<TermVector> variant_terms{}; ///< Per node; empty if there are no variants.
    Codes variant_types{};                   ///< Per node.
    Vector excess_novelty{};   ///< Per node: its mean above the baseline, clamped to [0, 1].
    Vector log_sizes{};        ///< Per node.
    Vector log_source_sizes{}; ///< Per name.
    Matrix abundance{};        ///< Nodes × names, as are the next three.
    Matrix detected_genes{};
    Matrix common_space{};
    Matrix homology{};
    /// The mean of both species' kernels, the target's, and the source's.
    std::array<ConditionalKernel, 3> kernels{};
    Matrix coarse_labels{}; ///< Nodes × options: their log likelihood; empty without any.

    [[nodiscard]] Index name_count() const { return std::ssize(names); }
    [[nodiscard]] Index unknown_option() const { return name_count(); }
    [[nodiscard]] Index variant_option() const { return name_count() + 1; }
    [[nodiscard]] Index option_count() const {
        return name_count() + (variant_terms.empty() ? 1 : 2);
    }

    /// A part of a type matches its homologs as well as the whole, so `homology` includes the log
    /// of the node's size. The cap keeps a large type from absorbing a relative.
    [[nodiscard]] double get_size_bonus(Index node) const { return std::min(1.0, log_sizes(node)); }

    /// The type that an option stands for; `no_code` is unknown.
    [[nodiscard]] Code get_type(Index node, Index option) const {
        if (option == variant_option()) {
            return variant_types[node];
        }
        return option == unknown_option() ? no_code : names[option];
    }

    /// The terms of one population that do not depend on the others.
    [[nodiscard]] TermVector compute_unary_terms(Index node, Index option) const {
        TermVector terms = cut_terms[node];
        if (coarse_labels.size() > 0) {
            terms(Term::log_probability) += coarse_labels(node, option);
        }
        if (option == variant_option()) {
            terms += variant_terms[node];
        } else if (option == unknown_option()) {
            terms(Term::unknown) = 1;
            // A large population is less likely to be missing from the source.
            terms(Term::log_probability) -= log_sizes(node);
        } else {
            terms(Term::name) = 1;
            terms(uses_genes ? Term::gene_abundance : Term::feature_abundance) =
                abundance(node, option);
            if (uses_genes) {
                terms(Term::source_size) = log_source_sizes(option);
                terms(Term::detected_genes) = detected_genes(node, option);
            } else {
                terms(Term::name_without_genes) = 1;
            }
            terms(Term::common_space) = common_space(node, option);
            terms(Term::homology) += homology(node, option);
        }
        return terms;
    }

    /// The terms of a named population, given `named_count` earlier ones. `log_variances` are its
    /// conditional variances under `kernels`: the increments of their log determinants.
    [[nodiscard]] TermVector compute_joint_terms(const Eigen::Array3f& log_variances,
                                                 Index named_count) const {
        const double separate = log_variances(1) + log_variances(2);
        TermVector terms = TermVector::Zero();
        terms(uses_genes ? Term::gene_divergence : Term::feature_divergence) =
            -10 * (log_variances(0) - separate / 2);
        terms(Term::predictability) = -separate;
        // The prior is uniform over the names that are left.
        terms(Term::log_probability) =
            -std::log(static_cast<double>(std::max<Index>(1, name_count() - named_count)));
        return terms;
    }
};

/// A MatchModel's terms, multiplied by their weights.
struct MatchScores {
    FloatMatrix unary{};               ///< Nodes × options.
    Eigen::Array3f variance_weights{}; ///< Of the log variances.
    Eigen::ArrayXf choices{};          ///< Per number of earlier named populations.

    MatchScores(const MatchModel& model, const TermVector& weights)
        : unary(model.tree.node_count(), model.option_count()), choices(model.name_count() + 1) {
        const auto compute_score = [&](const TermVector& terms) {
            return static_cast<float>((weights * terms).sum());
        };
        for (Index node = 0; node < unary.rows(); ++node) {
            for (Index option = 0; option < unary.cols(); ++option) {
                unary(node, option) = compute_score(model.compute_unary_terms(node, option));
            }
        }
        for (Index count = 0; count < choices.size(); ++count) {
            choices(count) =
                compute_score(model.compute_joint_terms(Eigen::Array3f::Zero(), count));
        }
        for (Index kernel = 0; kernel < variance_weights.size(); ++kernel) {
            variance_weights(kernel) =
                compute_score(model.compute_joint_terms(Eigen::Vector3f::Unit(kernel), 0)) -
                choices(0);
        }
    }
};

} // namespace satl::detail::discovery
