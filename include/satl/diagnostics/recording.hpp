#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/labels.hpp>
#include <satl/preprocess/detail/group_sample.hpp>
#include <satl/preprocess/quality.hpp>

#include <cstdint>
#include <vector>

namespace satl {

/// A sample of one species' cells, for plots.
struct CellSample {
    Names names{};
    Matrix features{}; ///< Unit rows.
    Codes groups{};    ///< The type in the source, the population in the target.
    Codes types{};     ///< The label; `no_code` is unknown.
    Vector confidence{};
    Matrix statistics{}; ///< Total counts, detected genes, mitochondrial share; or no columns.
    Matrix embedding{};  ///< The user's two coordinates; or no columns.

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static CellSample load(const Archive& archive, Code group_count, Code type_count);
};

namespace detail {

/// The same values as in CellSample, for every cell of a species.
struct CellRecords {
    const Dataset& data;
    const Matrix& features;
    const Matrix& embedding;
    const CellStatistics& statistics;
    Codes groups;
    Code group_count;
    Codes types;
    std::vector<double> confidence; ///< NaN excludes the cell.
};

/// A sample that is stratified by group. The cells of no group are one more stratum.
[[nodiscard]] CellSample sample_cell_records(const CellRecords& records, std::uint64_t seed);

} // namespace detail

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/diagnostics/recording.ipp>
#endif
