#include "support/test.hpp"

#include <satl/core/dataset.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/moments.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/quantile.hpp>

namespace satl::moments_test {

Matrix compute_full_covariance(const Moments& moments) {
    const auto [lower, ranks] = moments.compute_covariance();
    Matrix covariance(lower.rows(), lower.cols());
    for (Index i = 0; i < lower.rows(); ++i) {
        for (Index j = 0; j < lower.cols(); ++j) {
            covariance(i, j) = lower(std::max(ranks[i], ranks[j]), std::min(ranks[i], ranks[j]));
        }
    }
    return covariance;
}

TEST_CASE("dense and sparse batches give the textbook mean and covariance, on any threads") {
    for (const Index width : {1, 64, 65, 200}) {
        // The columns range from full to empty, in random order.
        Random random(width, "moments");
        Matrix rows = random.normal(300, width);
        rows.rowwise() += RowVector(2 * random.normal(1, width));
        rows = rows.cwiseMax(0);
        const Matrix centred = rows.rowwise() - rows.colwise().mean();
        const Matrix expected = multiply_transpose_by(centred, centred) / 299;

        Moments dense(width);
        Moments threaded(width);
        Moments sparse(width);
        for (const RowRange range : {RowRange{0, 30}, RowRange{30, 270}}) {
            dense.add(rows.middleRows(range.first, range.count), {.threads = 1});
            threaded.add(rows.middleRows(range.first, range.count), {.threads = 3});
            sparse.add(std::vector{Dataset(rows).read(range)});
        }
        for (const Moments& moments : {dense, sparse}) {
            CHECK(test::compute_max_difference(moments.mean(), rows.colwise().mean()) < 1e-6);
            CHECK(test::compute_max_difference(compute_full_covariance(moments), expected) < 1e-4);
        }
        CHECK(compute_full_covariance(threaded) == compute_full_covariance(dense));
    }
    CHECK_ERROR(Moments(3).compute_covariance(), "at least 1 row");
}

TEST_CASE("an outlier moves neither the median nor the robust deviation") {
    const RobustSpread spread = compute_robust_spread({1, 2, 3, 4, 1e9});
    CHECK(spread.median == 3);
    CHECK(spread.deviation == doctest::Approx(1.4826));
}

} // namespace satl::moments_test
