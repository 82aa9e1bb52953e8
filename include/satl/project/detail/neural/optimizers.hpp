#pragma once

#include <satl/project/detail/neural/simd.hpp>
#include <satl/project/detail/neural/tensor.hpp>

#include <cmath>
#include <functional>
#include <map>
#include <string>

namespace satl::detail::nn {

struct Parameter {
    Tensor value{};
    Tensor first_moment{}; ///< Moving averages of the gradient and of its square.
    Tensor second_moment{};
};

using Parameters = std::map<std::string, Parameter*>;

/// Receives the gradient of some rows of a parameter, after their last use in a step and while
/// they are still in cache; no whole gradient is ever stored. Called from several threads.
using UpdateFunction = std::function<void(Parameter&, Index first_row, const Tensor& gradient)>;

/// Keeps the moments out of the subnormal range, where arithmetic is slow.
inline constexpr float min_moment = 1e-30F;

class Adam {
public:
    explicit Adam(const Parameters& parameters) {
        for (const auto& [name, parameter] : parameters) {
            parameter->first_moment.setZero(parameter->value.rows(), parameter->value.cols());
            parameter->second_moment = parameter->first_moment;
        }
    }

    [[nodiscard]] UpdateFunction make_update(double rate) {
        ++step_count_;
        const double bias_correction = std::sqrt(1 - std::pow(square_decay, step_count_));
        const auto step_size =
            static_cast<float>(rate * bias_correction / (1 - std::pow(mean_decay, step_count_)));
        const auto epsilon = static_cast<float>(1e-8 * bias_correction);
        return [step_size, epsilon](Parameter& parameter, Index first_row, const Tensor& gradient) {
            const float* const gradients = gradient.data();
            float* const values = &parameter.value(first_row, 0);
            float* const means = &parameter.first_moment(first_row, 0);
            float* const squares = &parameter.second_moment(first_row, 0);
            for_each_panel<1>(gradient.size(), [=]<class P>(P, Index i) {
                using L = P::Register;
                const L derivative = L::load(gradients + i);
                const L mean = L::load(means + i) * mean_decay +
                               multiply_add(derivative, 1 - mean_decay, min_moment);
                const L square =
                    L::load(squares + i) * square_decay +
                    multiply_add(derivative * (1 - square_decay), derivative, min_moment);
                mean.store(means + i);
                square.store(squares + i);
                (L::load(values + i) - mean * step_size / (sqrt(square) + epsilon))
                    .store(values + i);
            });
        };
    }

private:
    static constexpr float mean_decay = 0.9F;
    static constexpr float square_decay = 0.999F;
    double step_count_ = 0;
};

/// RMSprop with each element of the gradient clipped to [-5, 5].
class RmsProp {
public:
    explicit RmsProp(const Parameters& parameters) {
        for (const auto& [name, parameter] : parameters) {
            parameter->second_moment.setZero(parameter->value.rows(), parameter->value.cols());
        }
    }

    [[nodiscard]] static UpdateFunction make_update(double rate) {
        const auto step_size = static_cast<float>(rate);
        return [step_size](Parameter& parameter, Index first_row, const Tensor& gradient) {
            const float* const gradients = gradient.data();
            float* const values = &parameter.value(first_row, 0);
            float* const squares = &parameter.second_moment(first_row, 0);
            for_each_panel<1>(gradient.size(), [=]<class P>(P, Index i) {
                using L = P::Register;
                const L derivative = clamp(L::load(gradients + i), -5, 5);
                const L square = L::load(squares + i) * 0.9F +
                                 multiply_add(derivative * 0.1F, derivative, min_moment);
                square.store(squares + i);
                (L::load(values + i) - derivative * step_size / (sqrt(square) + 1e-7F))
                    .store(values + i);
            });
        };
    }
};

} // namespace satl::detail::nn
