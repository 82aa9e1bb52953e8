#include "support/networks.hpp"

#include <satl/project/detail/neural/gene_input.hpp>
#include <satl/project/detail/neural/layers.hpp>

using namespace satl;
using test::compute_max_difference;
using test::to_matrix;

TEST_CASE("products of any shape equal Eigen's") {
    Random random(1, "shapes");
    for (int iteration = 0; iteration < 40; ++iteration) {
        const nn::Tensor a =
            nn::draw_normal(1 + random.uniform_index(20), 1 + random.uniform_index(20), random);
        const nn::Tensor b = nn::draw_normal(a.cols(), 1 + random.uniform_index(150), random);
        const Matrix expected = to_matrix(a) * to_matrix(b);
        nn::Tensor c = nn::multiply(a, b);
        CHECK(compute_max_difference(to_matrix(c), expected) < 1e-4);
        const nn::Tensor transposed = a.transpose();
        nn::multiply(nn::as_transposed_operand(transposed), b, c, nn::WriteMode::add);
        CHECK(compute_max_difference(to_matrix(c), 2 * expected) < 1e-4);
    }
}

TEST_CASE("noise and dropout have the stated moments") {
    Random random(2, "noise");
    const nn::Tensor noise = nn::draw_normal(300, 300, random);
    CHECK(std::abs(noise.mean()) < 0.02);
    CHECK(std::abs(noise.square().mean() - 1) < 0.02);
    CHECK(std::abs(noise.square().square().mean() - 3) < 0.15);
    const nn::Tensor mask = nn::draw_dropout_mask(300, 300, 0.1, random);
    CHECK(std::abs(mask.mean() - 1) < 0.01);
    CHECK(std::abs((mask == 0).cast<float>().mean() - 0.1) < 0.01);
}

TEST_CASE("the sparse first layer equals a dense one") {
    Random random(3, "first layer");
    for (const Index unit_count : {1, 19, 64, 247}) {
        const Matrix values = test::draw_sparse_counts(1 + random.uniform_index(150),
                                                       1 + random.uniform_index(700), random);
        const nn::Tensor weights = nn::draw_normal(values.cols(), unit_count, random);
        const nn::Tensor gradients = nn::draw_normal(values.rows(), unit_count, random);
        nn::GeneInput layer(weights);
        const nn::Tensor output = layer.forward(test::SparseRows(values).batch, {});
        CHECK(to_matrix(output).isApprox(values * to_matrix(weights), 1e-5));
        Matrix gradient = Matrix::Zero(values.cols(), unit_count);
        const auto accumulate_gradient = [&](nn::Parameter&, Index first, const nn::Tensor& part) {
            gradient.middleRows(first, part.rows()) += to_matrix(part);
        };
        layer.backward(gradients, accumulate_gradient, {});
        CHECK(gradient.isApprox(values.transpose() * to_matrix(gradients), 1e-5));
    }
}

TEST_CASE("batch normalisation tracks its input's moments, and fuses with an adjacent layer") {
    Random random(4, "batches");
    nn::BatchNorm norm(5, 1e-5F, true);
    for (int batch = 0; batch < 50; ++batch) {
        static_cast<void>(norm.forward(3 * nn::draw_normal(200, 5, random) + 7, true));
    }
    const nn::Tensor standardized = norm.forward(nn::Tensor::Constant(1, 5, 10), false);
    CHECK((standardized - 1).abs().maxCoeff() < 0.1);

    test::perturb_parameters({{"scale", &norm.scale}, {"shift", &norm.shift}}, random);
    const nn::Tensor input = nn::draw_normal(9, 5, random);
    const nn::Affine layer{nn::draw_normal(5, 5, random), nn::draw_normal(1, 5, random)};
    CHECK(compute_max_difference(to_matrix(norm.fuse_with_next(layer)(input)),
                                 to_matrix(layer(norm.forward(input, false)))) < 1e-4);
    CHECK(compute_max_difference(
              to_matrix(norm.fuse_with_previous(layer.weights)(input)),
              to_matrix(norm.forward(nn::multiply(input, layer.weights), false))) < 1e-4);
}
