#pragma once

#include <satl/align/aligner.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/label/predictor.hpp>
#include <satl/orthologs/record.hpp>
#include <satl/pipeline/prediction.hpp>
#include <satl/pipeline/species_record.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace satl {

/// Increases only when a release writes what an earlier one would misread. See docs/model-file.md.
inline constexpr std::int64_t model_format_version = 2;

inline constexpr double default_min_confidence = 0.5;

/// The parameters that label a cell of the target species, and the records that explain them.
struct Model {
    Names types{}; ///< The source's, then the target's own.
    Code source_type_count = 0;
    Integers given{}; ///< Labelled target cells per type.
    std::vector<Population> populations{};
    CellClassifier classifier{};
    Alignment alignment{};
    SpeciesRecord source{};
    SpeciesRecord target{};
    std::map<std::string, std::string> settings{}; ///< How it was fitted, as free text.
    /// If false, as for the paper's method, every usable cell keeps the label of its population.
    bool can_abstain = true;
    double min_confidence = default_min_confidence; ///< Below it, a cell's label is empty.
    /// A loaded model keeps the prediction rules of its format.
    std::int64_t format_version = model_format_version;
    HomologyRecord homology{}; ///< Empty unless the fit used a homology table.

    [[nodiscard]] std::string type_name(Code type) const {
        return type == no_code ? std::string(unknown_label) : types[type];
    }

    /// Labels further cells of the target species.
    [[nodiscard]] Prediction predict(const Dataset& cells, const Context& context = {}) const;

    /// The same, for features that are extracted already, and without `common`; see
    /// Predictor::predict.
    [[nodiscard]] Prediction predict_features(Features cells, const Context& context = {},
                                              Codes fixed_population = {}) const;

    /// Cells × `types`. What a row lacks to 1 is the probability of "unknown"; an unusable cell's
    /// row is zero. It is computed on demand, since it may be larger than all other results.
    [[nodiscard]] Matrix compute_probabilities(const Prediction& prediction,
                                               const Context& context = {}) const;

    /// The same, for a range of the cells.
    [[nodiscard]] Matrix compute_probability_rows(const Prediction& prediction,
                                                  RowRange cells) const;

    [[nodiscard]] Predictor get_predictor() const;
};

namespace detail {
void validate_min_confidence(double min_confidence);
} // namespace detail

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/model.ipp>
#endif
