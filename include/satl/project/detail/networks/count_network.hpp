#pragma once

#include <satl/core/random.hpp>
#include <satl/project/detail/networks/count_decoder.hpp>
#include <satl/project/detail/neural/gene_input.hpp>
#include <satl/project/detail/neural/layers.hpp>

#include <array>
#include <utility>
#include <vector>

namespace satl::detail::nn {

struct CountShape {
    Index genes = 0;
    Index hidden = 0;
    Index bottleneck = 0;
    bool zero_inflated = true;
};

/// DCA (Eraslan et al. 2019): an autoencoder whose output is a distribution of counts.
/// Batch normalisation cancels any constant before it. So the hidden layers have no bias, and the
/// sparse input needs no centring.
class CountNetwork {
public:
    CountNetwork(const CountShape& shape, Random random)
        : input_(draw_glorot_uniform(shape.genes, shape.hidden, random)),
          bottleneck_(draw_glorot_uniform(shape.hidden, shape.bottleneck, random)),
          expansion_(draw_glorot_uniform(shape.bottleneck, shape.hidden, random)),
          activations_{Activation(shape.hidden), Activation(shape.bottleneck),
                       Activation(shape.hidden)},
          decoder_(shape.genes, shape.hidden, shape.zero_inflated, random) {}

    /// Initializes each gene's mean to its mean count, which would otherwise take thousands of
    /// steps. Zero inflation starts low, or it would encode the cell types instead of the means.
    void initialize_biases(const Row& mean_counts) {
        decoder_.gene_terms.value.col(CountDecoder::mean_bias) =
            mean_counts.max(1e-4F).min(1e5F).log().transpose();
        decoder_.gene_terms.value.col(CountDecoder::dropout_bias) = -6;
    }

    [[nodiscard]] Parameters parameters() {
        Parameters by_name{
            {"input", &input_.weights},       {"input_shift", &activations_[0].norm.shift},
            {"narrow", &bottleneck_.weights}, {"narrow_shift", &activations_[1].norm.shift},
            {"widen", &expansion_.weights},   {"widen_shift", &activations_[2].norm.shift},
            {"means", &decoder_.means},       {"gene_terms", &decoder_.gene_terms}};
        if (decoder_.is_zero_inflated()) {
            by_name.emplace("dropouts", &decoder_.dropouts);
        }
        return by_name;
    }

    /// Returns the loss before the update.
    double train_step(const CountBatch& batch, const UpdateFunction& update,
                      const Context& context) {
        auto [loss, gradients] =
            decoder_.process_batch(compute_hidden(batch, true, context), batch, update, context);
        gradients = expansion_.backward(activations_[2].backward(gradients, update), update);
        gradients = bottleneck_.backward(activations_[1].backward(gradients, update), update);
        input_.backward(activations_[0].backward(gradients, update), update, context);
        return loss;
    }

    [[nodiscard]] double compute_loss(const CountBatch& batch, const Context& context) {
        return decoder_.process_batch(compute_hidden(batch, false, context), batch, {}, context)
            .loss;
    }

    /// From the input to the bottleneck, with a ReLU between the layers.
    [[nodiscard]] std::vector<Affine> export_encoder() const {
        const Tensor& weights = bottleneck_.weights.value;
        return {activations_[0].norm.fuse_with_previous(input_.weights.value),
                {weights, Row::Zero(weights.cols())}};
    }

    /// The layers from the input to the last hidden layer, before its ReLU.
    [[nodiscard]] std::vector<Affine> export_hidden_layers() const {
        return {activations_[0].norm.fuse_with_previous(input_.weights.value),
                activations_[1].norm.fuse_with_previous(bottleneck_.weights.value),
                activations_[2].norm.fuse_with_previous(expansion_.weights.value)};
    }

    /// From the last hidden layer to the genes' log means.
    [[nodiscard]] Affine export_mean_layer() const {
        return {decoder_.means.value.transpose(),
                decoder_.gene_terms.value.col(CountDecoder::mean_bias).transpose()};
    }

private:
    struct Activation {
        explicit Activation(Index unit_count) : norm(unit_count, 1e-3F, false) {}

        Tensor forward(Tensor input, bool training) {
            return relu.forward(norm.forward(std::move(input), training));
        }
        Tensor backward(const Tensor& gradients, const UpdateFunction& update) {
            return norm.backward(relu.backward(gradients), update);
        }

        BatchNorm norm;
        Relu relu;
    };

    Tensor compute_hidden(const CountBatch& batch, bool training, const Context& context) {
        Tensor values = activations_[0].forward(input_.forward(batch.inputs, context), training);
        values = activations_[1].forward(bottleneck_.forward(values), training);
        return activations_[2].forward(expansion_.forward(values), training);
    }

    GeneInput input_;
    Dense bottleneck_;
    Dense expansion_;
    std::array<Activation, 3> activations_;
    CountDecoder decoder_;
};

} // namespace satl::detail::nn
