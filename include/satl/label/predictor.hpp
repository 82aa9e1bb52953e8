#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/label/cell_classifier.hpp>
#include <satl/label/coarse_types.hpp>
#include <satl/label/populations.hpp>
#include <satl/preprocess/gene_profile.hpp>

#include <optional>
#include <span>
#include <vector>

namespace satl {

/// The minimum confidence of a cell with the status `named`.
inline constexpr double high_confidence = 0.9;

/// Per cell, in input order, with types as codes.
struct TypePrediction {
    Codes predicted_types{}; ///< The best guess; `no_code` for an unknown or unusable cell.
    /// The probability that the label is right; NaN for an unusable cell.
    std::vector<double> confidence{};
    std::vector<Status> status{};
    /// An index into the model's populations; `no_code` for a cell that is near none.
    Codes population{};
    /// The factor in [0, 1] on the cell's type probabilities: 1 if it expresses its population's
    /// marker genes or was not checked, and 0 if it is unusable.
    std::vector<float> marker_support{};
    /// Empty, or per cell the population that its cluster determined, or `no_code`.
    Codes fixed_population{};
    CoarseTypes coarse_types{}; ///< Those that Predictor::apply_coarse_types has applied.

    [[nodiscard]] Index size() const { return std::ssize(status); }
};

/// The one prediction rule, which borrows its parameters from a LabelFit or a Model.
struct Predictor {
    const CellClassifier& classifier;
    std::span<const Population> populations;
    const GeneProfile& profile; ///< Per population; empty disables the marker check.
    bool can_abstain = true;    ///< If not, cells keep the type and status of their population.
    bool is_format_1 = false;   ///< Selects the thresholds and statuses of format-1 models.
    Index unnamed_columns = 0;  ///< As in GeneIndex, for the genes of `profile`.

    /// Assigns each cell to a population. With `counts` of the same cells, it lowers the confidence
    /// of those that lack their population's marker genes. A zero row is unusable. A cell with a
    /// `fixed_population` bypasses the classifier.
    [[nodiscard]] TypePrediction predict(const MatrixView& unit_features,
                                         const std::optional<Dataset>& counts = {},
                                         const Context& context = {},
                                         Codes fixed_population = {}) const;

    /// Cells × types, before the marker check. What a row lacks to 1 is "unknown".
    [[nodiscard]] Matrix compute_probabilities(const MatrixView& unit_features,
                                               std::span<const Code> fixed_population = {}) const;

    /// The same for some `cells` of a prediction, after their marker support and coarse labels.
    [[nodiscard]] Matrix compute_cell_probabilities(const MatrixView& unit_features,
                                                    const TypePrediction& prediction,
                                                    const Indices& cells) const;

    /// The sum of those rows. They are computed in blocks, to bound the memory.
    [[nodiscard]] RowVector sum_cell_probabilities(const MatrixView& unit_features,
                                                   const TypePrediction& prediction,
                                                   const Indices& cells) const;

    /// Gives each usable cell with a coarse label the most probable type in its set. The cell keeps
    /// its population.
    void apply_coarse_types(const MatrixView& unit_features, CoarseTypes coarse_types,
                            TypePrediction& prediction, const Context& context = {}) const;

private:
    void check_markers(const Dataset& counts, TypePrediction& prediction,
                       const Context& context) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/predictor.ipp>
#endif
