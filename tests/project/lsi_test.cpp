#include "support/test.hpp"

#include <satl/core/indices.hpp>
#include <satl/core/random.hpp>
#include <satl/preprocess/counts.hpp>
#include <satl/preprocess/row_cache.hpp>
#include <satl/project/any_projector.hpp>
#include <satl/project/lsi.hpp>

#include <Eigen/SVD>

#include <format>

namespace satl::lsi_test {

/// Sparse counts of cells in four types, with depths that vary threefold.
Matrix draw_peak_counts(Index cell_count, Index peak_count) {
    Random random(1, "peaks");
    const Matrix accessibility = random.normal(4, peak_count).array().exp();
    Matrix counts(cell_count, peak_count);
    for (Index cell = 0; cell < cell_count; ++cell) {
        const double depth = 0.05 + 0.1 * random.uniform();
        for (Index peak = 0; peak < peak_count; ++peak) {
            const bool is_open = random.uniform() < depth * accessibility(cell % 4, peak);
            counts(cell, peak) = is_open ? static_cast<double>(1 + random.uniform_index(3)) : 0;
        }
    }
    return counts;
}

/// The names ascend with the column index.
Dataset make_dataset(Matrix counts) {
    DatasetInfo info;
    for (Index peak = 0; peak < counts.cols(); ++peak) {
        info.genes.push_back(std::format("chr1:{}000-{}500", 10'000 + peak, 10'000 + peak));
    }
    return {std::move(counts), std::move(info)};
}

/// U·Σ of a dense SVD of the TF-IDF matrix, without its first column.
Matrix compute_reference_features(const Matrix& counts, Index component_count) {
    const Eigen::ArrayXXd values = counts;
    const Eigen::ArrayXXd frequencies = values.colwise() / values.rowwise().sum().max(1);
    const Eigen::ArrayXXd detected = (values > 0).cast<double>();
    const Eigen::MatrixXd tf_idf =
        (1e4 * (frequencies.rowwise() / detected.colwise().mean().max(1e-9))).log1p();
    const Eigen::JacobiSVD<Eigen::MatrixXd> svd(tf_idf, Eigen::ComputeThinV);
    return tf_idf * svd.matrixV().middleCols(1, component_count);
}

/// The relative error, with the sign of each column free.
double compute_error(const Matrix& actual, const Matrix& expected) {
    REQUIRE(actual.cols() == expected.cols());
    const RowVector signs = actual.cwiseProduct(expected).colwise().sum().cwiseSign();
    return (actual * signs.asDiagonal() - expected).norm() / expected.norm();
}

TEST_CASE("Lsi equals a dense SVD, with empty cells and peaks, for counts and binary values") {
    struct Shape {
        Index cell_count, peak_count, component_count;
    };
    // Several row blocks; several tiles and panels; fewer cells than a panel; fewer peaks.
    for (const Shape shape : {Shape{600, 150, 10}, {90, 1100, 70}, {20, 200, 5}, {150, 30, 8}}) {
        CAPTURE(shape.cell_count);
        Matrix counts = draw_peak_counts(shape.cell_count, shape.peak_count);
        counts.row(3).setZero();
        counts.col(7).setZero();
        if (shape.cell_count == 20) {
            counts = counts.cwiseMin(1);
        }
        const Dataset data = make_dataset(counts);
        const LsiProjection fitted =
            Lsi{.components = shape.component_count, .min_cells = 1, .tolerance = 1e-6}.fit(data);
        const Matrix features = fitted.transform(data);
        const Matrix expected = compute_reference_features(counts, shape.component_count);
        CHECK(compute_error(features, expected) < 1e-3);
        CHECK(features.row(3).isZero(0));
        const Matrix centred = expected.rowwise() - expected.colwise().mean();
        CHECK(fitted.loadings().variances.isApprox(
            centred.colwise().squaredNorm().transpose() / (shape.cell_count - 1), 1e-4));
    }
}

TEST_CASE("at the default tolerance, the components above the noise equal a dense SVD") {
    const Matrix counts = draw_peak_counts(400, 250);
    const Dataset data = make_dataset(counts);
    const Matrix features = Lsi{.components = 20, .min_cells = 1}.fit(data).transform(data);
    const Matrix expected = compute_reference_features(counts, 20);
    CHECK(compute_error(features.leftCols(3), expected.leftCols(3)) < 1e-2);
    CHECK(features.colwise().norm().isApprox(expected.colwise().norm(), 1e-2));
}

TEST_CASE("Lsi's features depend on neither the threads, the peak order nor the other cells") {
    const Matrix counts = draw_peak_counts(1100, 1100);
    const Dataset data = make_dataset(counts);
    DatasetInfo info = data.info();
    std::ranges::reverse(info.genes);
    const Dataset reversed(Matrix(counts.rowwise().reverse()), info);
    const LsiProjection fitted = Lsi{3}.fit(data, {.threads = 1});
    const Matrix expected = fitted.transform(data, {.threads = 1});
    CHECK(Lsi{3}.fit(reversed, {.threads = 3}).transform(reversed, {.threads = 3}) == expected);
    const Indices subset{1000, 3, 50};
    CHECK(fitted.transform(data.select_cells(subset)) == take_rows(expected, subset));
}

TEST_CASE("a missing peak is imputed, and a saved Lsi gives the same features") {
    const Matrix counts = draw_peak_counts(120, 300);
    const Dataset data = make_dataset(counts);
    const AnyFittedProjector fitted = AnyProjector(Lsi{3}).fit(data);
    const Matrix features = fitted.transform(data);
    const Matrix imputed = fitted.transform(make_dataset(counts.leftCols(270)));
    CHECK(imputed.isApprox(features, 0.25));

    const Archive saved = fitted.save();
    CHECK(AnyFittedProjector::load<LsiProjection>(saved).transform(data) == features);
    for (const char* const name :
         {"inverse_frequencies", "count_fractions", "means", "weights", "variances"}) {
        Archive corrupted = saved;
        corrupted.put(name, Matrix(saved.matrix(name).replicate(1, 2)));
        CHECK_THROWS_AS(static_cast<void>(LsiProjection::load(corrupted)), InputError);
    }
}

TEST_CASE("Lsi gives at most rank - 1 components, and reports unusable input") {
    const Matrix counts = draw_peak_counts(4, 200);
    CHECK(Lsi{}.fit(make_dataset(counts.replicate(30, 1))).weights.cols() == 3);
    CHECK_ERROR(Lsi{}.fit(make_dataset(counts.topRows(1))), "differ in no peak");
    CHECK_ERROR(Lsi{}.fit(make_dataset(Matrix::Ones(100, 9))), "differ in no peak");
    CHECK_ERROR(Lsi{}.fit(make_dataset(Matrix::Zero(20, 9))),
                "no peak that is detected in 5 cells");
    CHECK_ERROR(Lsi{}.fit(make_dataset(-counts)), "negative");
    CHECK_ERROR(Lsi{0}.fit(make_dataset(counts)), "`components` must be at least 1, got 0");
    CHECK_ERROR(Lsi{.tolerance = 0}.fit(make_dataset(counts)), "`tolerance` must be in (0, inf)");
}

TEST_CASE("peaks are recognized by name or by feature type") {
    for (const char* const name : {"chr1:100-600", "chr1_100_600", "chrX-0-500", "2:100-600",
                                   "1_100_600", "chrUn_GL456239:100-600"}) {
        CHECK_MESSAGE(is_peak_name(name), name);
    }
    for (const char* const name : {"", "-", "Ins1", "NKX2-1", "RP11-34P13-700", "dd_Smed_v6_10_0_1",
                                   "Smp_000020", "scaffold_12_345", "chr1:600-100", ":100-600",
                                   "chr1:100-", "chr1:1-99999999999999999999"}) {
        CHECK_MESSAGE(!is_peak_name(name), name);
    }
    const Matrix counts = Matrix::Ones(1, 2);
    CHECK(has_peak_columns(make_dataset(counts)));
    CHECK(has_peak_columns(Dataset(counts, {.is_peak_matrix = true})));
    CHECK_FALSE(has_peak_columns(Dataset(counts)));
    CHECK_FALSE(has_peak_columns(Dataset(counts, {.genes = {"chr1:100-600", "Ins1"}})));
}

TEST_CASE("peaks without names are recognised by their small counts") {
    Matrix counts = draw_peak_counts(40, 10'000);
    CHECK(has_peak_columns(Dataset(counts)));
    const Dataset peaks = mark_peak_matrix(counts);
    CHECK(peaks.info().is_peak_matrix);
    CHECK(cache_rows(as_counts(peaks, GeneIndex::of(peaks)), {0}).info().is_peak_matrix);
    const Context cancelled{.on_progress = [](const Progress&) { return false; }};
    CHECK_THROWS_AS(static_cast<void>(has_peak_columns(counts, cancelled)), Cancelled);
    CHECK_FALSE(has_peak_columns(Dataset(counts.leftCols(9999))));
    for (const double value : {51.0, 0.5}) {
        counts(39, 7) = value;
        CHECK_FALSE(has_peak_columns(Dataset(counts)));
    }
    CHECK_FALSE(has_peak_columns(Dataset(Matrix::Zero(3, 10'000))));
}

} // namespace satl::lsi_test
