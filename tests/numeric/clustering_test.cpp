#include "support/test.hpp"

#include <satl/numeric/clustering.hpp>
#include <satl/numeric/sampling.hpp>
#include <satl/numeric/whitening.hpp>

#include <numeric>

namespace satl::clustering_test {

TEST_CASE("whitening makes a skewed group round, and lifts the origin by its radius") {
    Random random(2, "whitening");
    const Matrix rows = multiply(random.normal(300, 2), Matrix{{2, 1}, {0, 1}});
    const std::vector<Indices> groups{make_index_range(300), {}};
    const SphereMap map = fit_whitening(rows, groups, 1e-6, 0.5);
    Matrix whitened = multiply(rows, map.axes).rowwise() - map.origin;
    const Matrix moments = multiply_transpose_by(whitened, whitened) / 300;
    CHECK(moments(1, 1) == doctest::Approx(moments(0, 0)).epsilon(0.05));
    CHECK(std::abs(moments(0, 1)) < 0.03 * moments(0, 0));
    CHECK(moments(2, 2) == doctest::Approx(0.25 * (moments(0, 0) + moments(1, 1))));
    CHECK(fit_whitening(Matrix::Ones(300, 2), groups, 0.1, 0.5)(rows).allFinite());
}

TEST_CASE("the farthest seed finds a lone point, and equal points share one centre") {
    Random random(3, "seeds");
    Matrix points = Matrix::Zero(50, 3);
    points.col(0).setOnes();
    points.row(17) = RowVector::Unit(3, 2);
    const Matrix centres =
        run_spherical_kmeans(points, seed_centres(points, points.topRows(1), 0, 5, random), 2);
    CHECK(test::compute_max_difference(centres, Matrix{{1, 0, 0}, {0, 0, 1}}) < 1e-12);
    CHECK(find_nearest_centres(points, centres).centres[17] == 1);
}

TEST_CASE("whitening can even out the scatter between groups too") {
    Matrix rows = Random(6, "between").normal(600, 2);
    rows.bottomRows(300).col(0).array() += 6;
    const std::vector groups{make_index_range(300),
                             indices_where(600, [](Index i) { return i >= 300; })};
    const auto compute_scale_ratio = [&](double between_weight) {
        const Matrix axes = fit_whitening(rows, groups, 1e-9, 0, between_weight).axes;
        return axes.row(1).squaredNorm() / axes.row(0).squaredNorm();
    };
    // The centres add a variance of 3² to the 1 within the groups.
    CHECK(compute_scale_ratio(0) == doctest::Approx(1).epsilon(0.1));
    CHECK(compute_scale_ratio(1) == doctest::Approx(10).epsilon(0.15));
}

TEST_CASE("a stratified sample keeps small strata whole, and its weights add up") {
    Random random(4, "strata");
    const std::vector<Indices> strata{{1000, 1001}, {}, make_index_range(980)};
    const WeightedSample sample = draw_stratified_sample(strata, 100, random);
    CHECK(sample.items.size() == 100);
    CHECK(sample.items[0] + sample.items[1] == 2001);
    CHECK(std::accumulate(sample.weights.begin(), sample.weights.end(), 0.0) ==
          doctest::Approx(982));
}

TEST_CASE("weighted draws follow the weights") {
    Random random(5, "draws");
    Vector counts = Vector::Zero(4);
    for (int draw = 0; draw < 4000; ++draw) {
        ++counts(draw_weighted_index(Vector{{0, 3, 0, 1}}, random));
    }
    CHECK(counts(0) + counts(2) == 0);
    CHECK(counts(1) == doctest::Approx(3000).epsilon(0.04));
}

} // namespace satl::clustering_test
