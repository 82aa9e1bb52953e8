#pragma once

#include "support/test.hpp"

#include <satl/core/random.hpp>
#include <satl/project/detail/networks/encoder.hpp>
#include <satl/project/detail/neural/gene_tiles.hpp>
#include <satl/project/detail/neural/optimizers.hpp>

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace nn = satl::detail::nn;

namespace satl::test {

using nn::to_matrix;

/// Mostly zeros and small counts, with some in the hundreds.
inline Matrix draw_sparse_counts(Index cell_count, Index gene_count, Random& random) {
    return random.normal(cell_count, gene_count).unaryExpr([](double z) {
        return std::floor(std::exp(2 * z - 1));
    });
}

/// The rows of a matrix as a batch.
struct SparseRows {
    std::vector<nn::SparseCell> cells;
    nn::Batch batch;

    explicit SparseRows(const Matrix& values) : cells(values.rows()) {
        for (Index cell = 0; cell < values.rows(); ++cell) {
            for (std::int32_t gene = 0; gene < values.cols(); ++gene) {
                if (values(cell, gene) != 0) {
                    cells[cell].push_back({gene, static_cast<float>(values(cell, gene))});
                }
            }
            batch.push_back(&cells[cell]);
        }
    }
};

using Weights = std::map<std::string, Matrix>;

/// Adds noise to every parameter, and returns the new values.
inline Weights perturb_parameters(const nn::Parameters& parameters, Random& random) {
    Weights weights;
    for (const auto& [name, parameter] : parameters) {
        parameter->value +=
            nn::draw_uniform(parameter->value.rows(), parameter->value.cols(), 0.2, random);
        weights[name] = to_matrix(parameter->value);
    }
    return weights;
}

/// Compares the loss and gradients of one step with an oracle in double precision and its central
/// differences, at `sample_count` random indices of each parameter.
inline void check_training_step(const nn::Parameters& parameters, Weights weights,
                                const std::function<double(const nn::UpdateFunction&)>& step,
                                const std::function<double(const Weights&)>& oracle, Random& random,
                                int sample_count = 12) {
    std::map<const nn::Parameter*, Matrix> gradients;
    for (const auto& [name, parameter] : parameters) {
        gradients[parameter].setZero(parameter->value.rows(), parameter->value.cols());
    }
    const double loss = step([&](nn::Parameter& parameter, Index first, const nn::Tensor& rows) {
        gradients.at(&parameter).middleRows(first, rows.rows()) += to_matrix(rows);
        // Rows that have been updated must not be read again.
        parameter.value.middleRows(first, rows.rows()) = 1e6;
    });
    CHECK(loss == doctest::Approx(oracle(weights)).epsilon(2e-5));
    for (auto& entry : weights) {
        CAPTURE(entry.first);
        const Matrix& gradient = gradients.at(parameters.at(entry.first));
        for (int sample = 0; sample < sample_count; ++sample) {
            // The last index lies in the remainder of every loop.
            const Index index =
                sample == 0 ? gradient.size() - 1 : random.uniform_index(gradient.size());
            constexpr double step_size = 1e-6;
            double& value = entry.second(index);
            value += step_size;
            const double upper_loss = oracle(weights);
            value -= 2 * step_size;
            const double derivative = (upper_loss - oracle(weights)) / (2 * step_size);
            value += step_size;
            CHECK(std::abs(gradient(index) - derivative) <=
                  2e-4 * gradient.cwiseAbs().maxCoeff() + 1e-8);
        }
    }
}

/// Standardizes each column.
inline Matrix apply_batch_norm(Matrix values, double epsilon) {
    for (Index unit = 0; unit < values.cols(); ++unit) {
        auto column = values.col(unit).array();
        column -= column.mean();
        column /= std::sqrt(column.square().mean() + epsilon);
    }
    return values;
}

inline Matrix add_row(const Matrix& values, const Matrix& row) {
    return values.rowwise() + row.row(0);
}

} // namespace satl::test
