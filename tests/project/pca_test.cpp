#include "support/test.hpp"

#include <satl/evaluate/simulate.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/preprocess/quality_control.hpp>
#include <satl/project/any_projector.hpp>
#include <satl/project/pca.hpp>
#include <satl/project/seurat.hpp>

#include <Eigen/Eigenvalues>

#include <fstream>
#include <iterator>
#include <set>

namespace satl::pca_test {

Dataset simulate_counts() { return simulate(Tissue::random(4), {.cells = 600, .genes = 60}).data; }

/// Cell × cell products, which don't depend on the signs of the components.
void check_components(const Matrix& features, Matrix values) {
    values.rowwise() -= RowVector(values.colwise().mean());
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> oracle(values.transpose() * values);
    const Matrix expected = values * oracle.eigenvectors().rightCols(features.cols());
    CHECK(test::compute_max_difference(features * features.transpose(),
                                       expected * expected.transpose()) < 1e-3);
}

TEST_CASE("Pca equals the dense decomposition of the centred log expression") {
    const Dataset data = simulate_counts();
    const LinearProjection fitted = Pca{5, {.variable_genes = 40}}.fit(data);
    check_components(fitted.transform(data), to_dense(fitted.expression(data).values));
}

TEST_CASE("Seurat equals dense regression, scaling and decomposition") {
    const Dataset data = simulate_counts();
    const SeuratProjection fitted = Seurat{.components = 5}.fit(data);
    Vector totals = to_dense(data).rowwise().sum();
    totals.array() -= totals.mean();
    Matrix values = to_dense(fitted.expression(data).values);
    values.rowwise() -= RowVector(values.colwise().mean());
    values -= totals * RowVector(totals.transpose() * values) / totals.squaredNorm();
    values = values.colwise().normalized() * std::sqrt(599.0);
    check_components(fitted.transform(data), values.cwiseMin(10));
}

TEST_CASE("features depend on neither the order of the genes nor the threads") {
    const Dataset data = simulate_counts();
    DatasetInfo info = data.info();
    std::ranges::reverse(info.genes);
    const Dataset reversed(Matrix(to_dense(data).rowwise().reverse()), info);
    CHECK(Pca{5}.fit(data, {.threads = 1}).transform(data) ==
          Pca{5}.fit(reversed, {.threads = 3}).transform(reversed));
    CHECK(Seurat{5}.fit(data, {.threads = 1}).transform(data) ==
          Seurat{5}.fit(reversed, {.threads = 3}).transform(reversed));
}

TEST_CASE("a few cells give as many components as they span") {
    const Dataset data = simulate_counts().select_cells({0, 1, 2, 3, 3, 3});
    CHECK(Pca{}.fit(data).transform(data).cols() == 3);
}

TEST_CASE("a linear projection equals the dense product for any number of components") {
    const Dataset data = simulate_counts();
    for (const Index component_count : {1, 4, 23, 24, 50}) {
        const LinearProjection fitted = Pca{component_count}.fit(data);
        const Matrix centred =
            to_dense(fitted.expression(data).values).rowwise() - fitted.axes.mean;
        CHECK(test::compute_max_difference(fitted.transform(data), centred * fitted.axes.weights) <
              2e-5);
    }
}

TEST_CASE("invalid options are reported with their name, range and value") {
    const Dataset data = simulate_counts();
    CHECK_ERROR(Pca{0}.fit(data), "`components` must be at least 1, got 0");
    CHECK_ERROR(Seurat{-2}.fit(data), "`components` must be at least 1, got -2");
    CHECK_ERROR((Pca{5, {.total = 0}}.fit(data)), "`expression.total` must be in (0, inf), got 0");
}

template <class Features> struct ConstantProjection {
    Features features;
    Loadings given_loadings{};

    [[nodiscard]] const Features& transform(const Dataset& /*data*/,
                                            const Context& /*context*/) const {
        return features;
    }
    [[nodiscard]] Loadings loadings() const { return given_loadings; }
};

template <class Features> Matrix transform_two_cells(Features features) {
    return AnyFittedProjector(ConstantProjection<Features>{std::move(features)})
        .transform(Dataset(Matrix::Ones(2, 1)));
}

TEST_CASE("a projector may return any dense Eigen matrix") {
    const Matrix expected{{1, 2, 3}, {4, 5, 6}};
    CHECK(transform_two_cells<Eigen::MatrixXf>(expected.cast<float>()) == expected);
    CHECK(transform_two_cells<Eigen::ArrayXXi>(expected.cast<int>()) == expected);
    CHECK(transform_two_cells(expected.leftCols(2)) == expected.leftCols(2));
    static_assert(!FittedProjector<ConstantProjection<Names>>);
}

TEST_CASE("a projector's features and loadings are validated") {
    CHECK_ERROR(transform_two_cells<Matrix>(Matrix::Ones(3, 4)), "got 3 x 4");
    CHECK_ERROR(transform_two_cells(Matrix(2, 0)), "got 2 x 0");
    CHECK_ERROR(transform_two_cells(Matrix{{1, 2, 3}, {4, 5, std::nan("")}}),
                "got nan in row 1, column 2");
    const auto get_loadings = [](Loadings loadings) {
        return AnyFittedProjector(ConstantProjection<Matrix>{{}, std::move(loadings)})
            .get_loadings_if_any();
    };
    CHECK_ERROR(get_loadings({{"a"}, Matrix::Ones(2, 3)}), "1 row (one per gene), got 2");
    CHECK_ERROR(get_loadings({{"a"}, Matrix::Ones(1, 3), Vector::Ones(2)}), "0 or 3 entries");
}

TEST_CASE("variable genes and variances equal scanpy's") {
    const auto path = test::find_data_file("counts/baron_mouse.h5ad");
    if (!path) {
        return;
    }
    const Dataset data = read_cells(*path).data;
    const QualityControlResult quality =
        run_quality_control(data, {.max_genes = data.gene_count(), .max_mitochondrial = 1});
    const SeuratProjection fitted = Seurat{.regression = {.total_counts = false}}.fit(
        data.select_cells(find_passing_cells(quality, data)));

    std::ifstream gene_file(*test::find_data_file("expected/scanpy_variable_genes.txt"));
    const std::set<std::string> expected(std::istream_iterator<std::string>(gene_file), {});
    const Names selected = fitted.genes().names;
    REQUIRE(expected.size() == 2000);
    CHECK(std::ranges::count_if(selected,
                                [&](const auto& gene) { return expected.contains(gene); }) >= 1990);

    std::ifstream variance_file(*test::find_data_file("expected/scanpy_pca_variance.txt"));
    const std::vector<double> variances(std::istream_iterator<double>(variance_file), {});
    REQUIRE(variances.size() == 50);
    for (Index i = 0; i < 50; ++i) {
        CHECK(std::abs(fitted.axes.variances(i) / variances[i] - 1) < 1e-3);
    }
}

} // namespace satl::pca_test
