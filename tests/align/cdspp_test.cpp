#include "support/test.hpp"

#include <satl/align/align.hpp>
#include <satl/align/cdspp.hpp>
#include <satl/align/choose_alpha.hpp>
#include <satl/align/detail/cdspp_problem.hpp>
#include <satl/core/random.hpp>

#include <Eigen/Eigenvalues>

#include <list>
#include <ranges>

namespace satl::cdspp_test {

constexpr Code classes = 5;

/// `rank` below `width` makes the features linearly dependent.
LabelledRows make_random_cells(Index count, Index width, Index rank, Code labelled_class_count,
                               Random& random) {
    const Matrix centres = 2 * random.normal(classes, rank);
    LabelledRows cells{random.normal(count, rank)};
    for (Index cell = 0; cell < count; ++cell) {
        cells.types.push_back(static_cast<Code>(
            cell < labelled_class_count ? cell : random.uniform_index(labelled_class_count)));
        cells.rows.row(cell) += centres.row(cells.types.back());
    }
    cells.rows = normalize_rows(cells.rows * random.normal(rank, width));
    return cells;
}

Matrix make_same_label_matrix(const Codes& rows, const Codes& columns) {
    Matrix is_same_label(rows.size(), columns.size());
    for (Index i = 0; i < is_same_label.rows(); ++i) {
        for (Index j = 0; j < is_same_label.cols(); ++j) {
            is_same_label(i, j) = rows[i] == columns[j] ? 1 : 0;
        }
    }
    return is_same_label;
}

/// The paper's A and B, from its cell × cell matrices.
std::pair<Matrix, Matrix> build_literal_problem(const LabelledRows& source,
                                                const LabelledRows& target, double alpha) {
    const auto build_block = [&](const LabelledRows& own, const LabelledRows& other) -> Matrix {
        const Matrix within = make_same_label_matrix(own.types, own.types);
        Matrix laplacian = -within;
        laplacian.diagonal() += within.rowwise().sum() +
                                make_same_label_matrix(own.types, other.types).rowwise().sum() / 2;
        return own.rows.transpose() * laplacian * own.rows;
    };
    const Index upper = source.rows.cols();
    const Index lower = target.rows.cols();
    Matrix a = Matrix::Zero(upper + lower, upper + lower);
    Matrix b = alpha * Matrix::Identity(upper + lower, upper + lower);
    const Matrix cross =
        source.rows.transpose() * make_same_label_matrix(source.types, target.types) * target.rows;
    a.topRightCorner(upper, lower) = cross;
    a.bottomLeftCorner(lower, upper) = cross.transpose();
    b.topLeftCorner(upper, upper) += build_block(source, target);
    b.bottomRightCorner(lower, lower) += build_block(target, source);
    return {a, b};
}

TEST_CASE("the closed form equals the literal problem, rank-deficient or not") {
    Random random(1, "cdspp");
    for (int trial = 0; trial < 60; ++trial) {
        CAPTURE(trial);
        const auto make_species = [&](Code labelled_class_count) {
            const Index width = 2 + random.uniform_index(25);
            const Index rank =
                trial % 2 == 0 ? width : 2 + random.uniform_index(std::min<Index>(3, width - 1));
            return make_random_cells(classes + random.uniform_index(50), width, rank,
                                     labelled_class_count, random);
        };
        const LabelledRows source = make_species(classes);
        const LabelledRows target =
            make_species(static_cast<Code>(2 + random.uniform_index(classes - 1)));
        const double alpha = alpha_grid.at(trial % alpha_grid.size());
        const auto [a, b] = build_literal_problem(source, target, alpha);
        const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> oracle(a, b);

        const Projections actual = CdsppSolver::solve(
            TrainingSet(source, classes).moments(), TrainingSet(target, classes).moments(), alpha);
        const Index axes = actual.eigenvalues.size();
        REQUIRE(axes ==
                (oracle.eigenvalues().array() > 1e-9 * oracle.eigenvalues().maxCoeff()).count());
        CHECK((actual.eigenvalues - oracle.eigenvalues().tail(axes).reverse()).norm() < 1e-8);
        Matrix stacked(a.rows(), axes);
        stacked << actual.source, actual.target;
        const Matrix expected = oracle.eigenvectors().rightCols(axes);
        CHECK(test::compute_max_difference(stacked * stacked.transpose(),
                                           expected * expected.transpose()) < 1e-6);
    }
}

TEST_CASE("class centres are the unit means of both species' centred unit projections") {
    Random random(2, "cdspp");
    const LabelledRows source = make_random_cells(37, 9, 9, classes, random);
    const LabelledRows target = make_random_cells(21, 6, 6, 3, random);
    const Alignment alignment = align({source, classes}, {target, classes}, {}).alignment;

    Matrix points(58, alignment.centres.cols());
    points << source.rows * alignment.source.axes, target.rows * alignment.target.axes;
    points = normalize_rows(points.rowwise() - points.colwise().mean());
    Codes types = source.types;
    types.append_range(target.types);
    CHECK(test::compute_max_difference(
              alignment.centres,
              normalize_rows(make_same_label_matrix({0, 1, 2, 3, 4}, types) * points)) < 1e-10);
}

TEST_CASE("relabelling gives the moments of a new training set") {
    Random random(3, "cdspp");
    LabelledRows cells = make_random_cells(40, 7, 7, classes, random);
    TrainingSet relabelled(cells, classes);
    for (Code& type : cells.types) {
        type = static_cast<Code>(random.uniform_index(classes)) - 1;
    }
    relabelled.relabel(cells.types);
    const TrainingSet expected(cells, classes);
    CHECK(relabelled.moments().counts == expected.moments().counts);
    CHECK(test::compute_max_difference(relabelled.moments().sums, expected.moments().sums) < 1e-12);
    for (Code type = 0; type < classes; ++type) {
        const Vector weights = Vector::Unit(classes, type);
        CHECK(test::compute_max_difference(relabelled.moments().sum_second_moments(weights),
                                           expected.moments().sum_second_moments(weights)) < 1e-12);
    }
}

TEST_CASE("balancing brings every class to one size, from a single cell up") {
    const Matrix rows = normalize_rows(Random(4, "cdspp").normal(34, 5));
    Codes types(30, 0);
    types.insert(types.end(), {1, 2, 2, no_code});
    const LabelledRows balanced = balance(rows, types, 4, 10, 0);
    const auto members = group_indices(balanced.types, 4);
    CHECK(balanced.rows.rows() == 30);
    CHECK(members[2].size() == 10);
    CHECK(test::compute_max_difference(take_rows(balanced.rows, members[1]),
                                       rows.row(30).replicate(10, 1)) < 1e-12);
    // Each new cell lies on the arc between the two real ones.
    const auto compute_angle = [](const RowVector& a, const RowVector& b) {
        return std::acos(std::min(1.0, a.dot(b)));
    };
    for (const Index cell : members[2]) {
        const RowVector synthetic_row = balanced.rows.row(cell);
        CHECK(compute_angle(rows.row(31), synthetic_row) +
                  compute_angle(synthetic_row, rows.row(32)) ==
              doctest::Approx(compute_angle(rows.row(31), rows.row(32))));
    }
    CHECK(balance(rows, types, 4, 0, 0).rows == rows.topRows(33));
}

TEST_CASE("cross-validation scores each alpha as refitting from scratch does") {
    Random random(5, "cdspp");
    const LabelledRows source = make_random_cells(80, 8, 8, classes, random);
    // With one cell per type, a fold holds exactly one type, so the oracle needs no folds.
    const LabelledRows target = make_random_cells(classes, 6, 6, classes, random);
    const Vector actual = compute_alpha_scores({source, classes}, {target, classes}, {});
    for (Index i = 0; i < actual.size(); ++i) {
        double correct_count = 0;
        for (Code held_out = 0; held_out < classes; ++held_out) {
            LabelledRows training = target;
            training.types[held_out] = no_code;
            const AlignmentFit fit =
                align({source, classes}, {training, classes}, {.alpha = alpha_grid.at(i)});
            correct_count += fit.find_nearest_centres({held_out, 1}).types[0] == held_out ? 1 : 0;
        }
        CHECK(actual(i) == doctest::Approx(correct_count / classes));
    }
}

TEST_CASE("Spectra solves full-rank problems, with the result of the dense solver") {
    Random random(6, "cdspp");
    for (const Index width : {7, 50, 150}) {
        const TrainingSet source(make_random_cells(300, width, width, classes, random), classes);
        const TrainingSet target(make_random_cells(200, 40, 40, 4, random), classes);
        const detail::CdsppProblem problem(source.moments(), target.moments(), {0, 1, 2, 3}, 1);
        auto actual = problem.solve_with_lanczos().value_or(detail::EigenpairRows{});
        auto expected = problem.solve_densely();
        detail::normalize_signs(actual.vectors);
        detail::normalize_signs(expected.vectors);
        CHECK(test::compute_max_difference(actual.values, expected.values) < 1e-10);
        CHECK(test::compute_max_difference(actual.vectors, expected.vectors) < 1e-7);
    }
}

TEST_CASE("class moments reject invalid arguments") {
    ClassMoments moments(11, 3);
    CHECK_ERROR(moments.add(no_code, Matrix::Ones(1, 3)), "type must be in [0, 11), got -1");
    CHECK_ERROR(moments.add(11, Matrix::Ones(1, 3)), "got 11");
    CHECK_ERROR(moments.add(0, Matrix::Ones(1, 4)), "rows must have 3 columns, got 4");
    CHECK_ERROR(moments.remove(0, Matrix::Ones(1, 3)), "cannot remove 1 rows from class 0");
    CHECK_ERROR(CdsppSolver::solve(moments, ClassMoments(6, 3), 1), "got 11 and 6");
    CHECK_ERROR(CdsppSolver::solve(moments, moments, 1), "no type is labelled in both");
    moments.add(0, Matrix::Zero(2, 3));
    CHECK_ERROR(CdsppSolver::solve(moments, moments, 1), "zero or uncorrelated");
}

TEST_CASE("the moments of many wide classes take the memory of their rows") {
    Random random(7, "cdspp");
    ClassMoments wide(200, 2048);
    const Matrix wide_rows = random.normal(3, 2048);
    for (Code type = 0; type < 200; ++type) {
        wide.add(type, wide_rows);
    }
    CHECK(wide.count_bytes() == 200 * 3 * 2048 * 8);

    // Class 0 keeps its rows, and class 1 exceeds the size of a triangle.
    ClassMoments moments(4000, 140);
    const Matrix rows = random.normal(100, 140);
    moments.add(0, rows.topRows(20));
    moments.remove(0, rows.topRows(5));
    moments.add(1, rows.topRows(50));
    moments.add(1, rows.bottomRows(50));
    moments.remove(1, rows.topRows(20));
    const Matrix expected = multiply_transpose_by(rows.bottomRows(95), rows.bottomRows(95));
    CHECK(test::compute_max_difference(moments.sum_second_moments(Vector::Constant(4000, 2)),
                                       2 * expected) < 1e-10);
}

TEST_CASE("a huge balance interpolates a bounded number of rows") {
    const Matrix rows = normalize_rows(Random(8, "cdspp").normal(4, 3));
    CHECK(balance(rows, {0, 0, 1, 1}, 2, 100'000, 0).rows.rows() == 2000);
    CHECK_ERROR(balance(rows, {0, 0, 1, 1}, 2, -1, 0), "balance must be in [0, 100000], got -1");
    CHECK_ERROR(balance(rows, {0, 0, 1, 2}, 2, 5, 0), "types must be in [0, 2) or no_code, got 2");
}

TEST_CASE("with many types, cross-validation holds out ten groups") {
    constexpr Code type_count = 20;
    Random random(9, "cdspp");
    LabelledRows source{normalize_rows(random.normal(type_count, 4))};
    for (Code type = 0; type < type_count; ++type) {
        source.types.push_back(type);
    }
    const LabelledRows target{normalize_rows(source.rows + 0.3 * random.normal(type_count, 4)),
                              source.types};
    double correct_count = 0;
    for (Code group = 0; group < 10; ++group) {
        LabelledRows training = target;
        training.types[group] = training.types[group + 10] = no_code;
        const Codes predicted = align({source, type_count}, {training, type_count}, {})
                                    .find_nearest_centres({0, type_count})
                                    .types;
        correct_count += (predicted[group] == group ? 1 : 0);
        correct_count += (predicted[group + 10] == group + 10 ? 1 : 0);
    }
    CHECK(correct_count > 0);
    CHECK(compute_alpha_scores({source, type_count}, {target, type_count}, {})(0) ==
          doctest::Approx(correct_count / type_count));
}

struct ConstantSolver {
    Projections projections;

    [[nodiscard]] Projections solve(const ClassMoments& /*source*/, const ClassMoments& /*target*/,
                                    double /*alpha*/) const {
        return projections;
    }
};

TEST_CASE("Cdspp takes any dense expression and any range of integer labels") {
    Random random(10, "cdspp");
    const LabelledRows source = make_random_cells(90, 9, 9, classes, random);
    const LabelledRows target = make_random_cells(60, 6, 6, 4, random);
    const AlignmentFit expected = align({source, classes}, {target, classes}, {.alpha = 0.1});

    const auto to_label = [](Code type) { return 100 + 7 * type; };
    const auto target_labels =
        target.types | std::views::transform(to_label) | std::ranges::to<std::list<unsigned>>();
    const Eigen::MatrixXf transposed = 3 * source.rows.transpose().cast<float>();
    const CdsppModel model = Cdspp{.alpha = 0.1, .balance = 0}.fit(
        transposed.transpose(), source.types | std::views::transform(to_label), target.rows.array(),
        target_labels);
    CHECK(test::compute_max_difference(model.transform_target(2 * target.rows),
                                       expected.target_points.transpose()) < 1e-4);
    CHECK(test::compute_max_difference(model.transform_source(source.rows),
                                       expected.alignment.source(source.rows)) < 1e-4);
    CHECK(std::ranges::equal(model.predict(target.rows),
                             expected.find_nearest_centres({0, 60}).types, {}, {}, to_label));
    CHECK(model.predict(Matrix::Zero(1, 6)) == Integers{-1});
    CHECK(model.predict(Matrix(0, 6)).empty());
    CHECK_ERROR(model.predict(source.rows), "target must have 6 columns, as in the fit, got 9");
}

TEST_CASE("Cdspp validates its options, its input and the output of its solver") {
    const Matrix rows = Random(11, "cdspp").normal(4, 3);
    const Eigen::Vector4i labels(0, 1, -5, 1);
    const auto fit = [&](const auto& estimator) {
        return estimator.fit(rows, labels, rows, labels);
    };
    CHECK(fit(Cdspp{}).labels == Integers{0, 1});
    CHECK(fit(Cdspp{.axes = 1}).transform_source(rows).cols() == 1);
    CHECK_ERROR(fit(Cdspp{.alpha = 0}), "alpha must be in (0, inf), got 0");
    CHECK_ERROR(fit(Cdspp{.axes = -1}), "axes must be at least 0, got -1");
    CHECK_ERROR(Cdspp{}.fit(rows, Codes{0}, rows, labels), "source_labels must have 4 elements");
    CHECK_ERROR(Cdspp{}.fit(rows, labels, rows, Codes(4, 1)), "at least 2 labels");
    CHECK_ERROR(Cdspp{}.fit(rows, labels, rows / 0.0, labels), "target must hold finite values");
    CHECK_ERROR(Cdspp{}.fit(rows, std::vector(4, ~std::uint64_t{0}), rows, labels), "2^63");

    const auto fit_with = [&](const Matrix& source_axes, Index axis_count) {
        return fit(Cdspp{
            .solver = ConstantSolver{{source_axes, Matrix::Ones(3, 2), Vector::Ones(axis_count)}}});
    };
    CHECK(fit_with(rows.topLeftCorner(3, 2), 2).alignment.source.axes == rows.topLeftCorner(3, 2));
    CHECK_ERROR(fit_with(Matrix::Ones(4, 2), 2), "got 4 x 2 and 3 x 2");
    CHECK_ERROR(fit_with(Matrix::Ones(3, 2), 0), "at least 1 eigenvalue");
    CHECK_ERROR(fit_with(Matrix::Ones(3, 2) / 0.0, 2), "finite projections");
}

} // namespace satl::cdspp_test
