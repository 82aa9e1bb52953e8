// A custom AlignmentSolver: ridge regression of each species' features on the class indicators.
#include <satl/evaluate/simulate.hpp>
#include <satl/label/two_step.hpp>
#include <satl/metrics/masking.hpp>
#include <satl/metrics/scores.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <Eigen/Cholesky>

#include <iostream>

struct RidgeSolver {
    /// One axis per type that is labelled in both species.
    [[nodiscard]] static satl::Projections solve(const satl::ClassMoments& source,
                                                 const satl::ClassMoments& target, double alpha) {
        const satl::Indices shared_types = satl::find_shared_types(source, target);
        satl::Vector weights = satl::Vector::Zero(source.classes());
        weights(shared_types).setOnes();
        const auto fit_regression = [&](const satl::ClassMoments& moments) -> satl::Matrix {
            satl::Matrix gram = moments.sum_second_moments(weights);
            gram.diagonal().array() += alpha * moments.counts.dot(weights);
            const satl::Matrix sums = satl::take_rows(moments.sums, shared_types);
            return gram.llt().solve(sums.transpose());
        };
        return {fit_regression(source), fit_regression(target),
                satl::Vector::Ones(std::ssize(shared_types))};
    }
};
static_assert(satl::AlignmentSolver<RidgeSolver>);

int main() {
    const auto tissue = satl::Tissue::random(6);
    const auto mouse = satl::simulate(tissue, {.species = "mouse"});
    const auto human = satl::simulate(tissue, {.species = "human"});
    const auto human_labels = satl::masked(human.labels, {"type_3"});

    const satl::Pipeline pipeline{satl::Pca{}, satl::Pca{}, satl::TwoStep{}, RidgeSolver{}};
    const auto result = pipeline.fit(mouse.data, mouse.labels, human.data, human_labels);

    std::cout << "recall of type_3: " << satl::recalls(human.labels, result.labels)["type_3"]
              << '\n';
}
