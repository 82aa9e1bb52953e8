#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/labels.hpp>
#include <satl/preprocess/log_expression.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace satl {

/// Every gene's expression, as log(1 + counts per 10,000), by group of cells.
struct GeneProfile {
    static constexpr double total = 1e4;

    Names genes{};        ///< Distinct and in name order; none if there were no counts.
    Integers cells{};     ///< The number of cells behind each group's row; may be 0.
    Matrix means{};       ///< Groups × genes, as are the next two.
    Matrix variances{};   ///< Within the group, divided by its size.
    Matrix detection{};   ///< The share of the group's cells with a count.
    Matrix correlation{}; ///< Genes × axes: Pearson's r with each coordinate, over all cells.

    [[nodiscard]] bool empty() const { return genes.empty(); }

    /// Each cell has a group and a row of `coordinates`.
    [[nodiscard]] static GeneProfile of(const Dataset& data, const Codes& groups, Code group_count,
                                        const Matrix& coordinates, const Context& context = {});

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static GeneProfile load(const Archive& archive);

private:
    /// `position` has one entry per column of `correlation`.
    void add_row(SparseRow row, RowRange stripe, Code group, const double* position);

    /// Converts the accumulated sums to means, variances, rates and correlations.
    void normalize_sums(const Matrix& centred);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/gene_profile.ipp>
#endif
