#include "support/test.hpp"

#include <satl/core/random.hpp>
#include <satl/preprocess/gene_profile.hpp>
#include <satl/preprocess/log_expression.hpp>
#include <satl/preprocess/quality.hpp>
#include <satl/preprocess/row_cache.hpp>

#include <format>
#include <numbers>

namespace satl::counts_test {

Matrix draw_counts(Index cells, Index genes) {
    Random random(1, "counts");
    const RowVector levels = random.normal(1, genes);
    Matrix logs = random.normal(cells, genes).rowwise() + levels;
    logs.colwise() += 0.3 * random.normal(cells, 1).col(0);
    return logs.array().exp().floor();
}

Matrix normalize_and_log(const Matrix& counts, double total) {
    return ((total * counts.array()).colwise() / counts.rowwise().sum().array()).log1p();
}

TEST_CASE("counts, fractional counts and logarithms to any base are distinguished") {
    const Matrix counts = draw_counts(100, 300);
    CHECK_FALSE(detect_scale(counts).is_log());
    CHECK_FALSE(detect_scale(Matrix(counts.array().pow(1.07))).is_log());
    CHECK_FALSE(detect_scale(Matrix(normalize_and_log(counts, 1e4).array().expm1())).is_log());
    for (const double total : {500.0, 1e4, 1e6}) {
        for (const double base : {2.0, std::numbers::e, 10.0}) {
            CHECK(
                detect_scale(Matrix(normalize_and_log(counts, total) / std::log(base))).log_base ==
                base);
        }
    }
    CHECK_ERROR(detect_scale(Matrix(counts.array() - 1)), "negative values");
}

TEST_CASE("logarithms are detected where most rows are empty") {
    const Matrix logs = normalize_and_log(draw_counts(16, 300), 1e4);
    Matrix padded = Matrix::Zero(1600, logs.cols());
    for (Index cell = 0; cell < logs.rows(); ++cell) {
        padded.row(100 * cell + 99) = logs.row(cell);
    }
    CHECK(detect_scale(padded).log_base == std::numbers::e);
}

TEST_CASE("log expression equals the formula, from counts and from logarithms") {
    Matrix counts = draw_counts(60, 90);
    counts.row(0).array() += 1;
    for (const Matrix& given : {counts, normalize_and_log(counts, 777)}) {
        const LogExpression fitted =
            LogExpression::fit(given, {.variable_genes = 90, .min_cells = 1});
        REQUIRE(fitted.width() == 90);
        CHECK(test::compute_max_difference(to_dense(fitted(given).values),
                                           normalize_and_log(counts, 1e4)) < 1e-6);
    }
}

TEST_CASE("columns of one name are summed, and genes come in name order") {
    const Dataset data(Matrix{{1, 2, 4}, {0, 3, 5}}, {.genes = {"b", "a", "b"}});
    const Dataset counts = as_counts(data, GeneIndex::of(data));
    CHECK(counts.info().genes == Names{"a", "b"});
    CHECK(to_dense(counts) == Matrix{{2, 5}, {3, 5}});
}

TEST_CASE("a row's total does not depend on where the row lies in memory") {
    const Matrix values = Random(2, "counts").normal(1, 101);
    const std::vector<std::int32_t> columns(101);
    const double expected = total_of({columns, {values.data(), 101}});
    CHECK(expected == doctest::Approx(values.sum()));
    for (std::size_t shift = 1; shift < 8; ++shift) {
        std::vector<double> shifted_values(shift + 101);
        std::copy_n(values.data(), 101, shifted_values.data() + shift);
        CHECK(total_of({columns, std::span(shifted_values).subspan(shift)}) == expected);
    }
}

TEST_CASE("only Ensembl ids lose their version, and letter case counts") {
    CHECK(make_gene_key("ENSG00000141510.16") == "ENSG00000141510");
    CHECK(make_gene_key("AC004556.1") != make_gene_key("AC004556.2"));
    CHECK(make_gene_key("HLA.A") == make_gene_key("HLA-A"));
    CHECK(make_gene_key("Ins") != make_gene_key("INS"));
}

TEST_CASE("mitochondrial genes are known by their prefix in any case") {
    for (const char* gene : {"MT-ND1", "mt-Co3", "mt:CoI"}) {
        CHECK(is_mitochondrial(gene));
    }
    for (const char* gene : {"Mt1", "MTOR", ""}) {
        CHECK_FALSE(is_mitochondrial(gene));
    }
}

TEST_CASE("quality control flags zero rows, few genes, doublets and mitochondrial shares") {
    Matrix counts = Matrix::Zero(24, 100);
    counts.leftCols(20).setOnes();
    counts.row(0).setZero();
    counts.row(1).head(13).setZero();
    counts.row(2).setOnes();
    counts(3, 99) = 20;
    Names genes;
    for (int gene = 100; gene < 199; ++gene) {
        genes.push_back(std::format("g{}", gene));
    }
    genes.emplace_back("mt-Nd1");
    const CellStatistics cells = compute_cell_statistics(Dataset(counts, {.genes = genes}));
    CHECK(cells.mitochondrial_shares[3] == 0.5);
    const auto flags = compute_quality_limits(cells, {.min_genes = 10}).flag_cells(cells);
    Names descriptions;
    std::transform(flags.begin(), flags.begin() + 5, std::back_inserter(descriptions),
                   describe_flags);
    CHECK(descriptions == Names{"no_values", "few_genes", "many_genes", "mitochondrial", ""});
}

TEST_CASE("cell statistics count a repeated gene name once") {
    const Dataset data(Matrix{{1, 2, 4, 1}, {0, 3, 5, 0}}, {.genes = {"b", "a", "b", "mt-x"}});
    const CellStatistics cells = compute_cell_statistics(data);
    CHECK(cells.detected == std::vector<double>{3, 2});
    CHECK(cells.mitochondrial_shares == std::vector<double>{0.125, 0});
    CHECK(cells.duplicate_columns == 1);
}

TEST_CASE("empty droplets are a mode of their own, not the lower tail of the cells") {
    struct Mode {
        Index size;
        double median;
        double deviation;
    };
    // Returns the share of the first mode's barcodes, and of the others, that are called empty.
    const auto call_droplets = [](std::initializer_list<Mode> modes,
                                  const QualityOptions& options = {}) {
        Random random(0, "modes");
        CellStatistics cells;
        for (const Mode& mode : modes) {
            for (Index i = 0; i < mode.size; ++i) {
                cells.detected.push_back(
                    std::ceil(mode.median * std::exp(mode.deviation * random.normal())));
            }
        }
        cells.mitochondrial_shares.resize(cells.detected.size());
        const auto flags = compute_quality_limits(cells, options).flag_cells(cells);
        const auto get_share = [](std::span<const QualityFlags> part) {
            return static_cast<double>(std::ranges::count(part, quality_flag::empty_droplet)) /
                   static_cast<double>(std::max<std::size_t>(1, part.size()));
        };
        return std::pair{get_share(std::span(flags).first(modes.begin()->size)),
                         get_share(std::span(flags).subspan(modes.begin()->size))};
    };
    for (const Mode droplets : {Mode{30, 20, 0.4}, {20'000, 30, 0.6}, {60'000, 100, 0.4}}) {
        const auto [droplet_share, cell_share] = call_droplets({droplets, {3000, 2000, 0.35}});
        CHECK(droplet_share > 0.999);
        CHECK(cell_share < 0.002);
    }
    CHECK(call_droplets({{8000, 220, 0.9}}).first == 0);
    CHECK(call_droplets({{500, 350, 0.2}, {20'000, 30, 0.4}, {3000, 2500, 0.2}}).first < 0.01);
    CHECK(call_droplets({{900, 30, 0.5}, {300, 2000, 0.3}}, {.min_genes = 0}).first == 0);
}

TEST_CASE("cached rows equal the data, whether or not they fit in the cache") {
    const Matrix counts = draw_counts(50, 40);
    const Indices cells{7, 8, 9, 3, 3, 49, 0, 1};
    for (const std::size_t max_bytes : {0, 700, 1 << 20}) {
        const Dataset cached = cache_rows(counts, cells, max_bytes);
        CHECK(to_dense(cached.select_cells({1, 5})) == take_rows(counts, {8, 49}));
        CHECK(to_dense(cached) == take_rows(counts, cells));
        CHECK(to_dense(cached) == take_rows(counts, cells));
    }
    CHECK_ERROR(cache_rows(counts, {50}), "no cell at index 50");
}

TEST_CASE("a gene profile holds each group's means and detection rates") {
    const Matrix counts = draw_counts(40, 30);
    const Matrix values = normalize_and_log(counts, 1e4);
    Codes groups(40, 1);
    std::fill_n(groups.begin(), 10, 0);
    const GeneProfile profile = GeneProfile::of(counts, groups, 2, values.col(4));
    CHECK(test::compute_max_difference(profile.means.row(0), values.topRows(10).colwise().mean()) <
          1e-6);
    CHECK(test::compute_max_difference(profile.detection.row(1),
                                       counts.bottomRows(30).cwiseMin(1).colwise().mean()) < 1e-9);
    CHECK(profile.correlation(4, 0) == doctest::Approx(1));
}

} // namespace satl::counts_test
