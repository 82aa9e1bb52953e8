#pragma once

#include <satl/project/detail/networks/denoiser.hpp>
#include <satl/project/detail/networks/encoder.hpp>

#include <functional>
#include <optional>

namespace satl::detail::nn {

/// The state of a `NetworkProjection`.
struct TrainedNetwork {
    Encoder encoder{};
    std::optional<DenoisedComponents> denoiser{}; ///< Without it, features are the latent code.
    Matrix loadings{};                            ///< Genes × features.

    [[nodiscard]] Index feature_count() const {
        return denoiser ? denoiser->feature_count() : encoder.code_size();
    }

    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context) const {
        return denoiser ? encoder.transform(data, context, feature_count(), std::cref(*denoiser))
                        : encoder.transform(data, context);
    }

    [[nodiscard]] Archive save() const {
        Archive archive = encoder.save();
        if (denoiser) {
            archive.put_group("denoised", denoiser->save());
        }
        archive.put("responses", loadings);
        return archive;
    }

    [[nodiscard]] static TrainedNetwork load(const Archive& archive, bool has_denoiser) {
        TrainedNetwork network{Encoder::load(archive)};
        if (has_denoiser) {
            network.denoiser = DenoisedComponents::load(archive.group("denoised"), network.encoder);
        }
        network.loadings = archive.matrix("responses", network.encoder.expression.width(),
                                          network.feature_count());
        return network;
    }
};

} // namespace satl::detail::nn
