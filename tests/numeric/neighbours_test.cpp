#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/neighbours.hpp>

namespace satl::neighbours_test {

void check_equals_full_sort(const Matrix& queries, const Matrix& points, Index count) {
    const Neighbours neighbours = find_nearest_neighbours(queries, points, count, {.threads = 2});
    for (Index query = 0; query < queries.rows(); ++query) {
        const Vector squares = (points.rowwise() - queries.row(query)).rowwise().squaredNorm();
        const Indices order =
            argsort_by(make_index_range(points.rows()), [&](Index i) { return squares(i); }, count);
        REQUIRE(std::ranges::equal(neighbours.indices.row(query), order));
        REQUIRE(neighbours.squared_distances(query, count - 1) / squares(order.back()) ==
                doctest::Approx(1));
    }
}

TEST_CASE("neighbours equal a full sort, at any scale and far from the origin") {
    Random random(1, "neighbours");
    const Matrix points = random.normal(700, 5);
    const Matrix queries = random.normal(150, 5);
    for (const Index count : {1, 4, 90, 700}) {
        check_equals_full_sort(queries.array() + 1e6, points.array() + 1e6, count);
    }
    check_equals_full_sort(1e-60 * queries, 1e-60 * points, 4);
    check_equals_full_sort(1e60 * queries, 1e60 * points, 4);
    check_equals_full_sort(1e4 * queries, points, 4);
}

TEST_CASE("neighbours are exact in clusters that single precision does not resolve") {
    Random random(2, "neighbours");
    const Matrix centres = random.normal(3, 20);
    check_equals_full_sort(centres.replicate(10, 1) + 1e-6 * random.normal(30, 20),
                           centres.replicate(100, 1) + 1e-6 * random.normal(300, 20), 7);
}

TEST_CASE("neighbours need finite rows of one width") {
    CHECK_ERROR(find_neighbours_within(Matrix::Constant(3, 2, std::nan("")), 1), "finite");
    CHECK_ERROR(find_nearest_neighbours(Matrix::Ones(3, 2), Matrix::Ones(3, 4), 1), "columns");
}

TEST_CASE("a point is not its own neighbour, and ties go to the earlier point") {
    const Neighbours neighbours = find_neighbours_within(Matrix::Ones(3, 2), 5);
    REQUIRE(neighbours.indices.cols() == 2);
    CHECK(neighbours.indices(1, 0) == 0);
    CHECK(neighbours.indices(1, 1) == 2);
    CHECK(find_neighbours_within(Matrix::Ones(1, 2), 5).indices.cols() == 0);
}

} // namespace satl::neighbours_test
