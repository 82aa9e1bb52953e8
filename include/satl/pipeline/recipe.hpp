#pragma once

#include <satl/align/aligner.hpp>
#include <satl/core/config.hpp>
#include <satl/label/any_labeler.hpp>
#include <satl/orthologs/prior.hpp>
#include <satl/pipeline/feature_space.hpp>
#include <satl/pipeline/model.hpp>
#include <satl/project/any_projector.hpp>

#include <map>
#include <optional>
#include <string>

namespace satl {

struct PipelineOptions {
    QualityOptions quality{};
    Index max_fit_cells = FeatureOptions{}.max_fit_cells;
    std::optional<double> alpha = Aligner{}.alpha; ///< `std::nullopt` cross-validates.
    Index axes = Aligner{}.axes;
    Index balance = Aligner{}.balance;
    bool self_check = false; ///< Holds out each shared type in turn, and measures its recall.
    std::map<std::string, std::string> settings{}; ///< Free text to store in the model.
    /// Further evidence for the labeller; with it, the target needs no labels.
    OrthologOption orthologs{};
    /// Below this confidence a cell's label is empty, if the model can abstain.
    double min_confidence = default_min_confidence;
    bool keeps_source_common = false; ///< Whether to fill Result::source_common.
    bool keeps_common = true;         ///< Whether to fill Result::common.

    void validate() const;
};

/// A Pipeline whose parts are chosen at run time, so that the stages are compiled once.
struct Recipe {
    AnyProjector source;
    AnyProjector target;
    AnyLabeler labeler;
    PipelineOptions options{};
    AnySolver solver{};

    void validate() const;

    [[nodiscard]] FeatureOptions get_feature_options() const {
        return {options.quality, options.max_fit_cells};
    }

    [[nodiscard]] Aligner make_aligner() const {
        return {options.alpha.value_or(1), options.axes, options.balance, solver};
    }
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/recipe.ipp>
#endif
