#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/table.hpp>
#include <satl/pipeline/result.hpp>

#include <cmath>
#include <cstdint>
#include <format>
#include <string>
#include <vector>

namespace satl {
namespace detail {

/// Populations are counted from 1 in every file.
inline std::string format_population_id(Code population) {
    return population == no_code ? "" : std::to_string(population + 1);
}

inline std::string format_boolean(bool value) { return value ? "yes" : "no"; }

} // namespace detail

/// labels.csv: one row per cell, in input order. Its text columns after `cell` are Categories.
[[nodiscard]] Table label_table(const Prediction& prediction, const Dataset& cells,
                                const Context& context = {});

/// types.csv: the populations, then the source types that were not found.
[[nodiscard]] Table population_table(const Review& review, const Dataset& cells);

/// clusters.csv.
[[nodiscard]] Table cluster_table(const std::vector<ClusterReview>& rows);

/// next_labels.csv. The items of a list of genes, clusters or cells are separated by ";".
[[nodiscard]] Table next_label_table(const Result& result, const Dataset& cells,
                                     std::size_t max_row_count = SIZE_MAX);

/// disputed.csv: `confidence` is that of the given label.
[[nodiscard]] Table disputed_table(const Result& result, const Dataset& cells);

/// self_check.csv.
[[nodiscard]] Table self_check_table(const Result& result);

/// label_map_draft.csv. A type without a counterpart in the source has its own name in `to`.
[[nodiscard]] Table label_map_draft(const Result& result);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/tables.ipp>
#endif
