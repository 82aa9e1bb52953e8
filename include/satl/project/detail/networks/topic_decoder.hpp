#pragma once

#include <satl/core/random.hpp>
#include <satl/project/detail/neural/gene_output.hpp>
#include <satl/project/detail/neural/gene_tiles.hpp>
#include <satl/project/detail/neural/optimizers.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

namespace satl::detail::nn {

/// scETM's decoder: a cell's genes follow softmax(θ·α·ρᵀ), where θ is its topic mixture. The
/// normalizer needs every gene, so the forward and backward passes are separate.
class TopicDecoder {
public:
    TopicDecoder(Index gene_count, Index topic_count, Index embedding_size, Random& random)
        : topics{draw_normal(topic_count, embedding_size, random)},
          genes{draw_normal(gene_count, embedding_size, random)}, tiles_(gene_count),
          weights_(gene_count, pad_to_simd_width(topic_count)) {}

    /// The mean over the cells of −Σ p·log r, where the batch holds the proportions p.
    [[nodiscard]] double forward(const Tensor& mixtures, const TiledBatch& batch,
                                 const Context& context) {
        output_.emplace(mixtures, tiles_.group_count());
        cell_weight_ = 1 / static_cast<float>(mixtures.rows());
        exponentials_.resize(weights_.rows() * output_->chunk_count(), output_->width());
        maxima_.resize(tiles_.count(), output_->padded_cell_count());
        sums_.resize(maxima_.rows(), maxima_.cols());

        Tensor transposed_topics = Tensor::Zero(topics.value.cols(), weights_.cols());
        transposed_topics.leftCols(mixtures.cols()) = topics.value.transpose();

        std::vector<double> weighted_logit_sums(tiles_.group_count());
        tiles_.for_each_group(context, [&](Index group, auto tiles) {
            for (const RowRange tile : tiles) {
                multiply(as_operand(genes.value.middleRows(tile.first, tile.count)),
                         transposed_topics, weights_.middleRows(tile.first, tile.count));
                for (Index chunk = 0; chunk < output_->chunk_count(); ++chunk) {
                    weighted_logit_sums[group] += forward_chunk(batch[chunk], tile, chunk);
                }
            }
        });
        return (normalize_tiles(batch) -
                std::accumulate(weighted_logit_sums.begin(), weighted_logit_sums.end(), 0.0)) /
               static_cast<double>(mixtures.rows());
    }

    /// Returns the gradient of the topic mixtures.
    [[nodiscard]] Tensor backward(const TiledBatch& batch, const UpdateFunction& update,
                                  const Context& context) {
        const Tensor zeros = Tensor::Zero(topics.value.rows(), topics.value.cols());
        std::vector<Tensor> topic_gradients(tiles_.group_count(), zeros);
        tiles_.for_each_group(context, [&](Index group, auto tiles) {
            Tensor gradients;
            Tensor weight_gradients;
            Tensor gene_gradients;
            for (const RowRange tile : tiles) {
                weight_gradients.resize(tile.count, weights_.cols());
                for (Index chunk = 0; chunk < output_->chunk_count(); ++chunk) {
                    compute_logit_gradients(batch[chunk], tile, chunk, gradients);
                    output_->backward(weights_.middleRows(tile.first, tile.count), chunk, gradients,
                                      group, weight_gradients);
                }
                multiply(as_transposed_operand(weight_gradients),
                         genes.value.middleRows(tile.first, tile.count), topic_gradients[group],
                         WriteMode::add);
                gene_gradients.resize(tile.count, genes.value.cols());
                multiply(as_operand(weight_gradients), topics.value, gene_gradients);
                update(genes, tile.first, gene_gradients);
            }
        });
        Tensor gradient = zeros;
        for (const Tensor& group_gradient : topic_gradients) {
            gradient += group_gradient;
        }
        update(topics, 0, gradient);
        return output_->sum_hidden_gradients();
    }

    Parameter topics; ///< α, topics × embedding.
    Parameter genes;  ///< ρ, genes × embedding.

private:
    /// Smaller exponentials are below float precision in a sum, and give subnormal products.
    static constexpr float min_exponent = -25;

    [[nodiscard]] TensorSpan get_exponentials(RowRange tile, Index chunk) {
        return exponentials_.middleRows(tile.first * output_->chunk_count() + chunk * tile.count,
                                        tile.count);
    }

    /// Returns Σ p·logit.
    double forward_chunk(const TiledChunk& proportions, RowRange tile, Index chunk) {
        TensorSpan logits = get_exponentials(tile, chunk);
        output_->forward(weights_.middleRows(tile.first, tile.count), chunk, logits);
        const Index tile_index = tile.first / tile_size;
        const RowRange cells = output_->get_cell_range(chunk);
        double weighted_logit_sum = 0;
        for (const TileEntry entry : proportions.get_tile_entries(tile)) {
            weighted_logit_sum += entry.value * logits(entry.gene, entry.cell);
        }
        const Index width = logits.cols();
        for (Index i = 0; i < width; i += simd_width) {
            float* const column = &logits(0, i);
            Simd maximum = Simd::load(column);
            for (Index gene = 1; gene < tile.count; ++gene) {
                maximum = max(maximum, Simd::load(column + gene * width));
            }
            Simd sum;
            for (Index gene = 0; gene < tile.count; ++gene) {
                const Simd exponential =
                    exp(max(Simd::load(column + gene * width) - maximum, min_exponent));
                exponential.store(column + gene * width);
                sum = sum + exponential;
            }
            maximum.store(&maxima_(tile_index, cells.first + i));
            sum.store(&sums_(tile_index, cells.first + i));
        }
        return weighted_logit_sum;
    }

    /// Rescales the tiles to a common maximum, and returns the sum over cells of Σp · log
    /// normalizer.
    double normalize_tiles(const TiledBatch& batch) {
        Row maximum = maxima_.row(0);
        for (Index tile = 1; tile < maxima_.rows(); ++tile) {
            maximum = maximum.max(maxima_.row(tile));
        }
        factors_ = (maxima_.rowwise() - maximum).max(min_exponent).exp();
        const Row totals = sum_columns(factors_ * sums_);
        Row proportion_sums = Row::Zero(maximum.size());
        for (Index chunk = 0; chunk < output_->chunk_count(); ++chunk) {
            std::copy_n(batch[chunk].totals().begin(), output_->get_cell_range(chunk).count,
                        &proportion_sums(output_->get_cell_range(chunk).first));
        }
        factors_.rowwise() *= Row(proportion_sums * cell_weight_ / totals);
        return Row(proportion_sums * (totals.log() + maximum)).cast<double>().sum();
    }

    /// (Σp · r − p) / cell count.
    void compute_logit_gradients(const TiledChunk& proportions, RowRange tile, Index chunk,
                                 Tensor& gradients) {
        const RowRange cells = output_->get_cell_range(chunk);
        const Row factors =
            factors_.row(tile.first / tile_size).segment(cells.first, output_->width());
        const TensorSpan exponentials = get_exponentials(tile, chunk);
        gradients.resize(tile.count, factors.size());
        for (Index gene = 0; gene < tile.count; ++gene) {
            for (Index i = 0; i < factors.size(); i += simd_width) {
                (Simd::load(&exponentials.coeffRef(gene, i)) * Simd::load(&factors.coeffRef(i)))
                    .store(&gradients(gene, i));
            }
        }
        for (const TileEntry entry : proportions.get_tile_entries(tile)) {
            gradients(entry.gene, entry.cell) -= cell_weight_ * entry.value;
        }
    }

    GeneTiles tiles_;
    Tensor weights_; ///< ρ·αᵀ, with the topics padded.
    std::optional<GeneOutput> output_;
    float cell_weight_ = 0; ///< The weight of one cell in the mean loss.
    Tensor exponentials_;   ///< exp(logit − tile maximum), one block per tile and chunk.
    // Tiles × cells:
    Tensor maxima_;
    Tensor sums_;

    Tensor factors_; ///< Converts an exponential to Σp · r / cell count.
};

} // namespace satl::detail::nn
