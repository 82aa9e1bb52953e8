#include "support/networks.hpp"

#include <satl/project/detail/neural/optimizers.hpp>

using namespace satl;
using test::to_matrix;

TEST_CASE("Adam follows its formula on the given rows alone") {
    Random random(1, "Adam");
    nn::Parameter parameter{nn::Tensor::Zero(5, 11)};
    nn::Adam adam({{"", &parameter}});
    Eigen::ArrayXXd value = Eigen::ArrayXXd::Zero(3, 11);
    Eigen::ArrayXXd mean = value;
    Eigen::ArrayXXd square = value;
    for (int step = 1; step <= 30; ++step) {
        const nn::Tensor gradient = nn::draw_normal(3, 11, random);
        adam.make_update(0.01)(parameter, 2, gradient);
        mean = 0.9 * mean + 0.1 * gradient.cast<double>();
        square = 0.999 * square + 0.001 * gradient.cast<double>().square();
        value -= 0.01 * mean / (1 - std::pow(0.9, step)) /
                 ((square / (1 - std::pow(0.999, step))).sqrt() + 1e-8);
    }
    CHECK(test::compute_max_difference(to_matrix(parameter.value.bottomRows(3)), value.matrix()) <
          1e-5);
    CHECK(parameter.value.topRows(2).isZero(0));
}

TEST_CASE("RMSprop follows its formula, with gradients clipped") {
    Random random(2, "RMSprop");
    nn::Parameter parameter{nn::Tensor::Zero(3, 11)};
    const nn::RmsProp optimizer({{"", &parameter}});
    Eigen::ArrayXXd value = Eigen::ArrayXXd::Zero(3, 11);
    Eigen::ArrayXXd square = value;
    for (int step = 0; step < 30; ++step) {
        const nn::Tensor gradient = 5 * nn::draw_normal(3, 11, random);
        optimizer.make_update(0.01)(parameter, 0, gradient);
        const Eigen::ArrayXXd clipped = gradient.cast<double>().max(-5).min(5);
        square = 0.9 * square + 0.1 * clipped.square();
        value -= 0.01 * clipped / (square.sqrt() + 1e-7);
    }
    CHECK(test::compute_max_difference(to_matrix(parameter.value), value.matrix()) < 1e-5);
}
