#pragma once

#include <satl/core/config.hpp>
#include <satl/label/problem.hpp>
#include <satl/pipeline/feature_space.hpp>
#include <satl/pipeline/recipe.hpp>
#include <satl/pipeline/species.hpp>
#include <satl/pipeline/type_table.hpp>

namespace satl {

struct PreparedSpecies {
    FeatureSpace space{};
    Features features{};
    /// The cells that a labeller sees, ascending: row i of a LabelProblem is `fit_cells[i]`.
    Indices fit_cells{};
};

/// Both species as features, with their annotations as codes.
struct PreparedInputs {
    PreparedSpecies source{};
    PreparedSpecies target{};
    TypeTable types{};
    Categories target_batches{};  ///< Per cell, or empty.
    Categories target_clusters{}; ///< Likewise.
    Aligner aligner{};

    /// Renumbers the types that have a cell among the `fit_cells`, and unlabels the others.
    void remove_unused_types();
};

/// Validates the options and the labels, and extracts both species' features. The result refers to
/// the species' matrices.
[[nodiscard]] PreparedInputs prepare_inputs(const Species& source, const Species& target,
                                            const Recipe& recipe, const Context& context = {});

/// The problem on the `fit_cells`, for fit_labels. It borrows the features of a species whose cells
/// are all fitted on, and copies the rows otherwise.
[[nodiscard]] LabelProblem make_label_problem(const PreparedInputs& inputs);

namespace detail {
/// The first half of prepare_inputs, and the only one that reads the species' annotations.
[[nodiscard]] PreparedInputs encode_annotations(const Species& source, const Species& target,
                                                const Recipe& recipe, const Context& context);

/// The second half.
void add_features(PreparedInputs& inputs, const Species& source, const Species& target,
                  const Recipe& recipe, const Context& context);

/// make_label_problem, where the caller has the rows of the `fit_cells` already.
[[nodiscard]] LabelProblem make_label_problem(const PreparedInputs& inputs,
                                              const SharedRows& source_rows,
                                              const SharedRows& target_rows);
} // namespace detail

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/preparation.ipp>
#endif
