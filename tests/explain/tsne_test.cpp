#include "support/test.hpp"

#include <satl/explain/detail/tsne_terms.hpp>
#include <satl/explain/tsne.hpp>

namespace tsne_test {
using namespace satl;

TEST_CASE("the tree's repulsion is close to the sum over all pairs") {
    for (const Index count : {2, 33, 500}) {
        const Matrix points = 10 * Random(1, "plane").normal(count, 2);
        Matrix expected = Matrix::Zero(count, 2);
        double total = 0;
        for (Index i = 0; i < count; ++i) {
            for (Index j = 0; j < count; ++j) {
                const Eigen::RowVector2d difference = points.row(i) - points.row(j);
                const double kernel = i == j ? 0 : 1 / (1 + difference.squaredNorm());
                expected.row(i) += kernel * kernel * difference;
                total += kernel;
            }
        }
        const Matrix forces = detail::RepulsionTree(count)
                                  .compute_forces(points.transpose().cast<float>(), {})
                                  .transpose()
                                  .cast<double>();
        CHECK((forces - expected / total).norm() < 0.02 * expected.norm() / total);
    }
}

TEST_CASE("neighbour weights reach the perplexity in any units") {
    for (const double unit : {1e-12, 1.0, 1e12}) {
        const RowVector weights =
            detail::compute_neighbour_weights(unit * RowVector::LinSpaced(90, 1, 9), 30);
        CHECK(weights.sum() == doctest::Approx(1));
        CHECK(std::exp(-(weights.array() * weights.array().log()).sum()) ==
              doctest::Approx(30).epsilon(1e-3));
    }
}

TEST_CASE("clusters stay apart on the map, a small one too") {
    Random random(2, "clusters");
    const Matrix centres = 3 * random.normal(4, 10);
    const auto get_cluster = [](Index i) { return i < 8 ? 3 : i % 3; };
    Matrix points = random.normal(200, 10);
    for (Index i = 0; i < points.rows(); ++i) {
        points.row(i) += centres.row(get_cluster(i));
    }
    const Neighbours neighbours = find_neighbours_within(tsne(points, {.iterations = 300}), 3);
    for (Index i = 0; i < points.rows(); ++i) {
        CHECK(get_cluster(neighbours.indices(i, 2)) == get_cluster(i));
    }
}

TEST_CASE("the map is the same on any number of threads") {
    const Matrix points = Random(3, "points").normal(1100, 3);
    const TsneOptions options{.perplexity = 3, .iterations = 6};
    CHECK(test::compute_max_difference(tsne(points, options, {.threads = 1}),
                                       tsne(points, options, {.threads = 3})) == 0);
}

TEST_CASE("few or equal points give a finite map") {
    for (const Index count : {0, 1, 2, 3, 40}) {
        const Matrix map = tsne(Matrix::Ones(count, 1), {.iterations = 60});
        CHECK(map.rows() == count);
        CHECK(map.allFinite());
    }
    CHECK_ERROR(tsne(Matrix::Constant(3, 2, std::nan(""))), "finite");
    CHECK_ERROR(
        tsne(Matrix::Ones(3, 2), {}, {.on_progress = [](const Progress&) { return false; }}),
        "cancelled");
}

} // namespace tsne_test
