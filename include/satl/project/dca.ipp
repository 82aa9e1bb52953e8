#include <satl/project/dca.hpp>

#include <satl/project/detail/networks/count_network.hpp>
#include <satl/project/detail/networks/regression_loadings.hpp>
#include <satl/project/detail/networks/trained_network.hpp>
#include <satl/project/detail/networks/training_data.hpp>
#include <satl/project/detail/neural/optimizers.hpp>
#include <satl/project/detail/neural/training.hpp>
#include <satl/project/detail/option_checks.hpp>

#include <utility>

namespace satl {

namespace detail::nn {

struct DcaTrainingResult {
    Encoder encoder;
    Affine mean_layer;
    Indices nonempty_cells;
};

inline DcaTrainingResult train_dca(const Dca& options, const Dataset& data,
                                   const Context& context) {
    CountTrainingData cells(data, options.expression, context);
    const Index gene_count = cells.encoder.expression.width();
    CountNetwork network(
        {gene_count, options.hidden, options.bottleneck, options.noise == DcaNoise::zinb},
        Random(context.seed, "DCA weights"));
    network.initialize_biases(compute_gene_means(cells.counts, gene_count) /
                              cells.size_factors.mean());
    const RmsProp optimizer(network.parameters());
    const auto train_step = [&](const Indices& batch, Index, double rate) {
        return network.train_step(cells.gather_batch(batch), optimizer.make_update(rate), context);
    };
    const auto compute_loss = [&](const Indices& batch) {
        return network.compute_loss(cells.gather_batch(batch), context);
    };
    Indices nonempty_cells = find_nonempty_cells(cells.counts, data);
    train({"DCA", train_step, compute_loss}, nonempty_cells, options.training, context);
    cells.encoder.layers = options.features == DcaFeatures::denoised
                               ? network.export_hidden_layers()
                               : network.export_encoder();
    return {std::move(cells.encoder), network.export_mean_layer(), std::move(nonempty_cells)};
}

} // namespace detail::nn

SATL_INLINE DcaProjection Dca::fit(const Dataset& data, const Context& context) const {
    namespace nn = detail::nn;
    detail::require_at_least("components", components, 1);
    detail::require_at_least("hidden", hidden, 1);
    detail::require_at_least("bottleneck", bottleneck, 1);
    nn::validate_options(training);
    nn::DcaTrainingResult result = nn::train_dca(*this, data, context);
    nn::TrainedNetwork network{std::move(result.encoder)};
    if (features == DcaFeatures::denoised) {
        const Matrix codes =
            take_rows(network.encoder.transform(data, context), result.nonempty_cells);
        network.denoiser = nn::DenoisedComponents::fit(
            result.mean_layer, codes.cast<float>().array(), components, context);
    }
    network.loadings = nn::compute_regression_loadings(network.encoder.expression(data).values,
                                                       network.transform(data, context), context);
    return DcaProjection(std::move(network));
}

} // namespace satl
