#pragma once

#include <satl/core/parallel.hpp>
#include <satl/project/detail/neural/gene_tiles.hpp>
#include <satl/project/detail/neural/optimizers.hpp>
#include <satl/project/detail/neural/simd.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <span>
#include <utility>

namespace satl::detail::nn {

/// The sparse input layer. It reads only the weights of a cell's nonzero genes.
class GeneInput {
public:
    explicit GeneInput(Tensor initial_weights) : weights{std::move(initial_weights)} {}

    [[nodiscard]] Tensor forward(const Batch& batch, const Context& context) {
        Tensor output = Tensor::Zero(std::ssize(batch), weights.value.cols());
        const Blocks chunks{output.rows(), chunk_size};
        input_.resize(chunks.count());
        parallel_for(context.without_callbacks(), "", chunks.count(), [&](Index chunk) {
            input_[chunk].assign(batch, chunks[chunk], weights.value.rows());
            for (Index cell = chunks[chunk].first; cell < chunks[chunk].end(); ++cell) {
                add_sparse_product(*batch[cell], weights.value, &output(cell, 0));
            }
        });
        return output;
    }

    /// The batch of the last forward pass.
    [[nodiscard]] const TiledBatch& input() const { return input_; }

    void backward(const Tensor& gradients, const UpdateFunction& update, const Context& context) {
        GeneTiles(weights.value.rows()).for_each_group(context, [&](Index, auto tiles) {
            Tensor gradient;
            for (const RowRange tile : tiles) {
                gradient.setZero(tile.count, gradients.cols());
                for (Index chunk = 0; chunk < std::ssize(input_); ++chunk) {
                    add_gradient(input_[chunk].get_tile_entries(tile),
                                 &gradients(chunk * chunk_size, 0), gradient);
                }
                update(weights, tile.first, gradient);
            }
        });
    }

    Parameter weights;

private:
    static void add_gradient(std::span<const TileEntry> entries, const float* gradients,
                             Tensor& gradient) {
        const Index unit_count = gradient.cols();
        float* const sums = gradient.data();
        for_each_panel<8>(unit_count, [=]<class P>(P, Index first) {
            using L = P::Register;
            for (const TileEntry entry : entries) {
                const float* const source = gradients + entry.cell * unit_count + first;
                float* const destination = sums + entry.gene * unit_count + first;
#pragma GCC unroll 8
                for (Index i = 0; i < P::width; i += L::size) {
                    multiply_add(L(entry.value), L::load(source + i), L::load(destination + i))
                        .store(destination + i);
                }
            }
        });
    }

    TiledBatch input_;
};

} // namespace satl::detail::nn
