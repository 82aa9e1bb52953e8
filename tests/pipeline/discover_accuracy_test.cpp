#include "support/test.hpp"

#include <satl/evaluate/evaluate.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/pipeline/pipeline.hpp>
#include <satl/project/identity.hpp>

namespace satl::discover_accuracy_test {

TEST_CASE("discovery names two hidden types of real tissues") {
    for (const auto& [task, min_score] : {std::pair{"pancreas_pca", 0.85}, {"marrow_scetm", 0.8}}) {
        const auto directory = test::find_data_file(std::format("features/{}", task));
        if (!directory) {
            return;
        }
        const CellFile source =
            read_cells(*directory / "source.csv.gz", {.kind = ValueKind::features});
        const CellFile target =
            read_cells(*directory / "target.csv.gz", {.kind = ValueKind::features});
        const Evaluation result =
            evaluate({source.data, source.column("label")}, {target.data, target.column("label")},
                     Pipeline{Identity{}, Identity{}, DiscoverAndMatch{}}.recipe(),
                     {.max_splits = 16, .split = target.column("split")});
        CHECK(result.mean.h > min_score);
    }
}

} // namespace satl::discover_accuracy_test
