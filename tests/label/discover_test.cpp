#include "support/feature_problem.hpp"
#include "support/test.hpp"

#include <satl/diagnostics/self_check.hpp>
#include <satl/label/decision.hpp>
#include <satl/label/detail/discovery/beam_search.hpp>
#include <satl/label/detail/discovery/calibration.hpp>
#include <satl/label/detail/discovery/target_sample.hpp>
#include <satl/label/discover_and_match.hpp>

#include <atomic>

namespace satl::discover_test {

using test::FeatureProblem;
namespace discovery = detail::discovery;

/// Related types, and one that is unlike them all.
Matrix make_centres(Index count, Code outlier) {
    Matrix centres = FeatureProblem::make_related_centres(count);
    centres.row(outlier) = 2 * Random(0, "outlier").normal(1, centres.cols());
    return centres;
}

FeatureProblem make_problem(const Indices& target_sizes = {200, 120, 100, 80, 60, 40, 30, 20}) {
    return {make_centres(9, 8), {200, 120, 100, 80, 60, 40, 30, 20}, target_sizes};
}

struct Outcome {
    Codes truth;
    Populations populations;
    std::vector<Decision> decisions;

    explicit Outcome(const FeatureProblem& problem, const Context& context = {.threads = 1})
        : truth(problem.truth), populations(DiscoverAndMatch{}.label(problem, context)),
          decisions(classify_cells(*populations.classifier, populations.groups, problem.target,
                                   context)) {
        REQUIRE(std::ranges::all_of(decisions, [](const Decision& decision) {
            return decision.confidence >= 0 && decision.confidence <= 1;
        }));
    }

    [[nodiscard]] double get_fraction(Code type, Code predicted) const {
        double cells = 0;
        double matching = 0;
        for (std::size_t cell = 0; cell < truth.size(); ++cell) {
            cells += truth[cell] == type ? 1 : 0;
            matching += truth[cell] == type && decisions[cell].type == predicted ? 1 : 0;
        }
        return matching / cells;
    }

    [[nodiscard]] const Decision& get_first_decision(Code type) const {
        return decisions[std::ranges::find(truth, type) - truth.begin()];
    }
};

TEST_CASE("hidden types are found and named, alike on any number of threads") {
    FeatureProblem problem = make_problem();
    problem.hide_type(1);
    problem.hide_type(6);
    const Outcome outcome(problem);
    for (Code type = 0; type < 8; ++type) {
        CHECK(outcome.get_fraction(type, type) > 0.95);
    }
    CHECK(outcome.get_first_decision(1).status == Status::named);
    const Outcome threaded(problem, {.threads = 3});
    CHECK(threaded.populations.membership == outcome.populations.membership);
    CHECK(threaded.get_first_decision(6).confidence == outcome.get_first_decision(6).confidence);
}

TEST_CASE("wide features are labelled like the narrow ones that they embed") {
    FeatureProblem problem = make_problem();
    problem.hide_type(1);
    problem.hide_type(6);
    Random random(0, "wide features");
    for (SharedRows* rows : {&problem.source, &problem.target}) {
        // An embedding far from the origin, with noise in every direction.
        Matrix wide =
            multiply(*rows, random.normal(50, 200)) + 0.1 * random.normal(rows->rows(), 200);
        *rows = normalize_rows(wide.array() + 3);
    }
    const Outcome outcome(problem);
    CHECK(outcome.populations.classifier->space.axes.rows() == 200);
    for (Code type = 0; type < 8; ++type) {
        CHECK(outcome.get_fraction(type, type) > 0.95);
    }
}

TEST_CASE("pseudobulks are not compared between a transcriptome, a panel and peaks") {
    const auto crosses = [](Index source_size, Index target_size, bool has_peak_target) {
        return discovery::crosses_modalities(
            {.source_counts = Dataset(Matrix::Ones(1, source_size)),
             .target_counts =
                 Dataset(Matrix::Ones(1, target_size), {.is_peak_matrix = has_peak_target})});
    };
    CHECK_FALSE(crosses(20'000, 1500, false));
    CHECK_FALSE(crosses(300, 600, false));
    CHECK(crosses(20'000, 300, false));
    CHECK(crosses(300, 20'000, false));
    CHECK(crosses(20'000, 20'000, true));
}

TEST_CASE("the self-check holds out many types in four fits, alike on any number of threads") {
    struct CountingLabeler {
        std::atomic<int>* call_count;

        [[nodiscard]] Populations label(const LabelProblem& problem, const Context& context) const {
            ++*call_count;
            return DiscoverAndMatch{{.partitions = 2}}.label(problem, context);
        }
    };
    const FeatureProblem problem(make_centres(16, 15), Indices(16, 20), Indices(16, 30));
    std::atomic<int> call_count = 0;
    const auto outcomes =
        run_self_check(problem, CountingLabeler{&call_count}, false, {.threads = 1});
    CHECK(call_count == 4);
    const auto threaded =
        run_self_check(problem, CountingLabeler{&call_count}, false, {.threads = 3});
    REQUIRE(outcomes.size() == 16);
    double recall = 0;
    for (Code type = 0; type < 16; ++type) {
        CHECK(outcomes[type].type == type);
        CHECK(outcomes[type].cells == 15);
        CHECK(outcomes[type].probabilities == threaded[type].probabilities);
        recall += outcomes[type].recall / 16;
    }
    CHECK(recall > 0.7);
}

TEST_CASE("a fully labelled type loses no probability to an absent relative") {
    Matrix centres = make_centres(9, 8);
    centres.row(7) = centres.row(6) + 0.5 * Random(0, "relative").normal(1, centres.cols());
    FeatureProblem problem(centres, {60, 60, 60, 60, 60, 60, 20, 200}, Indices(7, 40));
    problem.target_types = problem.truth;
    CHECK(Outcome(problem).populations.groups[6].probabilities(6) > 0.95);
}

TEST_CASE("an absent type gets no cells, and a type that the source lacks is unknown") {
    const Outcome absent(make_problem({200, 0, 100, 80, 60, 40, 30, 20}));
    for (const Code type : {0, 2, 3, 4, 5, 6, 7}) {
        CHECK(absent.get_fraction(type, type) > 0.97);
    }
    const Outcome novel(make_problem({200, 120, 100, 80, 60, 40, 30, 20, 70}));
    CHECK(novel.get_fraction(8, no_code) > 0.95);
    CHECK(novel.get_first_decision(8).status == Status::unknown);
}

TEST_CASE("a type of the target's own is kept apart") {
    FeatureProblem problem = make_problem({200, 120, 100, 80, 60, 40, 30, 20, 70});
    problem.type_count = 9;
    std::fill_n(problem.target_types.rbegin(), 35, 8);
    problem.hide_type(2);
    const Outcome outcome(problem);
    CHECK(outcome.get_fraction(8, 8) > 0.95);
    CHECK(outcome.get_fraction(2, 2) > 0.95);
}

TEST_CASE("a few wrong labels don't hide a type") {
    FeatureProblem problem = make_problem();
    problem.hide_type(7);
    std::fill_n(problem.target_types.rbegin(), 2, 0);
    CHECK(Outcome(problem).get_fraction(7, 7) > 0.95);
}

TEST_CASE("two types that fit alike are ambiguous, until outside evidence decides") {
    const Matrix centres = 8 * Matrix::Identity(6, 24);
    FeatureProblem problem(centres, Indices(6, 80), {80, 80, 80, 80, 80});
    problem.hide_type(4);
    Matrix source = problem.source;
    source.bottomRows(80) = source.middleRows(320, 80).eval();
    problem.source = std::move(source);
    const Outcome undecided(problem);
    CHECK(undecided.get_first_decision(4).status == Status::ambiguous);
    CHECK(undecided.get_first_decision(4).confidence == doctest::Approx(0.5).epsilon(0.1));

    problem.evidence = [](std::span<const Indices> groups) {
        Matrix odds = Matrix::Zero(std::ssize(groups), 6);
        odds.col(4).setConstant(-8);
        return odds;
    };
    CHECK(Outcome(problem).get_fraction(4, 5) > 0.95);
}

TEST_CASE("a shift that all types share is a batch effect") {
    const FeatureProblem control = make_problem();
    FeatureProblem problem = control;
    Matrix rows = control.target;
    const RowVector shift = 0.7 * Random(0, "shift").normal(1, rows.cols()).normalized();
    for (Index cell = 0; cell < rows.rows(); ++cell) {
        rows.row(cell) += (problem.target_types[cell] == no_code ? 1 : 0) * shift;
    }
    problem.target = normalize_rows(std::move(rows));
    std::string notes;
    const Outcome outcome(problem, {.on_note = [&](std::string_view note) { notes += note; }});
    CHECK(notes.contains("batch or condition"));
    for (Code type = 0; type < 8; ++type) {
        CHECK(outcome.get_fraction(type, type) > 0.95);
    }
}

TEST_CASE("anchors that contradict the geometry lower the confidence, and are reported") {
    FeatureProblem problem = make_problem();
    problem.hide_type(7);
    std::string notes;
    const Context context{.on_note = [&](std::string_view note) { notes += note; }};
    CHECK(Outcome(problem, context).get_first_decision(7).confidence > 0.8);
    CHECK(notes.empty());
    problem.target_types = remap_codes(problem.target_types, {3, 4, 5, 6, 0, 1, 2});
    CHECK(Outcome(problem, context).get_first_decision(7).confidence < 0.5);
    CHECK(notes.contains("differently"));
}

TEST_CASE("a type that may hold an unassigned close relative has a lower confidence") {
    discovery::Discovery result;
    result.inputs.names = {2};
    result.inputs.source.sizes = Vector::Constant(3, 80);
    result.inputs.source.distances = Matrix{{0, 1, 1}, {1, 0, 0}, {1, 0, 0}};
    Matrix probabilities{{1, 0, 0, 0}, {0, 1, 0, 0}};
    discovery::discount_merged_types(probabilities, result, Vector::Ones(2));
    const Matrix expected{{1, 0, 0, 0}, {0, 1 / 1.7, 0.7 / 1.7, 0}};
    CHECK(test::compute_max_difference(probabilities, expected) < 1e-9);

    probabilities = Matrix::Identity(3, 4); // Each type has a population.
    discovery::discount_merged_types(probabilities, result, Vector::Ones(3));
    CHECK(test::compute_max_difference(probabilities, Matrix::Identity(3, 4)) < 1e-9);
}

TEST_CASE("features that do not separate the labelled types are reported, with low confidence") {
    FeatureProblem problem = make_problem();
    problem.target =
        normalize_rows(Random(0, "noise").normal(problem.target.rows(), problem.target.cols()));
    std::string notes;
    const Outcome outcome(problem, {.on_note = [&](std::string_view note) { notes += note; }});
    CHECK(notes.contains("separate the labelled types poorly"));
    CHECK(std::ranges::none_of(outcome.decisions, [](const Decision& decision) {
        return decision.type != no_code && decision.confidence >= 0.7;
    }));
}

TEST_CASE("an unknown population takes a used name only if its homologs match that type well") {
    const discovery::MatchModel model{
        .names = {0, 1}, .log_sizes = Vector::Zero(2), .homology = Matrix{{-3, 5}, {-2, -1}}};
    Matrix marginals{{0, 0, 1}, {0, 0, 1}};
    discovery::name_second_parts(model, marginals);
    CHECK(marginals(0, 1) > 0.95);
    CHECK(marginals(1, 2) > 0.95);
}

TEST_CASE("the user's clusters are the units, and only halves of one type are merged") {
    FeatureProblem problem = make_problem();
    problem.hide_type(1);
    problem.hide_type(6);
    problem.target_clusters = problem.truth;
    std::fill_n(problem.target_clusters.begin() + 200, 60, 8);
    const Populations populations = DiscoverAndMatch{}.label(problem);
    Codes types;
    for (const Code population : populations.population_of_cluster) {
        types.push_back(populations.groups.at(population).type);
    }
    CHECK(types == Codes{0, 1, 2, 3, 4, 5, 6, 7, 1});
}

TEST_CASE("options out of range are refused with their value") {
    CHECK_ERROR(DiscoverAndMatch{{.partitions = 0}}.validate(),
                "partitions must be in [1, 1000], got 0");
    CHECK_ERROR(DiscoverAndMatch{{.sample = -1}}.validate(), "got -1");
}

TEST_CASE("a type of one cell in a thousand survives the sampling") {
    const Indices sizes{9000, 5000, 3000, 1500, 1000, 480, 20};
    FeatureProblem problem(make_centres(7, 6), {900, 500, 300, 150, 100, 50, 5}, sizes);
    problem.hide_type(6);
    CHECK(Outcome(problem).get_fraction(6, 6) > 0.9);
}

TEST_CASE("the sample keeps a rare type that lies close to a common one") {
    Matrix centres = FeatureProblem::make_related_centres(7);
    centres.row(6) = centres.row(1) + 0.9 * Random(0, "relative").normal(1, centres.cols());
    FeatureProblem problem(centres, Indices(7, 10), {13000, 8000, 4000, 2500, 1500, 970, 30});
    problem.hide_type(6);
    for (const std::uint64_t seed : {0, 1, 2}) {
        const auto sample = discovery::draw_target_sample(problem, 1500, 40, {.seed = seed});
        const Codes types = gather(problem.truth, sample.cells);
        CHECK(std::ranges::count(types, 6) >= 10);
    }
}

/// Lists every assignment of a model, and scores it with whole determinants.
struct AssignmentOracle {
    const discovery::MatchModel& model;
    const discovery::KernelPair& kernels;
    discovery::TermVector weights;
    Matrix sums = Matrix::Zero(model.tree.node_count(), model.option_count());
    double total = 0;
    std::vector<std::pair<Index, Index>> populations{}; ///< Node and option.

    void add_assignment() {
        Indices groups = kernels.target_anchors;
        Indices types = kernels.source_anchors;
        discovery::TermVector terms = discovery::TermVector::Zero();
        for (const auto& [node, option] : populations) {
            terms += model.compute_unary_terms(node, option);
            if (option < model.name_count()) {
                terms(discovery::Term::log_probability) -=
                    std::log(model.name_count() + kernels.target_anchors.size() - groups.size());
                groups.push_back(node);
                types.push_back(model.names[option]);
            }
        }
        const auto compute_log_determinant = [](const Matrix& kernel) {
            return 2 *
                   Eigen::LLT<Eigen::MatrixXd>(kernel).matrixLLT().diagonal().array().log().sum();
        };
        const Matrix target = discovery::take_submatrix(kernels.target, groups, groups);
        const Matrix source = discovery::take_submatrix(kernels.source, types, types);
        const double separate = compute_log_determinant(target) + compute_log_determinant(source);
        terms(discovery::Term::feature_divergence) =
            -10 * (compute_log_determinant((target + source) / 2) - separate / 2);
        terms(discovery::Term::predictability) = -separate;
        const double weight = std::exp((terms * weights).sum());
        total += weight;
        for (const auto& [node, option] : populations) {
            sums(node, option) += weight;
        }
    }

    void enumerate_from(Index position) {
        if (position == model.tree.leaf_count) {
            add_assignment();
            return;
        }
        for (Index node = 0; node < model.tree.node_count(); ++node) {
            for (Index option = 0; option < model.option_count(); ++option) {
                const bool is_used =
                    option < model.name_count() &&
                    std::ranges::contains(populations, option, &std::pair<Index, Index>::second);
                if (model.tree.ranges[node].first == position && !is_used) {
                    populations.emplace_back(node, option);
                    enumerate_from(model.tree.ranges[node].end());
                    populations.pop_back();
                }
            }
        }
    }
};

TEST_CASE("an unbounded beam gives the marginals of all assignments") {
    for (const std::uint64_t seed : {0, 1, 2}) {
        Random random(seed, "model");
        const auto make_kernel = [&](Index count) {
            const Matrix points = random.normal(count, 6) / 2;
            return Matrix(multiply_by_transpose(points, points) + Matrix::Identity(count, count));
        };
        const discovery::KernelPair kernels{make_kernel(9), make_kernel(5), {7, 8}, {0, 3}};
        discovery::MatchModel model{
            .tree = discovery::build_cluster_tree(random.normal(4, 3), Vector::Ones(4), random),
            .names = {1, 2, 4},
            .variant_types = Codes(7, 0),
            .log_sizes = random.normal(7, 1),
            .abundance = random.normal(7, 3),
            .common_space = random.normal(7, 3),
            .homology = random.normal(7, 3),
            .kernels = {discovery::condition_on_anchors(kernels, 0.5, 7, {1, 2, 4}),
                        discovery::condition_on_anchors(kernels, 1, 7, {1, 2, 4}),
                        discovery::condition_on_anchors(kernels, 0, 7, {1, 2, 4})}};
        for (Index node = 0; node < 7; ++node) {
            model.cut_terms.emplace_back(random.normal(discovery::Term::count, 1).array() / 4);
            model.variant_terms.emplace_back(random.normal(discovery::Term::count, 1).array() / 4);
            for (auto* terms : {&model.cut_terms.back(), &model.variant_terms.back()}) {
                terms->head(discovery::Term::split).setZero();
            }
        }
        AssignmentOracle oracle{model, kernels, discovery::TermVector::Constant(0.7)};
        oracle.enumerate_from(0);
        const Matrix marginals =
            discovery::BeamSearch(model, oracle.weights, 100'000).run().compute_marginals(model);
        CHECK(test::compute_max_difference(marginals, oracle.sums / oracle.total) < 1e-4);
    }
}

TEST_CASE("the tree joins the most similar clusters first") {
    Random random(0, "tree");
    const Matrix means = normalize_rows(Matrix{{1, 0}, {-1, 0.1}, {1, 1}, {1, 0.1}});
    const discovery::ClusterTree tree =
        discovery::build_cluster_tree(means, Vector::Ones(4), random);
    std::vector<Indices> nodes;
    for (Index node = 4; node < tree.node_count(); ++node) {
        std::ranges::sort(nodes.emplace_back(tree.list_leaves(node)));
    }
    CHECK(nodes == std::vector<Indices>{{0, 3}, {0, 2, 3}, {0, 1, 2, 3}});
}

TEST_CASE("discovery takes degenerate problems") {
    FeatureProblem problem = make_problem();
    SUBCASE("no unlabelled cell, or one") {
        problem.target_types = problem.truth;
        CHECK(Outcome(problem).populations.groups.size() == 8);
        problem.target_types[3] = no_code;
        CHECK(Outcome(problem).decisions[3].type == 0);
    }
    SUBCASE("one label per type") {
        problem = {make_centres(5, 2), Indices(5, 80), Indices(5, 80)};
        for (std::size_t cell = 1; cell < problem.truth.size(); ++cell) {
            const bool first = problem.truth[cell] != problem.truth[cell - 1];
            problem.target_types[cell] = first ? problem.truth[cell] : no_code;
        }
        problem.hide_type(2);
        const Outcome outcome(problem);
        CHECK(outcome.get_fraction(0, 0) > 0.9);
        CHECK(outcome.get_fraction(2, 2) > 0.9);
    }
    SUBCASE("two shared types") {
        for (Code type = 2; type < 8; ++type) {
            problem.hide_type(type);
        }
        CHECK(Outcome(problem).get_fraction(1, 1) > 0.95);
    }
    SUBCASE("identical rows") {
        problem.hide_type(2);
        problem.target = Matrix(problem.target.row(0).replicate(problem.target.rows(), 1));
        CHECK(Outcome(problem).get_first_decision(0).confidence < 0.9);
    }
    SUBCASE("200 source types") {
        FeatureProblem many(make_centres(200, 12), Indices(200, 10), Indices(30, 20));
        many.hide_type(12);
        const Outcome outcome(many);
        CHECK(outcome.get_fraction(0, 0) > 0.9);
        CHECK(outcome.get_fraction(12, 12) > 0.9);
    }
}

} // namespace satl::discover_test
