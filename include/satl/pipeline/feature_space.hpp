#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/column_layout.hpp>
#include <satl/preprocess/quality_control.hpp>
#include <satl/preprocess/value_scale.hpp>
#include <satl/project/any_projector.hpp>
#include <satl/project/identity.hpp>

#include <optional>

namespace satl {

/// Cells as unit rows. An unusable cell's row is zero.
struct Features {
    Matrix rows{};
    QualityControlResult quality{};
    std::optional<Dataset>
        counts{}; ///< The same cells, from resolve_input; not for ready features.

    [[nodiscard]] bool is_usable(Index cell) const {
        return (quality.flags[cell] & quality_flag::unusable) == 0;
    }
};

/// One species' fitted map from a data set to features.
struct FeatureSpace {
    AnyFittedProjector projector{Identity{}};
    Columns columns{};                       ///< For a projector that doesn't match genes itself.
    std::optional<QualityOptions> quality{}; ///< Only for a projector that reads counts.
    std::optional<ValueScale> scale{}; ///< Of the training data; likewise, and not in format 1.

    /// Projects further cells of the species and checks their quality, in one pass.
    [[nodiscard]] Features transform(const Dataset& data, const Context& context = {}) const;

    /// Whether `transform` gives counts whose genes can be matched to a profile.
    [[nodiscard]] bool supports_marker_check() const {
        return quality.has_value() && projector.matched_genes().has_value();
    }

    [[nodiscard]] Archive save() const;

    /// `projector` is loaded from the group of that name.
    [[nodiscard]] static FeatureSpace load(const Archive& archive, AnyFittedProjector projector);
};

struct FeatureOptions {
    QualityOptions quality{};
    Index max_fit_cells = 24'000; ///< A projector that reads counts sees a sample of larger inputs.

    void validate() const;
};

struct FittedFeatures {
    FeatureSpace space{};
    Features features{};
};

/// Fits the projector on the cells that pass quality control, and projects all cells.
[[nodiscard]] FittedFeatures extract_features(const Dataset& data, const AnyProjector& projector,
                                              const FeatureOptions& options = {},
                                              const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/feature_space.ipp>
#endif
