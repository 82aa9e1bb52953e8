#pragma once

#include <satl/label/detail/discovery/discovery.hpp>
#include <satl/label/predictor.hpp>

#include <algorithm>
#include <cmath>

// Lowers the populations' probabilities for the errors that the matching does not model. Each
// `probabilities` is populations × (types, then unknown).
namespace satl::detail::discovery {

/// Keeps `fraction` of each row, and spreads the rest evenly.
inline void mix_with_uniform(Eigen::Ref<Matrix> probabilities, double fraction) {
    probabilities = fraction * probabilities.array() +
                    (1 - fraction) / static_cast<double>(probabilities.cols());
}

/// Per population: 1 if at least a third of its cells have no label, and falling to 0 if all have
/// one.
[[nodiscard]] inline Vector weigh_unlabelled_cells(const Discovery& discovery) {
    const TargetSample& sample = discovery.inputs.sample;
    const Consensus& consensus = discovery.consensus;
    Matrix weights(sample.size(), 2);
    for (Index cell = 0; cell < sample.size(); ++cell) {
        weights(cell, 0) = sample.weights(cell);
        weights(cell, 1) = sample.labels[cell] == no_code ? sample.weights(cell) : 0;
    }
    const Matrix sums = sum_by_group(weights, consensus.membership, consensus.probabilities.rows());
    return (3 * sums.col(1).array() / sums.col(0).array().max(1e-12)).min(1);
}

/// A source type that no population takes may be absent, or merged with its nearest relative that
/// is present. The closer they are, the larger the fraction of the relative's unlabelled cells that
/// it may be.
inline void discount_merged_types(Matrix& probabilities, const Discovery& discovery,
                                  const Vector& unlabelled_weights) {
    constexpr double presence_prior = 0.7;
    const Geometry& source = discovery.inputs.source;
    const Index type_count = source.sizes.size();
    const double resolution =
        compute_mean_distance(source.distances, RowVector::Ones(type_count)) / 2 + 1e-12;
    const RowVector presence = probabilities.leftCols(type_count).colwise().maxCoeff();
    Matrix fractions = Matrix::Identity(probabilities.cols(), probabilities.cols());
    for (const Code name : discovery.inputs.names) {
        Indices relatives = argsort_by(make_index_range(type_count),
                                       [&](Index type) { return source.distances(name, type); });
        std::erase(relatives, name);
        double remaining = presence_prior * std::max(0.0, 1 - presence(name));
        for (const Index relative : relatives) {
            fractions(relative, name) = remaining *
                                        std::exp(-source.distances(name, relative) / resolution) *
                                        std::sqrt(source.sizes(name) / source.sizes(relative));
            remaining *= std::max(0.0, 1 - presence(relative));
        }
    }
    const Matrix discounted =
        multiply(probabilities, scale_rows(fractions, fractions.rowwise().sum().cwiseInverse()));
    probabilities += scale_rows(discounted - probabilities, unlabelled_weights);
}

/// Another modality resolves other types, so each population may hold a few cells of a type that it
/// does not resolve. `nearest` is the population of each target row.
inline void discount_small_populations(Matrix& probabilities, const LabelProblem& problem,
                                       const Codes& nearest) {
    constexpr double foreign_cell_count = 6;
    constexpr double min_factor = 0.8;
    Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(probabilities.rows());
    for (std::size_t cell = 0; cell < nearest.size(); ++cell) {
        counts(nearest[cell]) += problem.target_types[cell] == no_code ? 1 : 0;
    }
    probabilities = scale_rows(std::move(probabilities),
                               (counts / (counts + foreign_cell_count)).max(min_factor));
}

/// `nearest` is the population that the classifier gives each target row. If that confuses the
/// labelled cells, it confuses the unlabelled ones too.
inline void discount_poor_separation(Matrix& probabilities, const TargetSample& sample,
                                     const Codes& nearest, const Context& context) {
    constexpr double min_accuracy = 0.7;
    constexpr double name_errors_per_cell_error = 0.3;
    constexpr double epsilon = 1e-9;
    const Code seen_count = sample.seen_count();
    if (seen_count < 2) {
        return;
    }
    // Per seen type, its labelled cells in its own population, in any seen one, and in all.
    Eigen::ArrayX3d counts = Eigen::ArrayX3d::Constant(seen_count, 3, epsilon);
    for (Index cell = 0; cell < sample.size(); ++cell) {
        if (const Code label = sample.labels[cell]; label != no_code) {
            const Code population = nearest[sample.cells[cell]];
            counts(label, 0) += population == label ? sample.weights(cell) : 0;
            counts(label, 1) += population < seen_count ? sample.weights(cell) : 0;
            counts(label, 2) += sample.weights(cell);
        }
    }
    const double error_rate = 1 - (counts.col(0) / counts.col(2)).mean();
    mix_with_uniform(probabilities.bottomRows(probabilities.rows() - seen_count),
                     1 - name_errors_per_cell_error * error_rate);
    if (const double accuracy = (counts.col(0) / counts.col(1)).mean(); accuracy < min_accuracy) {
        context.note("The target's features separate the labelled types poorly: their balanced "
                     "accuracy is {:.2f}, so confidence is lowered. Check the labels, or try "
                     "another projector.",
                     accuracy);
        mix_with_uniform(probabilities, accuracy);
    }
}

/// Lowers the probabilities by the chance that equal labels do not mark corresponding types. With
/// numeric labels that affects the seen types too, since they are reported as the source's.
inline void discount_inconsistent_anchors(Matrix& probabilities, const LabelProblem& problem,
                                          const Discovery& discovery, const Context& context) {
    constexpr double min_seen_factor = 0.8;
    const Measurements& inputs = discovery.inputs;
    const double consistency = discovery.anchor_consistency;
    if (consistency < high_confidence) {
        context.note("The {} types that are labelled in both species {}, so confidence is lowered. "
                     "Check that equal labels mean the same type{}.",
                     inputs.anchors.size(),
                     consistency < 0.5 ? "relate to each other differently in the two"
                                       : "may not correspond",
                     problem.has_numeric_labels ? ": they are numbers, as of unrelated clusterings"
                                                : "");
    }
    for (Index population = 0; population < probabilities.rows(); ++population) {
        const bool is_seen = population < inputs.sample.seen_count();
        if (is_seen && !problem.has_numeric_labels) {
            continue;
        }
        mix_with_uniform(probabilities.middleRows(population, 1),
                         is_seen ? std::max(min_seen_factor, consistency) : consistency);
    }
}

} // namespace satl::detail::discovery
