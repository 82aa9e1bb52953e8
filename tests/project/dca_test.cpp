#include "support/networks.hpp"

#include <satl/project/dca.hpp>
#include <satl/project/detail/networks/count_network.hpp>
#include <satl/project/detail/networks/denoiser.hpp>

#include <Eigen/SVD>

using namespace satl;

namespace dca_test {
using test::add_row;
using test::to_matrix;

double compute_reference_count_loss(double x, double mean, double theta, double zero_inflation) {
    const double nb_loss = std::lgamma(theta) + std::lgamma(x + 1) - std::lgamma(x + theta) +
                           (theta + x) * std::log1p(mean / theta) + x * std::log(theta / mean);
    return x > 0 || zero_inflation == 0
               ? nb_loss - std::log1p(-zero_inflation)
               : -std::log(zero_inflation + (1 - zero_inflation) * std::exp(-nb_loss));
}

double compute_reference_loss(const test::Weights& weights, const Matrix& inputs,
                              const Matrix& counts, const nn::Row& log_sizes) {
    Matrix hidden = inputs;
    for (const std::string name : {"input", "narrow", "widen"}) {
        hidden = add_row(test::apply_batch_norm(hidden * weights.at(name), 1e-3),
                         weights.at(name + "_shift"))
                     .cwiseMax(0);
    }
    const Matrix& terms = weights.at("gene_terms");
    double loss = 0;
    for (Index gene = 0; gene < counts.cols(); ++gene) {
        const Vector means = hidden * weights.at("means").row(gene).transpose();
        const Vector logits = weights.contains("dropouts")
                                  ? Vector(hidden * weights.at("dropouts").row(gene).transpose())
                                  : Vector::Constant(counts.rows(), -1e9);
        for (Index cell = 0; cell < counts.rows(); ++cell) {
            loss += compute_reference_count_loss(
                counts(cell, gene),
                std::exp(log_sizes(cell)) *
                    std::clamp(std::exp(means(cell) + terms(gene, 0)), 1e-5, 1e6),
                std::clamp(std::exp(terms(gene, 2)), 1e-3, 1e4),
                1 / (1 + std::exp(-logits(cell) - terms(gene, 1))));
        }
    }
    return loss / static_cast<double>(counts.size());
}

TEST_CASE("DCA's loss and gradients agree with the formulas and their finite differences") {
    Random random(1, "DCA");
    for (const bool zero_inflated : {true, false}) {
        for (const auto& [cell_count, gene_count] : {std::pair{67, 75}, {5, 660}}) {
            const Matrix counts = test::draw_sparse_counts(cell_count, gene_count, random);
            const Matrix inputs = counts.array().log1p();
            const test::SparseRows input_rows(inputs);
            const test::SparseRows count_rows(counts);
            const nn::CountBatch batch{input_rows.batch, count_rows.batch,
                                       nn::draw_uniform(1, cell_count, 1, random)};
            nn::CountNetwork network({gene_count, 19, 5, zero_inflated}, random);
            nn::Tensor& terms = network.parameters().at("gene_terms")->value;
            terms = nn::draw_uniform(gene_count, 3, 3, random);
            // The last gene's mean and dispersion lie beyond their limits.
            terms.row(gene_count - 1) << -20, 0, -9;
            test::check_training_step(
                network.parameters(), test::perturb_parameters(network.parameters(), random),
                [&](const nn::UpdateFunction& update) {
                    return network.train_step(batch, update, {});
                },
                [&](const test::Weights& weights) {
                    return compute_reference_loss(weights, inputs, counts, batch.log_sizes);
                },
                random);
        }
    }
}

TEST_CASE(
    "the rising factorial and its derivative are accurate over the whole range of dispersions") {
    const auto get_mean = [](nn::Simd lanes) { return lanes.sum() / nn::simd_width; };
    for (const float theta : {1e-3F, 0.1F, 1.F, 30.F, 1e4F}) {
        double value = 0;
        double derivative = 0;
        for (int x = 0; x < 20'000; ++x) {
            if (x < 5 || x % 997 == 0) {
                const auto actual = nn::compute_log_rising_factorial(theta, static_cast<float>(x));
                CHECK(get_mean(actual.value) == doctest::Approx(value).epsilon(1e-5));
                // The gradient is that of log θ.
                CHECK(get_mean(actual.derivative) * theta ==
                      doctest::Approx(derivative * theta).epsilon(1e-4));
            }
            value += std::log(double{theta} + x);
            derivative += 1 / (double{theta} + x);
        }
    }
}

TEST_CASE("denoised features are the principal components of the scaled log means") {
    Random random(2, "denoising");
    const nn::Tensor codes = nn::draw_normal(100, 6, random);
    const nn::Affine layer{0.3F * nn::draw_normal(6, 15, random), nn::draw_normal(1, 15, random)};
    // Too few genes pass the thresholds, so all are kept.
    const Matrix features = to_matrix(nn::DenoisedComponents::fit(layer, codes, 4, {})(codes));

    Matrix values = to_matrix(layer(codes.max(0))).array().exp();
    const Vector scales = 1e4 * values.rowwise().sum().cwiseInverse();
    values = (scales.asDiagonal() * values).array().log1p();
    values = test::apply_batch_norm(values, 0) * std::sqrt(0.99);
    const Eigen::JacobiSVD<Eigen::MatrixXd> svd(values, Eigen::ComputeThinV);
    const Matrix expected = values * svd.matrixV().leftCols(4);
    CHECK(test::compute_max_difference(features.cwiseAbs(), expected.cwiseAbs()) < 1e-3);
}

TEST_CASE("DCA's exported layers give the means of the validation loss") {
    Random random(3, "DCA");
    const Matrix counts = test::draw_sparse_counts(30, 40, random);
    const test::SparseRows rows(counts);
    const nn::CountBatch batch{rows.batch, rows.batch, nn::Row::Zero(30)};
    nn::CountNetwork network({40, 19, 5, false}, random);
    network.train_step(batch, [](auto&&...) {}, {});
    nn::Tensor values = counts.cast<float>().array();
    for (const nn::Affine& layer : network.export_hidden_layers()) {
        values = layer(values).max(0);
    }
    const Matrix means = to_matrix(network.export_mean_layer()(values).exp());
    const auto loss = [](double x, double mean) {
        return compute_reference_count_loss(x, mean, 1, 0);
    };
    CHECK(network.compute_loss(batch, {}) ==
          doctest::Approx(counts.binaryExpr(means, loss).mean()).epsilon(1e-4));
}

TEST_CASE("DCA rejects invalid sizes") {
    CHECK_ERROR(Dca{.bottleneck = 0}.fit(Dataset(Matrix::Ones(3, 3))),
                "`bottleneck` must be at least 1, got 0");
}

} // namespace dca_test
