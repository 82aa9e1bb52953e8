#pragma once

#include <satl/project/detail/neural/tensor.hpp>

namespace satl::detail::nn {

/// An inference-only layer: x · weights + bias.
struct Affine {
    Tensor weights{};
    Row bias{};

    [[nodiscard]] Tensor operator()(const Tensor& input) const {
        Tensor output = bias.replicate(input.rows(), 1);
        multiply(as_operand(input), weights, output, WriteMode::add);
        return output;
    }
};

} // namespace satl::detail::nn
