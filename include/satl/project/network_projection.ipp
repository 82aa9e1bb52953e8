#include <satl/project/network_projection.hpp>

#include <satl/project/detail/networks/trained_network.hpp>

#include <utility>

namespace satl {

SATL_INLINE NetworkProjection::NetworkProjection(detail::nn::TrainedNetwork network)
    : network_(std::make_shared<const detail::nn::TrainedNetwork>(std::move(network))) {}

SATL_INLINE Matrix NetworkProjection::transform(const Dataset& data, const Context& context) const {
    return network_->transform(data, context);
}

SATL_INLINE GeneIndex NetworkProjection::genes() const {
    return network_->encoder.expression.get_selected_genes();
}

SATL_INLINE Loadings NetworkProjection::loadings() const {
    return {genes().names, network_->loadings};
}

SATL_INLINE Archive ScEtmProjection::save() const { return network().save(); }

SATL_INLINE ScEtmProjection ScEtmProjection::load(const Archive& archive) {
    return ScEtmProjection(detail::nn::TrainedNetwork::load(archive, false));
}

SATL_INLINE Archive DcaProjection::save() const {
    Archive archive = network().save();
    archive.put_integer("denoises", network().denoiser ? 1 : 0);
    return archive;
}

SATL_INLINE DcaProjection DcaProjection::load(const Archive& archive) {
    return DcaProjection(
        detail::nn::TrainedNetwork::load(archive, detail::nn::load_flag(archive, "denoises")));
}

} // namespace satl
