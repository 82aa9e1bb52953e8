#include <satl/diagnostics/recording.hpp>

#include <satl/core/indices.hpp>

#include <cmath>

namespace satl {

SATL_INLINE Archive CellSample::save() const {
    Archive archive;
    archive.put("names", names);
    archive.put("features", features);
    archive.put("groups", Integers(groups.begin(), groups.end()));
    archive.put("types", Integers(types.begin(), types.end()));
    archive.put("confidence", Matrix(confidence));
    archive.put("statistics", statistics);
    archive.put("embedding", embedding);
    return archive;
}

SATL_INLINE CellSample CellSample::load(const Archive& archive, Code group_count, Code type_count) {
    const auto& names = archive.get<Names>("names");
    const Index cells = std::ssize(names);
    const Matrix& statistics = archive.matrix("statistics", cells);
    const Matrix& embedding = archive.matrix("embedding", cells);
    archive.require(statistics.cols() == 0 || statistics.cols() == 3, "statistics");
    archive.require(embedding.cols() == 0 || embedding.cols() == 2, "embedding");
    return {names,
            archive.matrix("features", cells),
            archive.codes("groups", cells, no_code, group_count),
            archive.codes("types", cells, no_code, type_count),
            archive.matrix("confidence", cells, 1),
            statistics,
            embedding};
}

SATL_INLINE CellSample detail::sample_cell_records(const CellRecords& records, std::uint64_t seed) {
    Codes strata = records.groups;
    for (std::size_t cell = 0; cell < strata.size(); ++cell) {
        if (strata[cell] == no_code && !is_nan(records.confidence[cell])) {
            strata[cell] = records.group_count;
        }
    }
    const Indices cells =
        sample_by_group(strata, records.group_count + 1, recorded_cell_count, seed);
    const Index count = std::ssize(cells);
    const CellStatistics& statistics = records.statistics;
    CellSample sample{.features = take_rows(records.features, cells),
                      .groups = gather(records.groups, cells),
                      .types = gather(records.types, cells),
                      .confidence = Vector(count),
                      .statistics = Matrix(count, statistics.totals.empty() ? 0 : 3),
                      .embedding = records.embedding.rows() == 0
                                       ? Matrix(count, 0)
                                       : take_rows(records.embedding.leftCols(2), cells)};
    for (Index i = 0; i < count; ++i) {
        const Index cell = cells[i];
        sample.names.push_back(records.data.cell_name(cell));
        sample.confidence(i) = records.confidence[cell];
        if (!statistics.totals.empty()) {
            sample.statistics(i, 0) = statistics.totals[cell];
            sample.statistics(i, 1) = statistics.detected[cell];
            sample.statistics(i, 2) = statistics.mitochondrial_shares[cell];
        }
    }
    return sample;
}

} // namespace satl
