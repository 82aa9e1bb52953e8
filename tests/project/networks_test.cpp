// Properties shared by all network projectors.

#include "support/networks.hpp"

#include <satl/evaluate/simulate.hpp>
#include <satl/numeric/neighbours.hpp>
#include <satl/project/any_projector.hpp>
#include <satl/project/dca.hpp>
#include <satl/project/sc_etm.hpp>

using namespace satl;

namespace networks_test {
using test::compute_max_difference;

std::map<std::string, AnyProjector> make_small_networks(Index steps, double rate = 0.01) {
    const TrainingOptions training{.batch = 70, .rate = rate, .max_steps = steps};
    Dca denoised{.components = 6, .hidden = 16, .bottleneck = 6, .training = training};
    Dca bottleneck = denoised;
    bottleneck.noise = DcaNoise::nb;
    bottleneck.features = DcaFeatures::bottleneck;
    return {{"scETM", ScEtm{.topics = 6, .hidden = 16, .embedding = 16, .training = training}},
            {"denoised ZINB", denoised},
            {"NB bottleneck", bottleneck}};
}

void for_each_network(Index steps, const std::function<void(const AnyProjector&)>& check) {
    for (const auto& entry : make_small_networks(steps)) {
        CAPTURE(entry.first);
        check(entry.second);
    }
}

Species simulate_mouse(Index draw) {
    return simulate(Tissue::random(3),
                    {.cells = 100, .genes = 90, .cell_noise = 0.1, .draw = draw});
}

const Species& get_mouse() {
    static const Species cells = simulate_mouse(0);
    return cells;
}

Dataset make_dataset(Matrix values, Names genes = get_mouse().data.info().genes) {
    return {std::move(values), {.genes = std::move(genes)}};
}

AnyFittedProjector load_network(const Archive& archive) {
    return AnyFittedProjector::load<ScEtmProjection, DcaProjection>(archive);
}

TEST_CASE("a network's features map new cells near their type, and have regression loadings") {
    const Species new_cells = simulate_mouse(1);
    for_each_network(200, [&](const AnyProjector& projector) {
        const AnyFittedProjector fitted = projector.fit(get_mouse().data);
        const Matrix features = fitted.transform(get_mouse().data);
        const auto nearest =
            find_nearest_neighbours(fitted.transform(new_cells.data), features, 1).indices;
        const auto is_correct = [&](Index i) {
            return get_mouse().labels[nearest(i)] == new_cells.labels[i];
        };
        CHECK(indices_where(100, is_correct).size() >= 90);

        const Loadings loadings = fitted.get_loadings_if_any().value();
        CHECK(loadings.genes == GeneIndex::of(get_mouse().data).names);
        const auto expression = LogExpression::load(fitted.save().group("expression"));
        Matrix values = to_dense(expression(get_mouse().data).values);
        values.rowwise() -= RowVector(values.colwise().mean());
        const Matrix centred = features.rowwise() - features.colwise().mean();
        // The normal equations of the regression, with its ridge of 1%.
        Matrix gram = centred.transpose() * centred;
        gram.diagonal() *= 1.01;
        CHECK((loadings.weights * gram).isApprox(values.transpose() * centred, 1e-6));
    });
}

TEST_CASE(
    "a network's features depend on the seed, and not on threads, gene order or other cells") {
    const Matrix counts = to_dense(get_mouse().data);
    const Names& genes = get_mouse().data.info().genes;
    const Dataset reversed =
        make_dataset(counts.rowwise().reverse(), {genes.rbegin(), genes.rend()});
    for_each_network(4, [&](const AnyProjector& projector) {
        const auto compute_features = [&](const Dataset& data, const Context& context) {
            return projector.fit(data, context).transform(data, context);
        };
        const Matrix expected = compute_features(get_mouse().data, {.threads = 1});
        CHECK(compute_max_difference(compute_features(get_mouse().data, {.threads = 2}),
                                     expected) == 0);
        CHECK(compute_max_difference(compute_features(reversed, {.threads = 3}), expected) == 0);
        CHECK(compute_max_difference(compute_features(get_mouse().data, {.seed = 1}), expected) >
              0.01);
        const Indices subset{77, 3, 50};
        CHECK(compute_max_difference(
                  projector.fit(get_mouse().data).transform(get_mouse().data.select_cells(subset)),
                  take_rows(expected, subset)) == 0);
    });
}

TEST_CASE("a saved network gives the same features, and a damaged one is refused") {
    for_each_network(4, [](const AnyProjector& projector) {
        const AnyFittedProjector fitted = projector.fit(get_mouse().data);
        const Archive saved = fitted.save();
        CHECK(compute_max_difference(load_network(saved).transform(get_mouse().data),
                                     fitted.transform(get_mouse().data)) == 0);
        CHECK(load_network(saved).save().entries() == saved.entries());
        for (const auto& entry : saved.entries()) {
            CAPTURE(entry.first);
            const auto load_with = [&](Archive::Entry value) {
                Archive corrupted = saved;
                corrupted.put(entry.first, std::move(value));
                return load_network(corrupted);
            };
            if (const auto* const values = std::get_if<Matrix>(&entry.second)) {
                CHECK_ERROR(load_with(Matrix(values->replicate(2, 1))), "damaged");
                CHECK_ERROR(load_with(Matrix(values->replicate(1, 2))), "damaged");
                CHECK_ERROR(load_with(Matrix(*values * std::nan(""))), "damaged");
            } else if (entry.first == "layers" || entry.first == "denoises" ||
                       entry.first == "reads_proportions") {
                CHECK_ERROR(load_with(Integers{-1}), "damaged");
                CHECK_ERROR(load_with(Integers{9}), "damaged");
            }
        }
    });
}

TEST_CASE("a network handles log values, empty cells, few cells and missing genes") {
    Matrix counts = to_dense(get_mouse().data);
    counts.row(5).setZero();
    const Names& genes = get_mouse().data.info().genes;
    for_each_network(20, [&](const AnyProjector& projector) {
        const AnyFittedProjector fitted = projector.fit(make_dataset(counts));
        const Matrix features = fitted.transform(make_dataset(counts));
        CHECK(indices_where(100, [&](Index i) { return features.row(i).isZero(0); }) == Indices{5});

        const Dataset logs = make_dataset(counts.array().log1p());
        CHECK(projector.fit(logs).transform(logs).isApprox(features, 0.01));
        CHECK(fitted.transform(make_dataset(counts.leftCols(87), {genes.begin(), genes.end() - 3}))
                  .isApprox(features, 0.3));

        const Dataset three_cells = get_mouse().data.select_cells({0, 1, 2});
        CHECK(projector.fit(three_cells).transform(get_mouse().data).allFinite());
    });
}

TEST_CASE("a network reports negative values, one cell and a diverging loss") {
    Matrix negative = to_dense(get_mouse().data);
    negative(40, 2) = -1;
    for_each_network(4, [&](const AnyProjector& projector) {
        CHECK_ERROR(projector.fit(make_dataset(negative)), "negative values");
        CHECK_ERROR(projector.fit(get_mouse().data.select_cells({0})), "no gene varies");
    });
    for (const auto& entry : make_small_networks(20, 1e30)) {
        CAPTURE(entry.first);
        CHECK_ERROR(entry.second.fit(get_mouse().data), "no longer finite");
    }
}

} // namespace networks_test
