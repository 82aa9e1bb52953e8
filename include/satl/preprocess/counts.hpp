#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/gene_index.hpp>
#include <satl/preprocess/value_scale.hpp>

namespace satl {

/// A view of the data as positive counts of `genes`: logarithms are undone, columns of one name
/// are summed and other columns dropped. Within a row, entries keep the order of the file.
[[nodiscard]] Dataset as_counts(const Dataset& data, const GeneIndex& genes);

/// The genes that are detected in at least `min_cells` cells.
[[nodiscard]] GeneIndex find_detected_genes(const Dataset& data, Index min_cells,
                                            const Context& context = {});

/// The sum of the row's values. Unlike Eigen's, its rounding does not depend on the address.
[[nodiscard]] double total_of(SparseRow row);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/counts.ipp>
#endif
