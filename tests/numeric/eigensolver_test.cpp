#include "support/test.hpp"

#include <satl/core/random.hpp>
#include <satl/numeric/detail/cholesky.hpp>
#include <satl/numeric/eigensolver.hpp>

#include <Eigen/Eigenvalues>

namespace satl::eigensolver_test {

void check_against_dense(const Eigen::MatrixXd& matrix, Index count) {
    const Eigenpairs pairs = compute_top_eigenpairs(matrix, count);
    const Vector expected = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(matrix).eigenvalues();
    const double tolerance = 1e-7 * (1 + matrix.norm());
    CHECK((pairs.values - expected.tail(count).reverse()).norm() < tolerance);
    CHECK((matrix * pairs.vectors - pairs.vectors * pairs.values.asDiagonal()).norm() < tolerance);
    CHECK((pairs.vectors.transpose() * pairs.vectors).isIdentity(1e-7));
}

Eigen::MatrixXd make_gram_matrix(Index size, Index rank, Random& random) {
    const Eigen::MatrixXd factor = random.normal(size, rank);
    return factor * factor.transpose();
}

Eigen::MatrixXd make_cycle_laplacian(Index size) {
    Eigen::MatrixXd laplacian = 2 * Eigen::MatrixXd::Identity(size, size);
    for (Index i = 0; i < size; ++i) {
        laplacian(i, (i + 1) % size) = laplacian((i + 1) % size, i) = -1;
    }
    return laplacian;
}

TEST_CASE("the top eigenpairs equal the dense solver's at any rank") {
    Random random(1, "eigensolver");
    for (int trial = 0; trial < 60; ++trial) {
        CAPTURE(trial);
        const Index size = 2 + random.uniform_index(50);
        const Index rank = 1 + random.uniform_index(trial % 2 == 0 ? 3 : size);
        check_against_dense(make_gram_matrix(size, rank, random),
                            1 + random.uniform_index(std::min<Index>(size, 10)));
    }
}

TEST_CASE("a 1 × 1 matrix is its own eigenvalue") {
    for (const double value : {0.0, 2.5}) {
        check_against_dense(Eigen::MatrixXd::Constant(1, 1, value), 1);
    }
}

TEST_CASE("repeated eigenvalues and the zero matrix are solved correctly") {
    for (const Index count : {3, 5}) {
        check_against_dense(make_cycle_laplacian(20), count);
        check_against_dense(make_cycle_laplacian(60), count);
        check_against_dense(Eigen::MatrixXd::Zero(20, 20), count);
    }
}

TEST_CASE("Lanczos solves a well-posed problem without the fallback") {
    Random random(2, "eigensolver");
    CHECK_FALSE(compute_top_eigenpairs(make_gram_matrix(80, 80, random), 9).is_dense_solution);
}

TEST_CASE("single precision agrees with the dense solver, from the lower triangle alone") {
    Random random(5, "eigensolver");
    for (const Index rank : {3, 40, 150}) {
        const Eigen::MatrixXd matrix = make_gram_matrix(131, rank, random);
        Eigen::MatrixXf lower = matrix.cast<float>();
        lower.triangularView<Eigen::StrictlyUpper>().setConstant(std::nanf(""));
        const Eigenpairs pairs = approximate_top_eigenpairs(lower, 10);
        const Vector values = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(matrix).eigenvalues();
        CHECK((pairs.values - values.tail(10).reverse()).norm() < 1e-5 * matrix.norm());
        CHECK((matrix * pairs.vectors - pairs.vectors * pairs.values.asDiagonal()).norm() <
              1e-3 * matrix.norm());
    }
}

TEST_CASE("the check detects a wrong value or vector") {
    Random random(6, "eigensolver");
    const Eigen::MatrixXd matrix = make_gram_matrix(60, 60, random);
    const Eigenpairs expected = compute_top_eigenpairs(matrix, 5);
    for (Index i = 0; i < 5; ++i) {
        Eigenpairs pairs = expected;
        pairs.values(i) *= 1.0001;
        CHECK_FALSE(are_top_eigenpairs(matrix, pairs));
        pairs = expected;
        pairs.vectors.col(i).swap(pairs.vectors.col((i + 1) % 5));
        CHECK_FALSE(are_top_eigenpairs(matrix, pairs));
    }
}

TEST_CASE("the check detects a skipped eigenvalue, which leaves no residual") {
    const Eigen::MatrixXd matrix = Eigen::Vector4d(4, 3, 2, 1).asDiagonal();
    Eigenpairs pairs{Eigen::Vector2d(4, 3), Eigen::MatrixXd::Identity(4, 2)};
    CHECK(are_top_eigenpairs(matrix, pairs));
    pairs.values(1) = 2;
    pairs.vectors.col(1) = Vector::Unit(4, 2);
    CHECK_FALSE(are_top_eigenpairs(matrix, pairs));
}

TEST_CASE("the check detects a skipped copy of an eigenvalue next to a dense spectrum") {
    constexpr Index size = 300;
    Vector spectrum = Vector::LinSpaced(size, 1, 0);
    spectrum(1) = spectrum(2) = 0.9901;
    const Eigen::MatrixXd matrix = spectrum.asDiagonal();
    Eigenpairs pairs{spectrum.head(2), Eigen::MatrixXd::Identity(size, 2)};
    CHECK(are_top_eigenpairs(matrix, pairs));
    pairs = {Eigen::Vector3d(1, spectrum(1), spectrum(3)), Eigen::MatrixXd::Identity(size, 3)};
    pairs.vectors.col(2) = Vector::Unit(size, 3);
    CHECK_FALSE(are_top_eigenpairs(matrix, pairs));
}

TEST_CASE("a matrix of several blocks has the same eigenpairs on any number of threads") {
    Random random(4, "eigensolver");
    const Eigen::MatrixXd matrix = make_gram_matrix(531, 20, random);
    for (const Index count : {5, 20}) {
        const Eigenpairs pairs = compute_top_eigenpairs(matrix, count, {.threads = 3});
        CHECK_FALSE(pairs.is_dense_solution);
        CHECK(pairs.vectors == compute_top_eigenpairs(matrix, count).vectors);
    }
}

TEST_CASE("the Cholesky factor solves a system of several panels, or reports indefiniteness") {
    Random random(3, "eigensolver");
    Matrix matrix = make_gram_matrix(150, 170, random);
    const Matrix expected = random.normal(1, 150);
    Matrix solution = multiply(expected, matrix);
    if (const auto factor = detail::CholeskyFactor::factorize(matrix)) {
        factor->solve_lower(solution.data());
        factor->solve_upper(solution.data());
    }
    CHECK(test::compute_max_difference(solution, expected) < 1e-9);
    matrix(140, 140) = 1;
    CHECK_FALSE(detail::CholeskyFactor::factorize(matrix).has_value());
}

} // namespace satl::eigensolver_test
