#pragma once

#include <satl/core/config.hpp>
#include <satl/preprocess/peak_name.hpp>
#include <satl/project/projector.hpp>

#include <span>
#include <string>
#include <string_view>

namespace satl {

/// Whether the columns are chromatin peaks, by their type in the file, by 90% of their names, or
/// by their values: 10,000 or more columns of integers that never exceed 50.
[[nodiscard]] bool has_peak_columns(const Dataset& data, const Context& context = {});

/// `data` with `is_peak_matrix` set if it has peak columns, so that they are detected only once.
[[nodiscard]] Dataset mark_peak_matrix(const Dataset& data, const Context& context = {});

/// A linear map of TF-IDF values. A missing peak is imputed with its training mean.
struct LsiProjection {
    static constexpr std::string_view tag = "lsi";
    static constexpr int version = 1;

    GeneIndex peaks{};
    RowVector inverse_frequencies{}; ///< Per peak: the number of cells over those with a count.
    RowVector count_fractions{};     ///< Per peak: its fraction of all counts.
    RowVector means{};               ///< Per peak: its mean TF-IDF value.
    Matrix weights{};                ///< Peaks × features: the right singular vectors.
    Vector variances{};              ///< Of each feature.

    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context = {}) const;

    [[nodiscard]] GeneIndex genes() const { return peaks; }
    [[nodiscard]] Loadings loadings() const { return {peaks.names, weights, variances}; }

    [[nodiscard]] Archive save() const;
    [[nodiscard]] static LsiProjection load(const Archive& archive);
};

/// Latent semantic indexing, for chromatin accessibility: the uncentred truncated SVD of log(1 +
/// 10,000 · term frequency · inverse frequency). The first component is dropped, because it
/// measures sequencing depth.
struct Lsi {
    static constexpr bool reads_counts = true;

    Index components = 50;   ///< Not counting the dropped one.
    Index min_cells = 5;     ///< Peaks that are detected in fewer cells are dropped.
    double tolerance = 0.05; ///< The largest residual of a component, relative to its σ².

    /// Holds the TF-IDF matrix in memory, at 8 bytes per nonzero value.
    [[nodiscard]] LsiProjection fit(const Dataset& data, const Context& context = {}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/lsi.ipp>
#endif
