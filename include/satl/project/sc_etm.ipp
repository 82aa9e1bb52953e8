#include <satl/project/sc_etm.hpp>

#include <satl/project/detail/networks/regression_loadings.hpp>
#include <satl/project/detail/networks/topic_network.hpp>
#include <satl/project/detail/networks/trained_network.hpp>
#include <satl/project/detail/networks/training_data.hpp>
#include <satl/project/detail/neural/optimizers.hpp>
#include <satl/project/detail/neural/training.hpp>
#include <satl/project/detail/option_checks.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace satl {

namespace detail::nn {

inline Encoder train_sc_etm(const ScEtm& options, const Dataset& data, const Context& context) {
    TopicTrainingData cells(data, options.expression, context);
    const TopicShape shape{cells.encoder.expression.width(), options.hidden, options.topics,
                           options.embedding};
    TopicNetwork network(shape, Random(context.seed, "scETM weights"));
    Adam adam(network.parameters());
    const auto train_step = [&](const Indices& batch, Index step, double rate) {
        const auto step_count = static_cast<double>(step);
        const double warmup =
            std::min(1.0, 3 * step_count / static_cast<double>(options.training.max_steps));
        const Random random(context.seed, "scETM noise", step);
        return network.train_step(make_batch(cells.proportions, batch),
                                  TopicNoise::draw(std::ssize(batch), shape, random),
                                  static_cast<float>(options.kl_weight * warmup),
                                  adam.make_update(rate * std::exp(-6e-5 * step_count)), context);
    };
    const auto compute_loss = [&](const Indices& batch) {
        return network.compute_loss(make_batch(cells.proportions, batch), context);
    };
    train({"scETM", train_step, compute_loss}, find_nonempty_cells(cells.proportions, data),
          options.training, context);
    cells.encoder.layers = network.export_encoder();
    return std::move(cells.encoder);
}

} // namespace detail::nn

SATL_INLINE ScEtmProjection ScEtm::fit(const Dataset& data, const Context& context) const {
    namespace nn = detail::nn;
    detail::require_at_least("topics", topics, 1);
    detail::require_at_least("hidden", hidden, 1);
    detail::require_at_least("embedding", embedding, 1);
    detail::require_nonnegative("kl_weight", kl_weight);
    nn::validate_options(training);
    nn::TrainedNetwork network{nn::train_sc_etm(*this, data, context)};
    network.loadings = nn::compute_regression_loadings(network.encoder.expression(data).values,
                                                       network.transform(data, context), context);
    return ScEtmProjection(std::move(network));
}

} // namespace satl
