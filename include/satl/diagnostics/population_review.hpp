#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/label/predictor.hpp>

#include <string>
#include <vector>

namespace satl {

/// A name with its probability or share.
struct Candidate {
    std::string name{};
    double probability = 0;
};

/// The positive entries, in descending order.
[[nodiscard]] std::vector<Candidate> rank_candidates(const Names& names, const RowVector& values);

/// A finished prediction with the parameters that made it.
struct ReviewInput {
    Predictor predictor;
    const Names& type_names;
    Code source_type_count;
    const TypePrediction& prediction;
    const Labels& labels;
    const Matrix& features;

    /// Throws unless `annotation` is empty or has one value per cell. `noun` names its values.
    void require_one_per_cell(const Categories& annotation, std::string_view noun) const;
};

struct PopulationReview {
    Code population = no_code;
    Index cells = 0;
    Index given = 0; ///< The number of cells with a given label.
    Status status = Status::unknown;
    Candidate label{};                   ///< Its name, or `unknown_label`.
    std::vector<Candidate> candidates{}; ///< Up to three types.
    std::vector<Candidate> batches{};
    bool single_batch = false; ///< Over 95% of the cells are from one of several batches.
    Index typical_cell = -1;   ///< The unlabelled cell nearest its centre, if there is one.
};

/// The non-empty populations, and what the user should check.
struct Review {
    std::vector<PopulationReview> populations{};
    Names not_found{}; ///< Source types that no cell has as its label or prediction.
    /// False for a labeller that gives every name a probability of 1, whatever the evidence.
    bool has_probabilities = true;
    Index usable_cell_count = 0;
    /// Usable cells that are near no population, or lack its marker genes: possibly new types.
    Index unmatched_cell_count = 0;

    /// Whether most usable cells match no population.
    [[nodiscard]] bool is_other_tissue() const {
        return 2 * unmatched_cell_count > usable_cell_count;
    }
};

/// `batches` is empty, or has one per cell.
[[nodiscard]] Review review_populations(const ReviewInput& input, const Categories& batches = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/diagnostics/population_review.ipp>
#endif
