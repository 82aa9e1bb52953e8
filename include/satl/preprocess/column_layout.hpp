#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/preprocess/gene_index.hpp>

#include <algorithm>
#include <cstdint>
#include <format>
#include <string>

namespace satl {

/// The columns that a projector was fitted on, in their order.
struct Columns {
    Names names{};
    Index count = 0;

    /// A view with exactly these columns: by name if both sides have names, else by position.
    [[nodiscard]] Dataset reorder_columns(const Dataset& data) const;
};

/// The share of a model's genes that further cells must have.
inline constexpr double min_gene_overlap = 0.2;

/// Reports how many of the genes the data have, and throws below `min_gene_overlap`.
void require_overlap(const GeneIndex& genes, const Dataset& data, const Context& context);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/column_layout.ipp>
#endif
