#pragma once

#include <satl/core/config.hpp>
#include <satl/preprocess/log_expression.hpp>
#include <satl/project/network_projection.hpp>
#include <satl/project/training_options.hpp>

namespace satl {

/// The single-cell embedded topic model (Zhao et al. 2021), on each gene's proportion of a cell.
struct ScEtm {
    static constexpr bool reads_counts = true;

    Index topics = 50;
    Index hidden = 128;
    Index embedding = 400;
    double kl_weight = 1e-7; ///< Reached after a third of `training.max_steps`.
    ExpressionOptions expression{};
    TrainingOptions training{.batch = 256, .rate = 5e-3};

    [[nodiscard]] ScEtmProjection fit(const Dataset& data, const Context& context = {}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/sc_etm.ipp>
#endif
