#pragma once

#include <satl/core/parallel.hpp>
#include <satl/project/detail/neural/gene_tiles.hpp>
#include <satl/project/detail/neural/simd.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <algorithm>
#include <vector>

namespace satl::detail::nn {

/// The products between a batch's last hidden layer and weights that are genes × units, for one
/// tile of genes and one chunk of cells at a time. Outputs are genes × cells, and every chunk is
/// filled up to `width()` with cells of zeros, so that loops over them need no remainder.
class GeneOutput {
public:
    GeneOutput(const Tensor& hidden, Index group_count)
        : chunks_{hidden.rows(), std::min(chunk_size, pad_to_simd_width(hidden.rows()))},
          unit_count_(hidden.cols()),
          cell_major_(Tensor::Zero(padded_cell_count(), pad_to_simd_width(unit_count_))),
          unit_major_(chunk_count() * unit_count_, width()), gradients_(group_count) {
        cell_major_.topLeftCorner(hidden.rows(), unit_count_) = hidden;
        for (Index chunk = 0; chunk < chunk_count(); ++chunk) {
            unit_major_.middleRows(chunk * unit_count_, unit_count_) =
                cell_major_.block(chunk * width(), 0, width(), unit_count_).transpose();
        }
    }

    [[nodiscard]] Index chunk_count() const { return chunks_.count(); }
    [[nodiscard]] Index width() const { return chunks_.size; }
    [[nodiscard]] Index padded_cell_count() const { return chunk_count() * width(); }
    [[nodiscard]] RowRange get_cell_range(Index chunk) const { return chunks_[chunk]; }

    void forward(const TensorView& weights, Index chunk, const TensorSpan& output) const {
        multiply(as_operand(weights), unit_major_.middleRows(chunk * unit_count_, unit_count_),
                 output);
    }

    /// Accumulates the weights' `gradient`, which may be padded. Call it in ascending chunk order.
    void backward(const TensorView& weights, Index chunk, const TensorView& gradients, Index group,
                  Tensor& gradient) {
        multiply(as_operand(gradients), cell_major_.middleRows(chunk * width(), width()), gradient,
                 chunk == 0 ? WriteMode::replace : WriteMode::add);
        if (gradients_[group].size() == 0) {
            gradients_[group].setZero(unit_major_.rows(), width());
        }
        multiply(as_transposed_operand(weights), gradients,
                 gradients_[group].middleRows(chunk * unit_count_, unit_count_), WriteMode::add);
    }

    /// The gradient of the hidden layer, after the backward pass of every tile.
    [[nodiscard]] Tensor sum_hidden_gradients() const {
        Tensor sums = Tensor::Zero(unit_major_.rows(), width());
        for (const Tensor& group_gradients : gradients_) {
            sums += group_gradients;
        }
        Tensor gradients(chunks_.rows, unit_count_);
        for (Index chunk = 0; chunk < chunk_count(); ++chunk) {
            gradients.middleRows(get_cell_range(chunk).first, get_cell_range(chunk).count) =
                sums.block(chunk * unit_count_, 0, unit_count_, get_cell_range(chunk).count)
                    .transpose();
        }
        return gradients;
    }

private:
    Blocks chunks_;
    Index unit_count_;
    Tensor cell_major_;
    Tensor unit_major_;
    std::vector<Tensor> gradients_; ///< Per group of tiles, laid out like `unit_major_`.
};

} // namespace satl::detail::nn
