#pragma once

#include <satl/core/types.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace satl::detail::discovery {

/// The terms of an assignment's log probability; docs/discovery.md defines them.
struct Term {
    enum : std::uint8_t {
        name,
        name_without_genes,
        gene_divergence,
        feature_divergence,
        predictability,
        common_space,
        homology,
        gene_abundance,
        feature_abundance,
        source_size,
        detected_genes,
        unknown,
        split,
        split_distance,
        split_gap,
        split_gap_with_genes,
        split_novelty,
        split_label_absence,
        split_batches,
        split_clusters,
        log_probability, ///< Priors, whose weight is 1.
        count,
    };
};

/// One value per Term.
using TermVector = Eigen::Array<double, Term::count, 1>;

struct NamedWeight {
    std::string_view name;
    double value;
};

/// In the order of Term. `satl_accuracy fit` prints this table.
inline constexpr std::array<NamedWeight, Term::log_probability> fitted_weights{{
    {"name", 5.80},
    {"name_without_genes", 8.01},
    {"gene_divergence", 11.54},
    {"feature_divergence", 5.43},
    {"predictability", 3.60},
    {"common_space", 0.55},
    {"homology", 3.03},
    {"gene_abundance", 0.87},
    {"feature_abundance", 2.23},
    {"source_size", 0.79},
    {"detected_genes", 1.49},
    {"unknown", -4.31},
    {"split", -2.23},
    {"split_distance", 2.00},
    {"split_gap", 3.65},
    {"split_gap_with_genes", 2.93},
    {"split_novelty", 0.39},
    {"split_label_absence", 0.59},
    {"split_batches", -5.50},
    {"split_clusters", 7.67},
}};

[[nodiscard]] inline TermVector get_fitted_weights() {
    TermVector weights = TermVector::Ones();
    for (Index term = 0; term < std::ssize(fitted_weights); ++term) {
        weights(term) = fitted_weights.at(term).value;
    }
    return weights;
}

} // namespace satl::detail::discovery
