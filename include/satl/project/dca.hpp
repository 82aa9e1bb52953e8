#pragma once

#include <satl/core/config.hpp>
#include <satl/preprocess/log_expression.hpp>
#include <satl/project/network_projection.hpp>
#include <satl/project/training_options.hpp>

#include <cstdint>

namespace satl {

enum class DcaNoise : std::uint8_t {
    zinb, ///< A zero-inflated negative binomial.
    nb,   ///< A negative binomial.
};

enum class DcaFeatures : std::uint8_t {
    denoised,   ///< Principal components of the denoised counts.
    bottleneck, ///< The narrowest layer.
};

/// The deep count autoencoder (Eraslan et al. 2019), with one dispersion per gene.
struct Dca {
    static constexpr bool reads_counts = true;

    DcaNoise noise = DcaNoise::zinb;
    DcaFeatures features = DcaFeatures::denoised;
    Index components = 50; ///< Principal components of the denoised counts.
    Index hidden = 64;
    Index bottleneck = 32;
    ExpressionOptions expression{};
    TrainingOptions training{.batch = 32, .rate = 3e-3, .check_every = 100, .patience = 8};

    [[nodiscard]] DcaProjection fit(const Dataset& data, const Context& context = {}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/dca.ipp>
#endif
