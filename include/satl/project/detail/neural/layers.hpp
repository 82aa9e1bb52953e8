#pragma once

#include <satl/core/random.hpp>
#include <satl/project/detail/neural/affine.hpp>
#include <satl/project/detail/neural/optimizers.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <cmath>
#include <utility>

// Activations are cells × units. A layer's `backward` takes the gradient of its last output,
// updates its parameters and returns the gradient of its input.
namespace satl::detail::nn {

[[nodiscard]] inline Tensor draw_glorot_uniform(Index rows, Index cols, Random& random) {
    return draw_uniform(rows, cols, std::sqrt(6.0 / static_cast<double>(rows + cols)), random);
}

/// A linear layer without bias. `weights` is inputs × outputs.
class Dense {
public:
    explicit Dense(Tensor initial_values) : weights{std::move(initial_values)} {}

    [[nodiscard]] Tensor forward(Tensor input) {
        input_ = std::move(input);
        return multiply(input_, weights.value);
    }

    [[nodiscard]] Tensor backward(const Tensor& gradients, const UpdateFunction& update) {
        Tensor gradient(input_.cols(), gradients.cols());
        multiply(as_transposed_operand(input_), gradients, gradient);
        Tensor input_gradients = multiply(gradients, Tensor(weights.value.transpose()));
        update(weights, 0, gradient);
        return input_gradients;
    }

    Parameter weights;

private:
    Tensor input_;
};

class Bias {
public:
    explicit Bias(Tensor initial_values) : shift{std::move(initial_values)} {}

    [[nodiscard]] Tensor forward(Tensor input) const {
        scale_and_shift(input, Row::Ones(input.cols()), shift.value);
        return input;
    }

    [[nodiscard]] Tensor backward(Tensor gradients, const UpdateFunction& update) {
        update(shift, 0, sum_columns(gradients));
        return gradients;
    }

    Parameter shift;
};

class Relu {
public:
    [[nodiscard]] Tensor forward(const Tensor& input) {
        output_ = input.max(0);
        return output_;
    }

    [[nodiscard]] Tensor backward(Tensor gradients) const {
        for (Index i = 0; i < gradients.size(); ++i) {
            gradients(i) *= static_cast<float>(output_(i) > 0);
        }
        return gradients;
    }

private:
    Tensor output_;
};

/// Standardises each unit, in training over the batch and later by running means, then scales and
/// shifts it.
class BatchNorm {
public:
    BatchNorm(Index unit_count, float epsilon, bool learns_scale)
        : scale{Tensor::Ones(1, unit_count)}, shift{Tensor::Zero(1, unit_count)},
          mean_(Row::Zero(unit_count)), variance_(Row::Ones(unit_count)), epsilon_(epsilon),
          learns_scale_(learns_scale) {}

    [[nodiscard]] Tensor forward(Tensor input, bool training) {
        if (!training) {
            scale_and_shift(input, get_inference_scale(), get_inference_shift());
            return input;
        }
        const auto cell_count = static_cast<float>(input.rows());
        const Row mean = sum_columns(input) / cell_count;
        scale_and_shift(input, Row::Ones(mean.size()), -mean);
        const Row variance = sum_columns(input.square()) / cell_count;
        // A cumulative average over the first batches removes the bias of the initial values.
        const float momentum = std::max(0.1F, 1 / ++batch_count_);
        mean_ += momentum * (mean - mean_);
        variance_ += momentum * (variance * (cell_count / (cell_count - 1)) - variance_);
        inverse_deviation_ = (variance + epsilon_).sqrt().inverse();
        scale_and_shift(input, inverse_deviation_, Row::Zero(mean.size()));
        standardized_ = input;
        scale_and_shift(input, scale.value, shift.value);
        return input;
    }

    [[nodiscard]] Tensor backward(Tensor gradients, const UpdateFunction& update) {
        const auto cell_count = static_cast<float>(gradients.rows());
        const Row shift_gradient = sum_columns(gradients);
        const Row scale_gradient = sum_columns(gradients * standardized_);
        const Row gain = inverse_deviation_ * scale.value.row(0);
        for (Index cell = 0; cell < gradients.rows(); ++cell) {
            gradients.row(cell) =
                gain * (gradients.row(cell) -
                        (shift_gradient + standardized_.row(cell) * scale_gradient) / cell_count);
        }
        update(shift, 0, shift_gradient);
        if (learns_scale_) {
            update(scale, 0, scale_gradient);
        }
        return gradients;
    }

    /// The affine layer equal to a product with `weights` followed by this layer.
    [[nodiscard]] Affine fuse_with_previous(Tensor weights) const {
        scale_and_shift(weights, get_inference_scale(), Row::Zero(weights.cols()));
        return {std::move(weights), get_inference_shift()};
    }

    /// The affine layer equal to this layer followed by `next`.
    [[nodiscard]] Affine fuse_with_next(Affine next) const {
        next.bias = next(get_inference_shift());
        next.weights.colwise() *= get_inference_scale().transpose();
        return next;
    }

    Parameter scale;
    Parameter shift;

private:
    [[nodiscard]] Row get_inference_scale() const {
        return scale.value.row(0) / (variance_ + epsilon_).sqrt();
    }
    [[nodiscard]] Row get_inference_shift() const {
        return shift.value.row(0) - mean_ * get_inference_scale();
    }

    Row mean_;
    Row variance_;
    float epsilon_;
    bool learns_scale_;
    float batch_count_ = 0;
    Row inverse_deviation_;
    Tensor standardized_;
};

/// An inverted dropout mask: 0 with probability `rate`, otherwise 1 / (1 − rate).
[[nodiscard]] inline Tensor draw_dropout_mask(Index cell_count, Index unit_count, double rate,
                                              Random& random) {
    Tensor mask(cell_count, unit_count);
    const auto scale = static_cast<float>(1 / (1 - rate));
    std::generate_n(mask.data(), mask.size(),
                    [&] { return scale * static_cast<float>(random.uniform() >= rate); });
    return mask;
}

} // namespace satl::detail::nn
