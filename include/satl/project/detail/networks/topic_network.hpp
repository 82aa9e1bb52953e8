#pragma once

#include <satl/core/random.hpp>
#include <satl/project/detail/networks/topic_decoder.hpp>
#include <satl/project/detail/neural/gene_input.hpp>
#include <satl/project/detail/neural/layers.hpp>

#include <cmath>
#include <vector>

namespace satl::detail::nn {

struct TopicShape {
    Index genes = 0;
    Index hidden = 0;
    Index topics = 0;
    Index embedding = 0;
};

/// The random part of one training step.
struct TopicNoise {
    Tensor dropout{}; ///< Cells × hidden units.
    Tensor normal{};  ///< Cells × topics.

    [[nodiscard]] static TopicNoise draw(Index cell_count, const TopicShape& shape, Random random) {
        return {draw_dropout_mask(cell_count, shape.hidden, 0.1, random),
                nn::draw_normal(cell_count, shape.topics, random)};
    }
};

/// scETM (Zhao et al. 2021): a variational autoencoder whose code is a cell's mixture of topics.
class TopicNetwork {
public:
    TopicNetwork(const TopicShape& shape, Random random)
        : topic_count_(shape.topics),
          input_(draw_initial_weights(shape.genes, shape.hidden, shape.genes, random)),
          input_bias_(draw_initial_weights(1, shape.hidden, shape.genes, random)),
          norm_(shape.hidden, 1e-5F, true),
          heads_(draw_initial_weights(shape.hidden, 2 * topic_count_, shape.hidden, random)),
          head_bias_(draw_initial_weights(1, 2 * topic_count_, shape.hidden, random)),
          decoder_(shape.genes, topic_count_, shape.embedding, random) {}

    [[nodiscard]] Parameters parameters() {
        return {{"input", &input_.weights},   {"input_bias", &input_bias_.shift},
                {"scale", &norm_.scale},      {"shift", &norm_.shift},
                {"heads", &heads_.weights},   {"head_bias", &head_bias_.shift},
                {"topics", &decoder_.topics}, {"genes", &decoder_.genes}};
    }

    /// One step on a batch of proportions. Returns the loss before the update.
    double train_step(const Batch& batch, const TopicNoise& noise, float kl_weight,
                      const UpdateFunction& update, const Context& context) {
        Tensor heads = head_bias_.forward(
            heads_.forward(compute_hidden(batch, true, context) * noise.dropout));
        const Tensor mean = heads.leftCols(topic_count_);
        const Tensor log_deviation = heads.rightCols(topic_count_).max(-10).min(10);
        const Tensor deviation = log_deviation.exp();
        const Tensor mixtures = apply_softmax(mean + deviation * noise.normal);
        const float weight = kl_weight / static_cast<float>(batch.size());
        const double loss =
            decoder_.forward(mixtures, input_.input(), context) +
            weight * 0.5 * (mean.square() + deviation.square() - 1 - 2 * log_deviation).sum();

        Tensor gradients = decoder_.backward(input_.input(), update, context) * mixtures;
        for (Index cell = 0; cell < gradients.rows(); ++cell) {
            gradients.row(cell) -= gradients.row(cell).sum() * mixtures.row(cell);
        }
        const Tensor deviation_gradients =
            gradients * deviation * noise.normal + weight * (deviation.square() - 1);
        heads.leftCols(topic_count_) = gradients + weight * mean;
        heads.rightCols(topic_count_) =
            (heads.rightCols(topic_count_) == log_deviation).select(deviation_gradients, 0);
        gradients = heads_.backward(head_bias_.backward(heads, update), update) * noise.dropout;
        gradients = input_bias_.backward(relu_.backward(norm_.backward(gradients, update)), update);
        input_.backward(gradients, update, context);
        return loss;
    }

    /// The reconstruction loss, without dropout or sampling noise.
    [[nodiscard]] double compute_loss(const Batch& batch, const Context& context) {
        const Tensor heads =
            head_bias_.forward(heads_.forward(compute_hidden(batch, false, context)));
        return decoder_.forward(apply_softmax(heads.leftCols(topic_count_)), input_.input(),
                                context);
    }

    /// From proportions to the mean of the code, with a ReLU between the layers.
    [[nodiscard]] std::vector<Affine> export_encoder() const {
        return {{input_.weights.value, input_bias_.shift.value},
                norm_.fuse_with_next({heads_.weights.value.leftCols(topic_count_),
                                      head_bias_.shift.value.leftCols(topic_count_)})};
    }

private:
    static Tensor draw_initial_weights(Index rows, Index cols, Index fan_in, Random& random) {
        return draw_uniform(rows, cols, 1 / std::sqrt(static_cast<double>(fan_in)), random);
    }

    static Tensor apply_softmax(Tensor values) {
        for (Index cell = 0; cell < values.rows(); ++cell) {
            values.row(cell) -= values.row(cell).maxCoeff();
        }
        values = values.max(-25).exp();
        for (Index cell = 0; cell < values.rows(); ++cell) {
            values.row(cell) /= values.row(cell).sum();
        }
        return values;
    }

    Tensor compute_hidden(const Batch& batch, bool training, const Context& context) {
        return norm_.forward(relu_.forward(input_bias_.forward(input_.forward(batch, context))),
                             training);
    }

    Index topic_count_;
    GeneInput input_;
    Bias input_bias_;
    Relu relu_;
    BatchNorm norm_;
    Dense heads_; ///< The means, then the logarithms of the deviations.
    Bias head_bias_;
    TopicDecoder decoder_;
};

} // namespace satl::detail::nn
