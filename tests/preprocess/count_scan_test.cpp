#include "support/test.hpp"

#include <satl/core/csr_view.hpp>
#include <satl/core/random.hpp>
#include <satl/preprocess/detail/count_scan.hpp>
#include <satl/preprocess/detail/statistics_recorder.hpp>
#include <satl/preprocess/log_expression.hpp>

#include <format>

namespace satl::count_scan_test {

constexpr Index gene_count = 300;
constexpr Index cell_count = 20;

/// Rows of every density, in CSR arrays that a test may change.
struct CsrFixture {
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int32_t> columns;
    std::vector<float> values;
    Names genes;

    CsrFixture() {
        Random random(3, "scan");
        for (Index cell = 0; cell < cell_count; ++cell) {
            for (std::int32_t gene = 0; gene < gene_count; ++gene) {
                if (random.uniform_index(cell_count - 1) < cell) {
                    columns.push_back(gene);
                    values.push_back(static_cast<float>(1 + random.uniform_index(40)) / 3);
                }
            }
            offsets.push_back(std::ssize(columns));
        }
        // Some names are mitochondrial, and some occur twice.
        for (const Index gene : random.shuffle(make_index_range(gene_count))) {
            genes.push_back(std::format("{}{}", gene % 50 == 0 ? "mt-" : "g", gene % 290));
        }
    }

    [[nodiscard]] Dataset make_dataset() const {
        return {CsrView(gene_count, offsets, columns, values),
                {.genes = genes, .kind = ValueKind::counts}};
    }

    [[nodiscard]] Index count_scanned_rows() const {
        const std::vector<std::uint8_t> flags(gene_count);
        return make_dataset().scan_rows({0, cell_count}, flags,
                                        [](Index, SparseRow, const detail::CountSummary&) {});
    }

    /// A third of the genes, recorded and normalised in one pass.
    [[nodiscard]] static std::pair<Matrix, CellStatistics> normalize_cells(const Dataset& data) {
        const GeneIndex index = GeneIndex::of(data).subset(make_index_range(280));
        const Indices chosen =
            indices_where(index.size(), [](Index gene) { return gene % 3 == 1; });
        const auto recorder = std::make_shared<detail::StatisticsRecorder>(data, Names{});
        const Dataset view = detail::StatisticsRecorder::make_recording_view(recorder);
        return {to_dense(log_normalize(view, index, chosen, 1e4)), recorder->finish({})};
    }

    /// A dense matrix has no scan.
    void check_equals_dense_matrix() const {
        const Dataset data = make_dataset();
        const auto [logs, statistics] = normalize_cells(data);
        const auto [expected_logs, expected_statistics] =
            normalize_cells({to_dense(data), data.info()});
        CHECK(logs.sum() > 0);
        CHECK(logs == expected_logs);
        CHECK(statistics.totals == expected_statistics.totals);
        CHECK(statistics.detected == expected_statistics.detected);
        CHECK(statistics.mitochondrial_shares == expected_statistics.mitochondrial_shares);
    }
};

TEST_CASE_FIXTURE(CsrFixture, "a scan gives the flagged entries, and the summary of all") {
    const Dataset data = make_dataset();
    const Matrix dense = to_dense(data);
    Random random(1, "flags");
    for (const Index flagged_tenths : {0, 1, 9, 10}) {
        std::vector<std::uint8_t> flags(gene_count);
        for (std::uint8_t& flag : flags) {
            flag = static_cast<std::uint8_t>(random.uniform_index(10) < flagged_tenths);
        }
        Index next_cell = 1;
        const auto check_row = [&](Index cell, SparseRow row, const detail::CountSummary& summary) {
            CHECK(cell == next_cell++);
            const Indices expected_columns = indices_where(
                gene_count, [&](Index gene) { return flags[gene] != 0 && dense(cell, gene) != 0; });
            CHECK(std::ranges::equal(row.columns, expected_columns));
            CHECK(std::ranges::equal(row.values, expected_columns, {}, {},
                                     [&](Index gene) { return dense(cell, gene); }));
            CHECK(summary.total == doctest::Approx(dense.row(cell).sum()).epsilon(1e-14));
            CHECK(summary.positive_count == (dense.row(cell).array() > 0).count());
        };
        CHECK(data.scan_rows({1, cell_count - 1}, flags, check_row) == cell_count - 1);
        CHECK(next_cell == cell_count);
    }
    check_equals_dense_matrix();
}

TEST_CASE_FIXTURE(CsrFixture, "a scan leaves an irregular row and the later ones to the reader") {
    const std::int64_t entry = offsets[12] + 20;
    SUBCASE("unsorted columns") { std::swap(columns[entry], columns[entry + 1]); }
    SUBCASE("a repeated column") { columns[entry] = columns[entry + 1]; }
    SUBCASE("a stored zero") { values[entry] = 0; }
    CHECK(count_scanned_rows() == 12);
    check_equals_dense_matrix();
    const Indices cells{15, 16, 11, 12, 3};
    CHECK(normalize_cells(make_dataset().select_cells(cells)).first ==
          take_rows(normalize_cells(make_dataset()).first, cells));
}

TEST_CASE_FIXTURE(CsrFixture, "a scan hides no invalid entry, flagged or not") {
    for (const std::int64_t entry :
         {offsets[12], offsets[12] + 20, offsets[12] + 21, offsets[13] - 1}) {
        const float value = values[entry];
        for (const float invalid_value : {-1.0F, std::nanf(""), HUGE_VALF}) {
            values[entry] = invalid_value;
            CHECK_ERROR(normalize_cells(make_dataset()), "cell 13");
        }
        values[entry] = value;
        const std::int32_t column = columns[entry];
        for (const std::int32_t invalid_column : {-1, 300}) {
            columns[entry] = invalid_column;
            CHECK_ERROR(normalize_cells(make_dataset()), "cell 13 has an entry outside");
        }
        columns[entry] = column;
    }
}

} // namespace satl::count_scan_test
