#pragma once

#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/numeric/quantile.hpp>
#include <satl/preprocess/quality.hpp>
#include <satl/project/detail/expression_fit.hpp>
#include <satl/project/detail/networks/count_decoder.hpp>
#include <satl/project/detail/networks/encoder.hpp>
#include <satl/project/detail/neural/gene_tiles.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <cmath>
#include <functional>
#include <vector>

namespace satl::detail::nn {

/// Returns convert(cell, row of `values`) for every cell.
[[nodiscard]] inline std::vector<SparseCell>
load_cells(const Dataset& values, const Context& context,
           const std::function<SparseCell(Index, SparseRow)>& convert) {
    std::vector<SparseCell> cells(values.cell_count());
    for_each_block(values, context, "loading cells", [&](RowRange range, const RowBlock& block) {
        for (Index i = 0; i < range.count; ++i) {
            cells[range.first + i] = convert(range.first + i, block.row(i));
        }
    });
    return cells;
}

/// The indices of the cells that have a nonzero value; at least two.
[[nodiscard]] inline Indices find_nonempty_cells(const std::vector<SparseCell>& cells,
                                                 const Dataset& data) {
    Indices nonempty = indices_where(std::ssize(cells), [&](Index i) { return !cells[i].empty(); });
    if (nonempty.size() < 2) {
        throw InputError("{} has {} with counts, and training a network needs at least 2",
                         data.info().origin, format_count(std::ssize(nonempty), "cell"));
    }
    return nonempty;
}

[[nodiscard]] inline Row compute_gene_means(const std::vector<SparseCell>& cells,
                                            Index gene_count) {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(gene_count);
    for (const SparseCell& cell : cells) {
        for (const Entry entry : cell) {
            sums(entry.gene) += entry.value;
        }
    }
    return (sums / static_cast<double>(cells.size())).cast<float>().transpose();
}

/// scETM's training data: each gene's proportion of its cell's total.
struct TopicTrainingData {
    Encoder encoder; ///< `layers` is set after training.
    std::vector<SparseCell> proportions;

    TopicTrainingData(const Dataset& data, const ExpressionOptions& options, const Context& context)
        : encoder{fit_expression(data, options, context), true},
          proportions(
              load_cells(encoder.expression(data).values, context,
                         [this](Index, SparseRow row) { return encoder.make_input(row); })) {
        encoder.input_means = compute_gene_means(proportions, encoder.expression.width());
    }
};

/// DCA's training data: counts, and as input log(1 + count / size factor), where a cell's size
/// factor is its total over the median total. Genes are not standardized, which would amplify the
/// noise of rare ones.
struct CountTrainingData {
    Encoder encoder; ///< `layers` is set after training.

    Row size_factors;
    std::vector<SparseCell> inputs;
    std::vector<SparseCell> counts;

    CountTrainingData(const Dataset& data, const ExpressionOptions& options, const Context& context)
        : encoder{fit_expression(data, options, context)} {
        const Index gene_count = encoder.expression.width();
        const std::vector<double> totals =
            compute_cell_statistics(as_counts(data, encoder.expression.genes), {}, context).totals;
        std::vector<double> positive_totals = totals;
        std::erase(positive_totals, 0.0);
        const double median = compute_quantile(positive_totals, 0.5);
        encoder.expression.total = median;
        size_factors =
            (Eigen::Map<const RowVector>(totals.data(), data.cell_count()) / median).cast<float>();

        const Dataset values = encoder.expression(data).values;
        counts = load_cells(values, context, [&](Index cell, SparseRow row) {
            return make_sparse_cell(
                row, [&](double value) { return encoder.to_proportion(value) * totals[cell]; });
        });
        inputs = load_cells(values, context,
                            [&](Index, SparseRow row) { return encoder.make_input(row); });
        encoder.input_means = compute_gene_means(inputs, gene_count);
    }

    [[nodiscard]] CountBatch gather_batch(const Indices& cells) const {
        Row log_sizes(cells.size());
        for (Index i = 0; i < log_sizes.size(); ++i) {
            log_sizes(i) = std::log(size_factors(cells[i]));
        }
        return {make_batch(inputs, cells), make_batch(counts, cells), log_sizes};
    }
};

} // namespace satl::detail::nn
