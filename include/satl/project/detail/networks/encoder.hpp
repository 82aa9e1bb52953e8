#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/indices.hpp>
#include <satl/preprocess/log_expression.hpp>
#include <satl/project/detail/neural/affine.hpp>
#include <satl/project/detail/neural/sparse_cell.hpp>

#include <cmath>
#include <format>
#include <functional>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail::nn {

[[nodiscard]] inline Matrix to_matrix(const TensorView& values) {
    return values.cast<double>().matrix();
}

[[nodiscard]] inline Tensor load_tensor(const Archive& archive, std::string_view name, Index rows,
                                        Index cols = Eigen::Dynamic) {
    const Matrix& values = archive.matrix(name, rows, cols);
    archive.require(values.size() > 0 &&
                        values.cwiseAbs().maxCoeff() <= std::numeric_limits<float>::max(),
                    name);
    return values.cast<float>().array();
}

[[nodiscard]] inline bool load_flag(const Archive& archive, std::string_view name) {
    return archive.codes(name, 1, 0, 2).front() == 1;
}

[[nodiscard]] inline Archive save_layer(const Affine& layer) {
    Archive archive;
    archive.put("weights", to_matrix(layer.weights));
    archive.put("bias", to_matrix(layer.bias));
    return archive;
}

[[nodiscard]] inline Affine load_layer(const Archive& archive, Index input_count,
                                       Index output_count = Eigen::Dynamic) {
    Tensor weights = load_tensor(archive, "weights", input_count, output_count);
    Row bias = load_tensor(archive, "bias", 1, weights.cols());
    return {std::move(weights), std::move(bias)};
}

/// The trained layers that map counts to a latent code. A missing gene is imputed with its training
/// mean.
struct Encoder {
    LogExpression expression{};
    bool reads_proportions =
        false; ///< Inputs are proportions of the cell's total, not log expression.
    Row input_means{};
    std::vector<Affine> layers{}; ///< With a ReLU between consecutive layers.

    [[nodiscard]] double to_proportion(double log_value) const {
        return (std::exp(log_value) - 1) / expression.total;
    }

    /// The network's input for a row of log expression.
    [[nodiscard]] SparseCell make_input(SparseRow row) const {
        return make_sparse_cell(
            row, [this](double value) { return reads_proportions ? to_proportion(value) : value; });
    }

    [[nodiscard]] Index code_size() const { return layers.back().weights.cols(); }

    /// The latent code of each cell.
    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context) const {
        return transform(data, context, code_size(), [](const Tensor& codes) { return codes; });
    }

    /// `postprocess` maps each block of latent codes to `feature_count` features.
    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context, Index feature_count,
                                   const std::function<Tensor(const Tensor&)>& postprocess) const {
        const LogExpression::View view = expression(data);
        Row bias = layers.front().bias;
        for (const Index gene : view.missing) {
            bias += input_means(gene) * layers.front().weights.row(gene);
        }
        Matrix features(data.cell_count(), feature_count);
        for_each_block(
            view.values, context, "projecting", [&](RowRange range, const RowBlock& block) {
                Tensor values = bias.replicate(range.count, 1);
                for (Index i = 0; i < range.count; ++i) {
                    add_sparse_product(make_input(block.row(i)), layers.front().weights,
                                       &values(i, 0));
                }
                for (std::size_t i = 1; i < layers.size(); ++i) {
                    values = layers[i](values.max(0));
                }
                features.middleRows(range.first, range.count) = to_matrix(postprocess(values));
                for (Index i = 0; i < range.count; ++i) {
                    if (block.row(i).size() == 0) {
                        features.row(range.first + i).setZero();
                    }
                }
            });
        return features;
    }

    [[nodiscard]] Archive save() const {
        Archive archive;
        archive.put_group("expression", expression.save());
        archive.put_integer("reads_proportions", reads_proportions ? 1 : 0);
        archive.put("input_means", to_matrix(input_means));
        archive.put_integer("layers", std::ssize(layers));
        for (std::size_t i = 0; i < layers.size(); ++i) {
            archive.put_group(std::format("layer{}", i), save_layer(layers[i]));
        }
        return archive;
    }

    [[nodiscard]] static Encoder load(const Archive& archive) {
        Encoder encoder{LogExpression::load(archive.group("expression")),
                        load_flag(archive, "reads_proportions")};
        const Index gene_count = encoder.expression.width();
        encoder.input_means = load_tensor(archive, "input_means", 1, gene_count);
        archive.require(archive.integer("layers") > 0, "layers");
        for (Index i = 0; i < archive.integer("layers"); ++i) {
            encoder.layers.push_back(load_layer(archive.group(std::format("layer{}", i)),
                                                i == 0 ? gene_count : encoder.code_size()));
        }
        return encoder;
    }
};

} // namespace satl::detail::nn
