#include "support/networks.hpp"

#include <satl/core/indices.hpp>
#include <satl/project/lpp.hpp>

#include <Eigen/Eigenvalues>

using namespace satl;

namespace lpp_test {

/// With the whole graph as a matrix, and Eigen's generalised solver.
Matrix compute_dense_axes(const Matrix& x, Index neighbours, Index count) {
    Matrix graph = Matrix::Zero(x.rows(), x.rows());
    for (Index i = 0; i < x.rows(); ++i) {
        const Indices order = argsort_by(make_index_range(x.rows()),
                                         [&](Index j) { return (x.row(i) - x.row(j)).norm(); });
        for (Index rank = 0; rank <= std::min(neighbours, x.rows() - 1); ++rank) {
            graph(i, order[rank]) = graph(order[rank], i) = 1;
        }
    }
    const Matrix degrees = graph.rowwise().sum().asDiagonal();
    const Eigen::MatrixXd laplacian_form = x.transpose() * Matrix(degrees - graph) * x;
    const Eigen::MatrixXd degree_form = x.transpose() * degrees * x;
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> solver(laplacian_form,
                                                                           degree_form);
    return solver.eigenvectors().leftCols(count).colwise().normalized();
}

/// Each column may have either sign.
double compute_column_difference(const Matrix& a, const Matrix& b) {
    const RowVector signs = a.cwiseProduct(b).colwise().sum().cwiseSign();
    return test::compute_max_difference(a * signs.asDiagonal(), b);
}

TEST_CASE("LPP's axes equal a dense solution") {
    Random random(1, "LPP");
    for (int iteration = 0; iteration < 6; ++iteration) {
        const Matrix points =
            random.normal(60 + random.uniform_index(60), 6 + random.uniform_index(25));
        const Index neighbours = 1 + random.uniform_index(8);
        CHECK(compute_column_difference(compute_lpp_axes(points, neighbours, 4),
                                        compute_dense_axes(points, neighbours, 4)) < 1e-6);
    }
}

TEST_CASE("on a disconnected graph, LPP's first axis separates the connected components") {
    Matrix points = Random(2, "LPP").normal(80, 5);
    points.col(3).head(40).array() += 50;
    points.col(3).tail(40).array() -= 50;
    const Matrix axes = compute_lpp_axes(points, 4, 3);
    CHECK(compute_column_difference(axes, compute_dense_axes(points, 4, 3)) < 1e-6);
    const Vector first = points * axes.col(0);
    CHECK((first.head(40) * first.tail(40).transpose()).maxCoeff() < 0);
}

TEST_CASE("directions in which no point varies are not among LPP's axes") {
    Matrix points = Matrix::Zero(50, 6);
    points.leftCols(3) = Random(3, "LPP").normal(50, 3);
    const Matrix axes = compute_lpp_axes(points, 4, 5);
    REQUIRE(axes.cols() == 3);
    CHECK(compute_column_difference(axes.topRows(3), compute_dense_axes(points.leftCols(3), 4, 3)) <
          1e-6);
}

TEST_CASE("Lpp projects the leading principal components, and reports the variances") {
    Random random(4, "LPP");
    const Dataset data(test::draw_sparse_counts(90, 120, random));
    const Matrix components = Pca{20}.fit(data).transform(data);
    const LinearProjection fitted = Lpp{.components = 5, .rank = 20}.fit(data);
    const Matrix features = fitted.transform(data);
    CHECK(compute_column_difference(features, components * compute_dense_axes(components, 4, 5)) <
          2e-5);
    CHECK(fitted.loadings().variances.isApprox(features.colwise().squaredNorm().transpose() / 89,
                                               1e-6));
    CHECK_ERROR((Lpp{.components = 5, .rank = 4}.fit(data)), "`rank` must be at least 5, got 4");
    CHECK_ERROR(Lpp{.neighbours = 0}.fit(data), "`neighbours` must be at least 1, got 0");
}

} // namespace lpp_test
