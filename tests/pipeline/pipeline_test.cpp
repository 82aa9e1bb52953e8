#include "support/pair.hpp"
#include "support/test.hpp"

#include <satl/core/csr_view.hpp>
#include <satl/label/fit_labels.hpp>
#include <satl/label/no_pseudo_labels.hpp>
#include <satl/label/two_step.hpp>
#include <satl/pipeline/model_archive.hpp>
#include <satl/pipeline/pipeline.hpp>
#include <satl/pipeline/preparation.hpp>

#include <atomic>

namespace satl::pipeline_test {

const Pipeline small_pipeline{Pca{.components = 15}};

const test::Pair& get_pair() {
    static const test::Pair instance;
    return instance;
}

const Result& get_default_result() {
    static const Result result =
        small_pipeline.fit(get_pair().mouse, get_pair().human, {.threads = 1});
    return result;
}

Result fit_counts(const Matrix& counts, const Labels& labels = get_pair().human.labels) {
    return small_pipeline.fit(get_pair().mouse,
                              {Dataset(counts, get_pair().human.data.info()), labels});
}

TEST_CASE("a hidden type is named, and given labels are kept") {
    CHECK(scores(get_pair().truth, get_default_result().labels, get_pair().hidden).h > 0.95);
    for (Index cell = 0; cell < get_default_result().size(); ++cell) {
        const std::string& given = get_pair().human.labels[cell];
        CHECK((get_default_result().status[cell] == Status::given) == !given.empty());
        CHECK((given.empty() || get_default_result().labels[cell] == given));
    }
}

TEST_CASE("the result is the same on any number of threads, and for any kind of matrix") {
    const Eigen::SparseMatrix<float, Eigen::RowMajor> sparse =
        to_dense(get_pair().human.data).cast<float>().sparseView();
    const auto entries = static_cast<std::size_t>(sparse.nonZeros());
    const CsrView borrowed(sparse.cols(), std::span(sparse.outerIndexPtr(), sparse.rows() + 1),
                           std::span(sparse.innerIndexPtr(), entries),
                           std::span(sparse.valuePtr(), entries));
    const Result result = small_pipeline.fit(
        get_pair().mouse,
        {Dataset(borrowed, get_pair().human.data.info()), get_pair().human.labels}, {.threads = 3});
    CHECK(result.labels == get_default_result().labels);
    CHECK(result.confidence == get_default_result().confidence);
    CHECK(result.common == get_default_result().common);
}

TEST_CASE("logarithms give the labels of the counts") {
    const Matrix counts = to_dense(get_pair().human.data);
    for (const double total : {1e4, 2345.0}) {
        DatasetInfo info = get_pair().human.data.info();
        info.kind = ValueKind::automatic;
        const Matrix logs =
            ((total * counts.array()).colwise() / counts.rowwise().sum().array()).log1p();
        CHECK(small_pipeline.fit(get_pair().mouse, {Dataset(logs, info), get_pair().human.labels})
                  .labels == get_default_result().labels);
    }
}

TEST_CASE("an all-zero cell keeps its row, and a low-quality cell is flagged but predicted") {
    Matrix counts = to_dense(get_pair().human.data);
    counts.row(1).setZero();
    counts.row(3).head(210).setZero();
    counts.row(7) = counts.row(5);
    const Result result = fit_counts(counts);
    CHECK(result.status[1] == Status::unusable);
    CHECK(result.labels[1].empty());
    CHECK(describe_flags(result.qc[3]) == "few_genes");
    CHECK_FALSE(result.labels[3].empty());
    CHECK(result.common.row(7) == result.common.row(5));
    CHECK(result.common.allFinite());
}

TEST_CASE("spellings of one type are joined, and the target's own types are kept") {
    const Result result =
        fit_counts(to_dense(get_pair().human.data),
                   renamed(get_pair().human.labels, {{"type_1", "Type 1"}, {"type_3", "third"}}));
    CHECK(result.model.types.back() == "third");
    CHECK(std::ranges::count(result.predicted, "Type 1") == 0);
    CHECK(std::ranges::count(result.labels, "Type 1") == 0);
    CHECK(std::ranges::count(result.labels, "type_1") >=
          std::ranges::count(get_pair().human.labels, "type_1"));
    REQUIRE(result.synonyms.size() == 1);
    CHECK(result.model.type_name(result.synonyms[0].named) == "type_3");
}

TEST_CASE("a wrong label is kept, and disputed") {
    Labels labels = get_pair().human.labels;
    const Index cell = std::ranges::find(labels, "type_1") - labels.begin();
    labels[cell] = "type_4";
    const Result result = fit_counts(to_dense(get_pair().human.data), labels);
    CHECK(result.labels[cell] == "type_4");
    CHECK(result.disputed == Indices{cell});
    CHECK(result.confidence[cell] < 0.5);
}

TEST_CASE("clusters and donors are reviewed, and the self-check hides each shared type") {
    Species human = get_pair().human;
    human.clusters = renamed(
        get_pair().truth,
        {{"type_1", "0"}, {"type_2", "1"}, {"type_3", "2"}, {"type_4", "2"}, {"type_5", "10"}});
    for (const std::string& type : get_pair().truth) {
        human.batches.emplace_back(type == "type_2" || human.batches.size() % 3 == 0 ? "ann"
                                                                                     : "bob");
    }
    Pipeline checking_pipeline = small_pipeline;
    checking_pipeline.options.self_check = true;
    const Result result = checking_pipeline.fit(get_pair().mouse, human);

    REQUIRE(result.clusters.size() == 4);
    CHECK(result.clusters[0].predicted.name == "type_1");
    CHECK_FALSE(result.clusters[0].mixed);
    CHECK(result.clusters[2].mixed);
    CHECK(result.clusters[3].cluster == "10");
    for (const PopulationReview& row : result.review.populations) {
        CAPTURE(row.label.name);
        CAPTURE(row.cells);
        CHECK(row.single_batch == (row.label.name == "type_2"));
    }
    REQUIRE(result.self_check.size() == 4);
    CHECK(result.self_check[0].named == 0);
    CHECK(result.self_check[0].recall > 0.9);
}

TEST_CASE("every labeller accepts one-cell types, constant features and duplicate cells") {
    const Matrix source{{1, 0, 0, 5}, {0, 1, 0, 5}, {0, 1, 0, 5}, {0, 0, 1, 5}};
    const Matrix target{{2, 0, 1}, {0, 2, 1}, {2, 0, 1}, {0, 2, 1}, {0, 0, 0}};
    const auto check = [&](auto labeler) {
        const Result result = Pipeline{Identity{}, Identity{}, labeler}.fit(
            source, {"a", "b", "b", "c"}, target, {"a", "b", "", "", ""});
        CHECK(result.labels == Labels{"a", "b", "a", "b", ""});
        CHECK(result.common.allFinite());
    };
    check(DiscoverAndMatch{});
    check(TwoStep{});
    check(NoPseudoLabels{});
}

TEST_CASE("bad input is refused with its cause") {
    Matrix counts = to_dense(get_pair().human.data);
    CHECK_ERROR(fit_counts(counts, {"type_1", "type_2"}), "600 cells but 2 labels");
    CHECK_ERROR(fit_counts(counts, Labels(600, "type_1")), "only one (type_1)");
    Pipeline strict = small_pipeline;
    strict.options.quality.min_genes = 500;
    CHECK_ERROR(strict.fit(get_pair().mouse, get_pair().human), "`min_genes` is 500");
    counts(555, 2) = std::nan("");
    CHECK_ERROR(fit_counts(counts), "cell human_cell_556, column human_gene_3 holds nan");
}

TEST_CASE("the progress callback cancels a fit") {
    const Context context{
        .on_progress = [](const Progress& progress) { return progress.step != "projecting"; }};
    CHECK_THROWS_AS(
        static_cast<void>(small_pipeline.fit(get_pair().mouse, get_pair().human, context)),
        Cancelled);
}

TEST_CASE("predict repeats the transfer, and labels further cells") {
    CHECK(get_default_result().model.predict(get_pair().human.data).predicted ==
          get_default_result().predicted);
    const Species new_sample = simulate(get_pair().tissue, test::Pair::make_human_options(1));
    CHECK(balanced_accuracy(new_sample.labels,
                            get_default_result().model.predict(new_sample.data).labels) > 0.95);

    DatasetInfo panel_info = new_sample.data.info();
    panel_info.genes.resize(170);
    const Dataset panel(Matrix(to_dense(new_sample.data).leftCols(170)), panel_info);
    CHECK(balanced_accuracy(new_sample.labels,
                            get_default_result().model.predict(panel).predicted) > 0.9);
    CHECK_ERROR(get_default_result().model.predict(get_pair().mouse.data),
                "has 0 of the model's 280 genes");
}

TEST_CASE("cells of another tissue get no confident name") {
    const Species new_sample = simulate(get_pair().tissue, test::Pair::make_human_options(1));
    DatasetInfo info = new_sample.data.info();
    info.genes = gather(info.genes, Random(1, "foreign").shuffle(make_index_range(280)));
    const Prediction prediction =
        get_default_result().model.predict(new_sample.data.with_info(info));
    for (const std::string& label : prediction.labels) {
        CHECK(is_unlabelled(label));
    }
    const Model& model = get_default_result().model;
    CHECK(review_populations(model, prediction).is_other_tissue());
    CHECK(review_populations(model, model.predict(new_sample.data)).unmatched_cell_count < 12);
}

TEST_CASE("cells with few counts of their markers are not taken for another tissue's") {
    // A thirtieth of the usual depth, as in chromatin accessibility.
    const Species shallow =
        simulate(get_pair().tissue, {.species = "human", .cells = 600, .genes = 1000, .depth = 60});
    const Result result = small_pipeline.fit(get_pair().mouse, shallow);
    CHECK(std::ranges::count(result.marker_support, 0.0F) == 0);
    CHECK(std::ranges::count(result.marker_support, 1.0F) > 590);
}

TEST_CASE("a given label of a cell without its markers has a low confidence") {
    // Every tenth cell has the counts of other genes.
    Matrix counts = to_dense(get_pair().human.data);
    for (Index cell = 0; cell < counts.rows(); cell += 10) {
        Random random(cell, "foreign cell");
        const Matrix column = counts.row(cell).transpose();
        counts.row(cell) = take_rows(column, random.shuffle(make_index_range(280))).transpose();
    }
    const Result result = fit_counts(counts);
    Index unsupported_count = 0;
    for (Index cell = 0; cell < result.size(); ++cell) {
        if (result.status[cell] == Status::given && result.marker_support[cell] == 0) {
            ++unsupported_count;
            CHECK(result.confidence[cell] == 0);
        }
    }
    CHECK(unsupported_count > 0);
}

TEST_CASE("a projector that is fitted on a sample labels as well") {
    Pipeline sampling_pipeline = small_pipeline;
    sampling_pipeline.options.max_fit_cells = 200;
    CHECK(scores(get_pair().truth, sampling_pipeline.fit(get_pair().mouse, get_pair().human).labels,
                 get_pair().hidden)
              .h > 0.95);
}

/// Counts the rows that are read from a matrix.
struct CountingMatrix {
    Dataset data;
    std::atomic<Index>* row_count;

    [[nodiscard]] Index rows() const { return data.cell_count(); }
    [[nodiscard]] Index cols() const { return data.gene_count(); }
    void read_rows(RowRange range, RowBlock& block) const {
        *row_count += range.count;
        const RowBlock source = data.read(range);
        block.add_rows(std::span(source.offsets), source.columns.data(), source.values.data());
    }
};

Species count_reads(Species species, std::atomic<Index>& row_count) {
    species.data = Dataset(CountingMatrix{species.data, &row_count}, species.data.info());
    return species;
}

/// Returns the supervised populations after `modify`.
struct ModifiedLabeler {
    std::function<void(Populations&)> modify;

    [[nodiscard]] Populations label(const LabelProblem& problem, const Context& context) const {
        Populations populations = NoPseudoLabels::label(problem);
        const LabelFit fit = fit_labels(problem, NoPseudoLabels{}, {}, context);
        populations.classifier = fit.classifier;
        populations.alignment = fit.alignment;
        modify(populations);
        return populations;
    }
};

/// Four types on overlapping clouds, so that confidences cover the whole range.
Species make_overlapping_species(Index draw) {
    Matrix rows = Random(1, "overlapping", draw).normal(400, 6);
    Labels labels;
    for (Index cell = 0; cell < rows.rows(); ++cell) {
        rows(cell, cell % 4) += 2;
        labels.push_back(draw == 0 || cell < 200 ? std::to_string(cell % 4 * 5) : "");
    }
    return {Dataset(std::move(rows), {.kind = ValueKind::features}), labels};
}

TEST_CASE("options are validated before any row is read") {
    std::atomic<Index> row_count = 0;
    const Species mouse = count_reads(get_pair().mouse, row_count);
    const auto fit = [&](PipelineOptions options, TwoStep labeler = {}) {
        Pipeline pipeline{Pca{}, Pca{}, labeler};
        pipeline.options = std::move(options);
        return pipeline.fit(mouse, get_pair().human);
    };
    CHECK_ERROR(fit({.alpha = -1}), "must be in (0, inf), got -1");
    CHECK_ERROR(fit({.axes = -2}), "axes must be at least 0, got -2");
    CHECK_ERROR(fit({.balance = -1}), "must be in [0, 100000], got -1");
    CHECK_ERROR(fit({.max_fit_cells = 1}), "max_fit_cells must be in [2, inf), got 1");
    CHECK_ERROR(fit({.min_confidence = 2}), "`min_confidence` must be in [0, 1], got 2");
    CHECK_ERROR(fit({.quality = {.min_genes = 9, .max_genes = 5}}), "[9, inf), got 5");
    CHECK_ERROR(fit({.quality = {.max_mitochondrial = 20}}), "[0, 1], got 20");
    CHECK_ERROR(fit({}, {.rounds = -1}), "rounds must be in [0, 10000], got -1");
    CHECK(row_count == 0);
}

TEST_CASE("a labeller's groups, classifier and alignment are validated") {
    const auto fit = [](std::function<void(Populations&)> modify) {
        return Pipeline{Identity{}, Identity{}, ModifiedLabeler{std::move(modify)}}.fit(
            make_overlapping_species(0), make_overlapping_species(1));
    };
    CHECK(fit([](auto&) {}).size() == 400);
    CHECK_ERROR(fit([](auto& p) { p.membership[0] = 4; }), "membership must be in [-1, 4), got 4");
    CHECK_ERROR(fit([](auto& p) { p.groups[0].probabilities.setOnes(); }), "a sum of 4");
    CHECK_ERROR(fit([](auto& p) { p.groups[0].status = Status::given; }), "status");
    CHECK_ERROR(fit([](auto& p) { p.classifier->population_of_centre[1] = 7; }), "got 7");
    CHECK_ERROR(fit([](auto& p) { p.classifier->centres(0, 0) = std::nan(""); }), "finite");
    CHECK_ERROR(fit([](auto& p) { p.classifier->space.origin.resize(0); }), "space.origin");
    CHECK_ERROR(fit([](auto& p) { p.alignment->centres.resize(0, 0); }), "alignment");
}

TEST_CASE("labels, statuses and probabilities follow each cell's confidence") {
    const Species target = make_overlapping_species(1);
    Pipeline pipeline{Identity{}, Identity{}, ModifiedLabeler{[](auto&) {}}};
    pipeline.options.min_confidence = 0.6;
    const Model model =
        model_from(to_archive(pipeline.fit(make_overlapping_species(0), target).model));
    const Prediction prediction = model.predict(target.data);
    const Matrix probabilities = model.compute_probabilities(prediction);
    for (Index cell = 0; cell < prediction.size(); ++cell) {
        const double confidence = prediction.confidence[cell];
        CHECK(prediction.labels[cell] == (confidence < 0.6 ? "" : prediction.predicted[cell]));
        CHECK(prediction.predicted[cell] == model.types.at(prediction.predicted_types[cell]));
        CHECK(prediction.status[cell] == (confidence < 0.9 ? Status::ambiguous : Status::named));
        CHECK(probabilities(cell, prediction.predicted_types[cell]) == doctest::Approx(confidence));
    }
    CHECK(std::ranges::count(prediction.labels, "") > 10);
    CHECK(std::ranges::count(prediction.status, Status::named) > 10);
    CHECK_ERROR(model.compute_probability_rows(prediction, {399, 2}), "within [0, 400)");

    const Result paper =
        Pipeline{Identity{}, Identity{}, TwoStep{1}}.fit(make_overlapping_species(0), target);
    CHECK(std::ranges::count(paper.labels, "") == 0);
    CHECK(std::ranges::count(paper.status, Status::ambiguous) == 0);
}

TEST_CASE("integer labels give the result of their decimal names") {
    const Species source = make_overlapping_species(0);
    const Species target = make_overlapping_species(1);
    const Integers given = to_integer_labels(target.labels);
    CHECK((given[3] == 15 && given[399] == -1));
    const Pipeline pipeline{Identity{}, Identity{}, NoPseudoLabels{}};
    const Eigen::VectorXi target_labels =
        Eigen::Map<const Eigen::VectorX<std::int64_t>>(given.data(), 400).cast<int>();
    CHECK(pipeline.fit(source.data, to_integer_labels(source.labels), target.data, target_labels)
              .labels == pipeline.fit(source, target).labels);
    CHECK_ERROR(to_integer_labels({"7", "3x"}), "index 1 must be an integer, got '3x'");
}

TEST_CASE("the stages compose to the transfer, and repeated fits read no row twice") {
    std::atomic<Index> row_count = 0;
    Matrix counts = to_dense(get_pair().human.data);
    counts.row(3).head(210).setZero();
    Species human{Dataset(counts, get_pair().human.data.info()), get_pair().human.labels,
                  get_pair().truth};
    human = count_reads(human, row_count);
    const Recipe recipe = small_pipeline.recipe();
    const PreparedInputs inputs = prepare_inputs(get_pair().mouse, human, recipe);
    const LabelProblem problem = make_label_problem(inputs);
    REQUIRE(problem.target.rows() == 599);
    CHECK(problem.source.data() == inputs.source.features.rows.data());
    CHECK(problem.target_clusters[3] == encode_categories(get_pair().truth).codes[4]);
    CHECK(to_dense(problem.target_counts.value()).row(3).sum() == counts.row(4).sum());

    row_count = 0;
    const LabelFit fit = fit_labels(problem, recipe.labeler);
    CHECK(row_count == 0);
    const Features& features = inputs.target.features;
    const Result result = transfer(get_pair().mouse, human, recipe);
    CHECK(result.features == features.rows);
    const Codes fixed_population =
        remap_codes(inputs.target_clusters.codes, fit.population_of_cluster);
    const TypePrediction prediction =
        fit.get_predictor().predict(features.rows, features.counts, {}, fixed_population);
    CHECK(prediction.predicted_types == result.predicted_types);

    LabelProblem invalid = problem;
    invalid.target_types[0] = 5;
    CHECK_ERROR(fit_labels(invalid, recipe.labeler), "target_types must be in [-1, 5), got 5");
}

TEST_CASE("a self-check that fails leaves the caller's problem unchanged") {
    const Species source = make_overlapping_species(0);
    const Species target = make_overlapping_species(1);
    const PreparedInputs inputs = prepare_inputs(source, target, small_pipeline.recipe());
    LabelProblem problem = make_label_problem(inputs);
    const ModifiedLabeler cancelling{[](auto&) { throw Cancelled{}; }};
    CHECK_THROWS_AS(static_cast<void>(run_self_check(problem, cancelling)), Cancelled);
    CHECK(problem.target_types == inputs.types.target);
}

TEST_CASE("a large input is read once, besides its sample") {
    std::atomic<Index> row_count = 0;
    const Species human = count_reads(get_pair().human, row_count);
    const Features features =
        extract_features(human.data, Pca{10}, {.max_fit_cells = 100}).features;
    constexpr Index scale_sample_size = Index{17} * 8;
    CHECK(row_count <= scale_sample_size + 100 + 600);
    CHECK(features.quality.statistics.detected ==
          run_quality_control(human.data, {}).statistics.detected);
}

TEST_CASE("a cell's features do not depend on its batch") {
    // Per-gene factors hide the log base from any subset of the cells that lacks the first rows.
    Matrix counts = to_dense(get_pair().human.data);
    counts.bottomRows(200).array() *= (0.3 * Random(0, "factors").normal(200, 280)).array().exp();
    const Matrix logs = counts.array().log1p() / std::numbers::ln2;
    const Dataset data(logs, {.genes = get_pair().human.data.info().genes});
    const Result result = small_pipeline.fit(get_pair().mouse, {data, get_pair().human.labels});
    const Model model = model_from(to_archive(result.model));
    for (const Index count : {1, 4, 150}) {
        const Indices cells = indices_where(600, [&](Index cell) { return cell >= 600 - count; });
        CHECK(test::compute_max_difference(model.predict(data.select_cells(cells)).features,
                                           result.features.bottomRows(count)) < 1e-12);
    }
    const Prediction from_counts = model.predict(get_pair().human.data);
    CHECK(test::compute_max_difference(from_counts.features.topRows(400),
                                       result.features.topRows(400)) < 1e-5);
}

TEST_CASE("an unfiltered matrix gives its cells the filtered result, and its droplets no name") {
    Matrix counts = Matrix::Zero(3000, 280);
    Labels labels(3000);
    const Indices cells = indices_where(3000, [](Index row) { return row % 5 == 0; });
    Random random(0, "droplets");
    for (Index molecule = 0; molecule < 30'000; ++molecule) {
        counts(random.uniform_index(3000), random.uniform_index(280)) += 1;
    }
    const Matrix filtered = to_dense(get_pair().human.data);
    for (Index cell = 0; cell < 600; ++cell) {
        counts.row(cells[cell]) = filtered.row(cell);
        labels[cells[cell]] = get_pair().human.labels[cell];
    }
    const Dataset unfiltered(counts, {.genes = get_pair().human.data.info().genes});
    for (const Index max_fit_cells : {400, 1000, 24'000}) {
        Pipeline pipeline = small_pipeline;
        pipeline.options.max_fit_cells = max_fit_cells;
        const Result expected = pipeline.fit(get_pair().mouse, get_pair().human);
        const Result result = pipeline.fit(get_pair().mouse, {unfiltered, labels});
        CHECK(gather(result.labels, cells) == expected.labels);
        CHECK(test::compute_max_difference(take_rows(result.features, cells), expected.features) <
              1e-12);
        CHECK(std::ranges::count(result.predicted, "") == 2400);
        CHECK(describe_flags(result.qc[1]) == "empty_droplet");
        CHECK(result.model.predict(unfiltered).predicted == result.predicted);
    }
}

TEST_CASE("a panel of 60 unnamed genes works with the default options") {
    const Matrix panel = to_dense(get_pair().human.data).leftCols(60);
    const Result result = small_pipeline.fit(get_pair().mouse, {panel, get_pair().human.labels});
    CHECK(std::ranges::count(result.qc, 0) == 600);
    CHECK(scores(get_pair().truth, result.predicted, get_pair().hidden).seen > 0.9);
}

} // namespace satl::pipeline_test
