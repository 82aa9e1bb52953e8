#pragma once

#include <satl/core/config.hpp>
#include <satl/project/projector.hpp>

#include <memory>
#include <string_view>

namespace satl {

namespace detail::nn {
struct TrainedNetwork;
} // namespace detail::nn

/// A trained network, for inference only. Copies share it.
class NetworkProjection {
public:
    explicit NetworkProjection(detail::nn::TrainedNetwork network);

    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context = {}) const;

    [[nodiscard]] GeneIndex genes() const;

    /// The coefficients of a regression of each gene's log expression on the features.
    [[nodiscard]] Loadings loadings() const;

protected:
    [[nodiscard]] const detail::nn::TrainedNetwork& network() const { return *network_; }

private:
    std::shared_ptr<const detail::nn::TrainedNetwork> network_;
};

/// The encoder of a trained scETM. Features are the mean of a cell's code, before the softmax.
class ScEtmProjection : public NetworkProjection {
public:
    static constexpr std::string_view tag = "scetm";
    static constexpr int version = 1;

    using NetworkProjection::NetworkProjection;

    [[nodiscard]] Archive save() const;
    [[nodiscard]] static ScEtmProjection load(const Archive& archive);
};

/// A trained DCA.
class DcaProjection : public NetworkProjection {
public:
    static constexpr std::string_view tag = "dca";
    static constexpr int version = 1;

    using NetworkProjection::NetworkProjection;

    [[nodiscard]] Archive save() const;
    [[nodiscard]] static DcaProjection load(const Archive& archive);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/network_projection.ipp>
#endif
