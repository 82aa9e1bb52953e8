#include <satl/explain/tsne.hpp>

#include <satl/core/error.hpp>
#include <satl/explain/detail/tsne_terms.hpp>
#include <satl/project/detail/option_checks.hpp>

namespace satl {

SATL_INLINE Matrix tsne(const MatrixView& points, const TsneOptions& options,
                        const Context& context) {
    if (!(options.perplexity >= 1)) {
        throw InputError("`perplexity` must be at least 1, got {}", options.perplexity);
    }
    detail::require_at_least("iterations", options.iterations, 1);
    if (!all_finite(points)) {
        throw InputError("the `points` of t-SNE must be finite");
    }
    const Index count = points.rows();
    if (count < 2) {
        return Matrix::Zero(count, 2);
    }
    using detail::PlanePoints;
    constexpr float momentum = 0.8F;
    constexpr float max_step = 5;
    const detail::Affinities affinity =
        detail::compute_affinities(points, options.perplexity, context);
    const Context silent_context = context.without_callbacks();
    detail::RepulsionTree tree(count);
    PlanePoints positions = detail::compute_initial_positions(points, context);
    PlanePoints step = PlanePoints::Zero(2, count);
    PlanePoints gains = PlanePoints::Ones(2, count);
    for (Index iteration = 0; iteration < options.iterations; ++iteration) {
        context.report({"drawing the map", iteration, options.iterations});
        const float exaggeration = iteration < options.iterations / 3 ? 12 : 1;
        // The attraction occupies the other threads while the tree is built.
        std::array<PlanePoints, 2> forces;
        parallel_for(silent_context, "", 2, [&](Index task) {
            forces.at(task) = task == 0
                                  ? tree.compute_forces(positions, silent_context)
                                  : detail::compute_attraction(affinity, positions, silent_context);
        });
        const PlanePoints gradient = exaggeration * forces[1] - forces[0];
        gains = (gradient * step < 0).select(gains + 0.2F, 0.8F * gains + 0.01F);
        step = momentum * step - static_cast<float>(count) / exaggeration * gains * gradient;
        step = step.min(max_step).max(-max_step);
        positions += step;
        const Eigen::Array2f centre = positions.rowwise().mean();
        positions.colwise() -= centre;
    }
    context.report({"drawing the map", options.iterations, options.iterations});
    return positions.matrix().transpose().cast<double>();
}

} // namespace satl
