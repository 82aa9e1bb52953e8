#include "support/networks.hpp"

#include <satl/project/detail/networks/topic_network.hpp>
#include <satl/project/sc_etm.hpp>

using namespace satl;

namespace sc_etm_test {
using test::add_row;
using test::to_matrix;

Matrix apply_softmax(const Matrix& logits) {
    const Matrix exponentials = (logits.colwise() - logits.rowwise().maxCoeff()).array().exp();
    return exponentials.rowwise().sum().cwiseInverse().asDiagonal() * exponentials;
}

double compute_reconstruction_loss(const test::Weights& weights, const Matrix& proportions,
                                   const Matrix& codes) {
    const Matrix rates = apply_softmax(apply_softmax(codes) * weights.at("topics") *
                                       weights.at("genes").transpose());
    return -(proportions.array() * rates.array().log()).sum() / static_cast<double>(codes.rows());
}

double compute_reference_loss(const test::Weights& weights, const Matrix& proportions,
                              const nn::TopicNoise& noise, double kl_weight) {
    Matrix hidden =
        add_row(proportions * weights.at("input"), weights.at("input_bias")).cwiseMax(0);
    hidden = test::apply_batch_norm(hidden, 1e-5) * weights.at("scale").row(0).asDiagonal();
    hidden = add_row(hidden, weights.at("shift")).cwiseProduct(to_matrix(noise.dropout));
    const Matrix heads = add_row(hidden * weights.at("heads"), weights.at("head_bias"));
    const Eigen::ArrayXXd mean = heads.leftCols(heads.cols() / 2);
    const Eigen::ArrayXXd deviation = heads.rightCols(mean.cols()).array().max(-10).min(10).exp();
    const double divergence =
        0.5 * (mean.square() + deviation.square() - 1 - 2 * deviation.log()).sum();
    return compute_reconstruction_loss(weights, proportions,
                                       mean + deviation * to_matrix(noise.normal).array()) +
           kl_weight * divergence / static_cast<double>(mean.rows());
}

/// As with variable genes, the proportions of a cell add up to less than 1.
Matrix draw_proportions(Index cell_count, Index gene_count, Random& random) {
    const Matrix counts = test::draw_sparse_counts(cell_count, gene_count, random);
    return (counts.rowwise().sum().array() + 20).inverse().matrix().asDiagonal() * counts;
}

TEST_CASE("scETM's loss and gradients agree with the formulas and their finite differences") {
    Random random(1, "scETM");
    // Shapes with a remainder everywhere: one of several chunks, one of several tiles per group.
    for (const auto& [cell_count, gene_count] : {std::pair{70, 80}, {5, 660}}) {
        const nn::TopicShape shape{gene_count, 19, 5, 7};
        const Matrix proportions = draw_proportions(cell_count, gene_count, random);
        const test::SparseRows rows(proportions);
        const auto noise = nn::TopicNoise::draw(cell_count, shape, random);
        nn::TopicNetwork network(shape, random);
        // One deviation lies beyond its limit.
        network.parameters().at("head_bias")->value(0, 9) = -20;
        test::check_training_step(
            network.parameters(), test::perturb_parameters(network.parameters(), random),
            [&](const nn::UpdateFunction& update) {
                return network.train_step(rows.batch, noise, 0.1F, update, {});
            },
            [&](const test::Weights& weights) {
                return compute_reference_loss(weights, proportions, noise, 0.1);
            },
            random);
    }
}

TEST_CASE("scETM's exported encoder gives the codes of the validation loss") {
    Random random(2, "scETM");
    const nn::TopicShape shape{90, 19, 5, 7};
    const Matrix proportions = draw_proportions(30, shape.genes, random);
    const test::SparseRows rows(proportions);
    nn::TopicNetwork network(shape, random);
    nn::Adam adam(network.parameters());
    network.train_step(rows.batch, nn::TopicNoise::draw(30, shape, random), 0,
                       adam.make_update(1e-3), {});
    const test::Weights weights = test::perturb_parameters(network.parameters(), random);
    const std::vector<nn::Affine> layers = network.export_encoder();
    const nn::Tensor codes = layers[1](layers[0](proportions.cast<float>().array()).max(0));
    CHECK(network.compute_loss(rows.batch, {}) ==
          doctest::Approx(compute_reconstruction_loss(weights, proportions, to_matrix(codes)))
              .epsilon(1e-4));
}

TEST_CASE("scETM rejects invalid sizes") {
    const Dataset data(Matrix::Ones(3, 3));
    CHECK_ERROR(ScEtm{.topics = 0}.fit(data), "`topics` must be at least 1, got 0");
    CHECK_ERROR(ScEtm{.kl_weight = -1}.fit(data), "`kl_weight` must be in [0, inf), got -1");
}

} // namespace sc_etm_test
