#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/indices.hpp>
#include <satl/preprocess/counts.hpp>
#include <satl/preprocess/gene_index.hpp>
#include <satl/preprocess/variable_genes.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace satl {

struct ExpressionOptions {
    double total = 1e4;          ///< Counts per cell before the logarithm.
    Index variable_genes = 2000; ///< How many to keep.
    Index min_cells = 5;         ///< Rarer genes are dropped.
};

/// A view of the `chosen` ones of `genes` as log(1 + counts), where the counts of all `genes` are
/// scaled to `total` per cell. It has no cell names, and its rows are in column order. The
/// logarithms have single precision.
[[nodiscard]] Dataset log_normalize(const Dataset& data, const GeneIndex& genes,
                                    const Indices& chosen, double total);

namespace detail {
/// The same, where the caller has the `match` of `genes` to `data` already.
[[nodiscard]] Dataset make_log_view(const Dataset& data, const GeneIndex& genes,
                                    const GeneMatch& match, const Indices& chosen, double total);
} // namespace detail

/// Fitted normalisation and choice of genes, to be repeated on further cells.
struct LogExpression {
    GeneIndex genes{};  ///< Those that count towards a cell's total.
    RowVector shares{}; ///< Each one's mean share of the total.
    Indices chosen{};
    double total = 0;

    [[nodiscard]] static LogExpression fit(const Dataset& data, const ExpressionOptions& options,
                                           const Context& context = {});

    struct View {
        Dataset values;  ///< Cells × chosen genes.
        Indices missing; ///< The columns that the data don't have.
    };

    [[nodiscard]] View operator()(const Dataset& data) const;

    [[nodiscard]] Index width() const { return std::ssize(chosen); }
    [[nodiscard]] GeneIndex get_selected_genes() const { return genes.subset(chosen); }

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static LogExpression load(const Archive& archive);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/log_expression.ipp>
#endif
