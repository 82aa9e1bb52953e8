#pragma once

#include <satl/core/random.hpp>
#include <satl/project/detail/networks/count_likelihood.hpp>
#include <satl/project/detail/networks/count_limits.hpp>
#include <satl/project/detail/neural/gene_output.hpp>
#include <satl/project/detail/neural/gene_tiles.hpp>
#include <satl/project/detail/neural/layers.hpp>
#include <satl/project/detail/neural/optimizers.hpp>

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace satl::detail::nn {

struct CountBatch {
    Batch inputs{};
    Batch counts{};
    Row log_sizes{};
};

/// DCA's output layers and loss. Genes are independent, so the forward pass, backward pass and
/// update of a tile are fused.
class CountDecoder {
public:
    /// The columns of `gene_terms`.
    enum Term : std::uint8_t { mean_bias, dropout_bias, log_dispersion };

    CountDecoder(Index gene_count, Index unit_count, bool zero_inflated, Random& random)
        : means{draw_glorot_uniform(gene_count, unit_count, random)},
          dropouts{draw_glorot_uniform(zero_inflated ? gene_count : 0, unit_count, random)},
          gene_terms{Tensor::Zero(gene_count, 3)}, tiles_(gene_count) {}

    struct BatchResult {
        double loss = 0;    ///< The mean over cells and genes.
        Tensor gradients{}; ///< With respect to the hidden layer.
    };

    /// Without an update, only the loss is computed.
    [[nodiscard]] BatchResult process_batch(const Tensor& hidden, const CountBatch& batch,
                                            const UpdateFunction& update, const Context& context) {
        GeneOutput output(hidden, tiles_.group_count());
        const Index cell_count = hidden.rows();
        counts_.resize(output.chunk_count());
        for (Index chunk = 0; chunk < output.chunk_count(); ++chunk) {
            counts_[chunk].assign(batch.counts, output.get_cell_range(chunk), means.value.rows());
        }
        CellTerms cell_terms{Row::Zero(output.padded_cell_count()),
                             Row::Zero(output.padded_cell_count())};
        cell_terms.log_sizes.head(cell_count) = batch.log_sizes;
        cell_terms.weights.head(cell_count) =
            1 / static_cast<float>(cell_count * means.value.rows());
        std::vector<double> losses(tiles_.group_count());
        tiles_.for_each_group(context, [&](Index group, auto tiles) {
            Workspace workspace;
            for (const RowRange tile : tiles) {
                losses[group] += process_tile(tile, group, cell_terms, output, update, workspace);
            }
        });
        return {std::accumulate(losses.begin(), losses.end(), 0.0),
                update ? output.sum_hidden_gradients() : Tensor()};
    }

    [[nodiscard]] bool is_zero_inflated() const { return dropouts.value.size() > 0; }

    Parameter means; ///< Genes × units.
    Parameter dropouts;
    Parameter gene_terms;

private:
    struct CellTerms {
        Row log_sizes;
        Row weights; ///< Each cell's weight in the mean loss; 0 for padding.
    };

    struct Workspace {
        Row log_theta;
        Row theta;
        // Genes × cells. `log_means` and `logits` are overwritten by their gradients.
        Tensor counts;
        Tensor log_means;
        Tensor logits;

        Tensor mean_gradients;
        Tensor dropout_gradients;
        Tensor term_gradients;
    };

    double process_tile(RowRange tile, Index group, const CellTerms& cell_terms, GeneOutput& output,
                        const UpdateFunction& update, Workspace& workspace) {
        const auto get_tile_rows = [&](const Parameter& parameter) -> TensorView {
            return parameter.value.middleRows(tile.first, tile.count);
        };
        const Row unclamped = get_tile_rows(gene_terms).col(log_dispersion).transpose();
        workspace.log_theta = unclamped.max(std::log(1e-3F)).min(std::log(1e4F));
        workspace.theta = workspace.log_theta.exp();
        workspace.log_means.resize(tile.count, output.width());
        workspace.logits.resize(tile.count, output.width());
        workspace.mean_gradients.resize(tile.count, means.value.cols());
        workspace.dropout_gradients.resize(tile.count, means.value.cols());
        workspace.term_gradients.setZero(tile.count, 3);
        double loss = 0;
        for (Index chunk = 0; chunk < output.chunk_count(); ++chunk) {
            const RowRange range = output.get_cell_range(chunk);
            workspace.counts.setZero(tile.count, output.width());
            for (const TileEntry entry : counts_[chunk].get_tile_entries(tile)) {
                workspace.counts(entry.gene, entry.cell) = entry.value;
            }
            loss += accumulate_gamma_terms(counts_[chunk].get_tile_entries(tile),
                                           cell_terms.weights(0), workspace);
            output.forward(get_tile_rows(means), chunk, workspace.log_means);
            if (is_zero_inflated()) {
                output.forward(get_tile_rows(dropouts), chunk, workspace.logits);
            }
            loss += is_zero_inflated()
                        ? accumulate_count_terms<true>(tile, range.first, cell_terms, workspace)
                        : accumulate_count_terms<false>(tile, range.first, cell_terms, workspace);
            if (update) {
                output.backward(get_tile_rows(means), chunk, workspace.log_means, group,
                                workspace.mean_gradients);
            }
            if (update && is_zero_inflated()) {
                output.backward(get_tile_rows(dropouts), chunk, workspace.logits, group,
                                workspace.dropout_gradients);
            }
        }
        if (update) {
            workspace.term_gradients.col(log_dispersion) *=
                (unclamped == workspace.log_theta).cast<float>().transpose();
            update(gene_terms, tile.first, workspace.term_gradients);
            update(means, tile.first, workspace.mean_gradients);
        }
        if (update && is_zero_inflated()) {
            update(dropouts, tile.first, workspace.dropout_gradients);
        }
        return loss;
    }

    /// lnΓ(θ) + lnΓ(x + 1) − lnΓ(x + θ), over the nonzero counts.
    static double accumulate_gamma_terms(std::span<const TileEntry> nonzeros, float weight,
                                         Workspace& workspace) {
        const Index count = std::ssize(nonzeros);
        Row counts = Row::Zero(pad_to_simd_width(count));
        Row values = Row::Ones(pad_to_simd_width(count));
        for (Index k = 0; k < count; ++k) {
            counts(k) = nonzeros[k].value;
            values(k) = workspace.theta(nonzeros[k].gene);
        }
        Simd loss;
        for (Index k = 0; k < count; k += simd_width) {
            const Simd x = Simd::load(&counts(k));
            const Simd theta = Simd::load(&values(k));
            const ValueAndDerivative rising_factorial = compute_log_rising_factorial(theta, x);
            loss = loss + (compute_log_rising_factorial(1, x).value - rising_factorial.value);
            (rising_factorial.derivative * theta * weight).store(&values(k));
        }
        for (Index k = 0; k < count; ++k) {
            workspace.term_gradients(nonzeros[k].gene, log_dispersion) -= values(k);
        }
        return weight * loss.sum();
    }

    template <bool ZeroInflated>
    double accumulate_count_terms(RowRange tile, Index first_cell, const CellTerms& cell_terms,
                                  Workspace& workspace) const {
        Simd loss;
        for (Index gene = 0; gene < tile.count; ++gene) {
            const Dispersion dispersion{workspace.theta(gene), 1 / workspace.theta(gene),
                                        workspace.log_theta(gene)};
            const Simd bias = gene_terms.value(tile.first + gene, mean_bias);
            const Simd logit_bias = gene_terms.value(tile.first + gene, dropout_bias);
            CountTerms sums;
            for (Index i = 0; i < workspace.counts.cols(); i += simd_width) {
                const Simd weight = Simd::load(&cell_terms.weights(first_cell + i));
                const Simd unclamped = Simd::load(&workspace.log_means(gene, i)) + bias;
                const Simd clamped = clamp(unclamped, min_log_mean, max_log_mean);
                const CountTerms terms = compute_count_terms<ZeroInflated>(
                    Simd::load(&workspace.counts(gene, i)),
                    clamped + Simd::load(&cell_terms.log_sizes(first_cell + i)), dispersion,
                    ZeroInflated ? Simd::load(&workspace.logits(gene, i)) + logit_bias : 0);
                const Simd log_mean_gradient =
                    select_if_equal(unclamped, clamped, terms.log_mean_gradient * weight, 0);
                log_mean_gradient.store(&workspace.log_means(gene, i));
                (terms.logit_gradient * weight).store(&workspace.logits(gene, i));
                sums = {multiply_add(terms.loss, weight, sums.loss),
                        sums.log_mean_gradient + log_mean_gradient,
                        multiply_add(terms.log_dispersion_gradient, weight,
                                     sums.log_dispersion_gradient),
                        multiply_add(terms.logit_gradient, weight, sums.logit_gradient)};
            }
            loss = loss + sums.loss;
            workspace.term_gradients(gene, mean_bias) += sums.log_mean_gradient.sum();
            workspace.term_gradients(gene, dropout_bias) += sums.logit_gradient.sum();
            workspace.term_gradients(gene, log_dispersion) += sums.log_dispersion_gradient.sum();
        }
        return loss.sum();
    }

    GeneTiles tiles_;
    TiledBatch counts_;
};

} // namespace satl::detail::nn
