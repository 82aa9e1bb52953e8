#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/quality.hpp>

#include <vector>

namespace satl {

/// For ready features there are only the flags.
struct QualityControlResult {
    std::vector<QualityFlags> flags{};
    CellStatistics statistics{};
    QualityLimits limits{};
};

[[nodiscard]] QualityControlResult apply_quality_limits(CellStatistics statistics,
                                                        const QualityOptions& options,
                                                        const Context& context = {});

/// Checks every cell of counts or log values, in one pass.
[[nodiscard]] QualityControlResult run_quality_control(const Dataset& data,
                                                       const QualityOptions& options,
                                                       const Context& context = {});

/// The cells without a flag. Throws if there are fewer than two.
[[nodiscard]] Indices find_passing_cells(const QualityControlResult& quality, const Dataset& data);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/quality_control.ipp>
#endif
