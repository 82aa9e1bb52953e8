#include "support/test.hpp"

#include <satl/io/read_cells.hpp>
#include <satl/io/text_table.hpp>
#include <satl/label/no_pseudo_labels.hpp>
#include <satl/label/two_step.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <format>
#include <map>

namespace satl::two_step_test {

/// The share of `expected` rows on which the labeller and the authors' column agree.
template <PseudoLabeler Labeler>
double compute_agreement(const std::vector<TextRow>& expected, Index column) {
    const auto directory = *test::find_data_file(std::format("features/{}", expected[0][0]));
    const CellFile source = read_cells(directory / "source.csv.gz", {.kind = ValueKind::features});
    const CellFile target = read_cells(directory / "target.csv.gz", {.kind = ValueKind::features});
    const std::string hidden = std::format("+{}+", expected[0][1]);
    const Labels split = target.column("split");
    Labels labels = target.column("label");
    Indices cells;
    for (Index cell = 0; cell < std::ssize(labels); ++cell) {
        if (split[cell] == "test") {
            labels[cell].clear();
        }
        if (hidden.find(std::format("+{}+", labels[cell])) == std::string::npos) {
            cells.push_back(cell);
        }
    }
    Pipeline pipeline{Identity{}, Identity{}, Labeler{}};
    pipeline.options.axes = 9;
    pipeline.options.balance = 0;
    const Dataset selected_cells = target.data.select_cells(cells);
    const Result result =
        pipeline.fit(source.data, source.column("label"), selected_cells, gather(labels, cells));

    std::map<std::string, std::string> predictions;
    for (Index cell = 0; cell < result.size(); ++cell) {
        predictions[selected_cells.cell_name(cell)] = result.labels[cell];
    }
    const auto is_equal = [&](const TextRow& row) {
        return predictions.at(row.fields[2]) == row[column];
    };
    return static_cast<double>(std::ranges::count_if(expected, is_equal)) /
           static_cast<double>(expected.size());
}

TEST_CASE("predictions equal those of the authors' code, before and after pseudo-labelling") {
    const auto path = test::find_data_file("expected/cdspp_predictions.csv.gz");
    if (!path) {
        return;
    }
    const TextTable table = read_text_table(*path);
    std::map<std::string, std::vector<TextRow>> splits;
    for (const TextRow& row : std::span(table.rows).subspan(1)) {
        splits[std::format("{} {}", row[0], row[1])].push_back(row);
    }
    REQUIRE(splits.size() == 4);
    for (const auto& split : splits) {
        CAPTURE(split.first);
        CHECK(compute_agreement<NoPseudoLabels>(split.second, 3) >= 0.999);
        CHECK(compute_agreement<TwoStep>(split.second, 4) >= 0.999);
    }
}

} // namespace satl::two_step_test
