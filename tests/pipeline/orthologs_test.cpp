#include "support/test.hpp"

#include <satl/evaluate/evaluate.hpp>
#include <satl/evaluate/simulate.hpp>
#include <satl/explain/explain.hpp>
#include <satl/label/two_step.hpp>
#include <satl/pipeline/model_archive.hpp>
#include <satl/pipeline/pipeline.hpp>
#include <satl/pipeline/tables.hpp>
#include <satl/pipeline/type_table.hpp>

#include <set>

namespace satl::orthologs_test {

constexpr Index gene_count = 300;

Tissue make_unrelated_types() {
    Tissue tissue = Tissue::random(6);
    tissue.programmes = Random(0, "types").normal(6, tissue.programmes.cols());
    return tissue;
}

/// Two draws of one genome, so that gene i of one is the ortholog of gene i of the other.
struct OrthologousSpecies {
    Tissue tissue = make_unrelated_types();
    Species source = simulate(tissue, {.cells = 400, .genes = gene_count});
    Species target = simulate(tissue, {.cells = 500, .genes = gene_count, .draw = 1});

    /// The pairs from index `correct_pair_count` on are shuffled.
    [[nodiscard]] Orthologs make_orthologs(Index correct_pair_count = gene_count / 2) const {
        const Indices shuffled_offsets =
            Random(0, "wrong pairs").shuffle(make_index_range(gene_count - correct_pair_count));
        Orthologs value;
        for (Index gene = 0; gene < gene_count; ++gene) {
            value.pairs.emplace_back(
                source.data.gene_name(gene),
                target.data.gene_name(gene < correct_pair_count
                                          ? gene
                                          : correct_pair_count +
                                                shuffled_offsets[gene - correct_pair_count]));
        }
        return value;
    }
};

const OrthologousSpecies& get_species() {
    static const OrthologousSpecies value;
    return value;
}

Recipe make_recipe(std::optional<Orthologs> orthologs) {
    Recipe recipe = Pipeline{Pca{.components = 15}}.recipe();
    recipe.options.orthologs = std::move(orthologs);
    return recipe;
}

Result fit(Labels labels, std::optional<Orthologs> orthologs = get_species().make_orthologs()) {
    return transfer(get_species().source, {get_species().target.data, std::move(labels)},
                    make_recipe(std::move(orthologs)), {.threads = 1});
}

const Result& get_unlabelled_result() {
    static const Result result = fit({});
    return result;
}

Labels keep_labels(const Names& kept_types) {
    Labels labels = get_species().target.labels;
    for (std::string& label : labels) {
        label = find_type(kept_types, label) == no_code ? "" : label;
    }
    return labels;
}

TEST_CASE("without labels, homologs name the populations, and no cell counts as given") {
    const Result& result = get_unlabelled_result();
    CHECK(balanced_accuracy(get_species().target.labels, result.labels) > 0.95);
    CHECK(result.orthologs.value().counterpart_share > 0.9);
    CHECK(std::ranges::count(result.status, Status::given) == 0);
    CHECK(result.model.given == Integers(6));
    CHECK(result.model.predict(get_species().target.data).labels == result.labels);
}

TEST_CASE("a labeller that needs anchors gets the confident matches") {
    Recipe recipe = make_recipe(get_species().make_orthologs());
    recipe.labeler = TwoStep{};
    const Result result = transfer(get_species().source, {get_species().target.data}, recipe);
    CHECK(result.orthologs.value().anchors.size() >= 2);
    CHECK(balanced_accuracy(get_species().target.labels, result.labels) > 0.95);
}

TEST_CASE("the result depends on neither the threads nor the order of genes and pairs") {
    DatasetInfo info = get_species().target.data.info();
    std::ranges::reverse(info.genes);
    Orthologs orthologs = get_species().make_orthologs();
    std::ranges::reverse(orthologs.pairs);
    const Result result =
        transfer(get_species().source,
                 {Dataset(Matrix(to_dense(get_species().target.data).rowwise().reverse()), info)},
                 make_recipe(orthologs), {.threads = 3});
    CHECK(result.predicted == get_unlabelled_result().predicted);
    CHECK(result.confidence == get_unlabelled_result().confidence);
}

TEST_CASE("two labelled types need no inferred anchors; one is kept and helped") {
    const Result two = fit(keep_labels({"type_1", "type_2"}));
    CHECK(two.orthologs.value().anchors.empty());
    CHECK(balanced_accuracy(get_species().target.labels, two.labels) > 0.95);

    const Labels given = keep_labels({"type_1"});
    const Result one = fit(given);
    CHECK(balanced_accuracy(get_species().target.labels, one.labels) > 0.95);
    for (Index cell = 0; cell < one.size(); ++cell) {
        CHECK((one.status[cell] == Status::given) == !given[cell].empty());
    }
}

TEST_CASE("shuffled pairs are ignored beside labels, and refused without") {
    const Labels given = keep_labels({"type_1", "type_2", "type_4"});
    const Result result = fit(given, get_species().make_orthologs(0));
    CHECK(result.orthologs.value().weight == 0);
    CHECK(result.model.homology.empty());
    CHECK(result.confidence == fit(given, std::nullopt).confidence);
    CHECK_ERROR(fit({}, get_species().make_orthologs(0)), "no better than chance");
}

TEST_CASE("a type that the source lacks anchors nothing") {
    Species source = get_species().source;
    source.labels = masked(source.labels, {"type_2"});
    const Result result =
        transfer(source, {get_species().target.data}, make_recipe(get_species().make_orthologs()));
    Labels expected = get_species().target.labels;
    std::ranges::replace(expected, std::string("type_2"), std::string(unknown_label));
    CHECK(balanced_accuracy(expected, result.labels) > 0.9);
}

TEST_CASE("the evidence follows the types of a split that lacks one") {
    const Evaluation evaluation = evaluate(get_species().source, get_species().target,
                                           make_recipe(get_species().make_orthologs()),
                                           {.mask = 3, .novel = 1, .max_splits = 3});
    CHECK(evaluation.mean.h > 0.9);
}

TEST_CASE("pairs need gene expression, and genes that are there") {
    Species features = get_species().target;
    features.data = Dataset(get_unlabelled_result().features, {.kind = ValueKind::features});
    features.labels.clear();
    CHECK_ERROR(
        transfer(get_species().source, features, make_recipe(get_species().make_orthologs())),
        "need gene expression");
    features.counts = get_species().target.data;
    CHECK(balanced_accuracy(
              get_species().target.labels,
              transfer(get_species().source, features, make_recipe(get_species().make_orthologs()))
                  .labels) > 0.95);
    CHECK_ERROR(fit({}, Orthologs{{{"Ins1", "INS"}}}), "has 0 pairs of genes");
}

template <class Values = Names> Values get_column(const Table& table, std::string_view name) {
    const auto column = std::ranges::find(table.columns, name, &Table::Column::name);
    REQUIRE(column != table.columns.end());
    return std::get<Values>(column->values);
}

/// Whether `gene` is higher in `group` than on average over the groups.
bool is_above_mean(const GeneProfile& profile, Index group, const std::string& gene) {
    const Index index = std::ranges::find(profile.genes, gene) - profile.genes.begin();
    return profile.means(group, index) > profile.means.col(index).mean();
}

TEST_CASE("a name's supporting pairs are orthologs that are high in both matched groups") {
    const Model model = model_from(to_archive(get_unlabelled_result().model));
    const Table table = explain(model, {.top = 3}).at("gene_pairs");
    const Names populations = get_column(table, "population");
    const Names labels = get_column(table, "label");
    const Names source_genes = get_column(table, "source_gene");
    const Names target_genes = get_column(table, "target_gene");
    const auto contributions = get_column<Numbers>(table, "contribution");
    const auto ranks = get_column<Integers>(table, "rank");
    const auto pairs = get_species().make_orthologs().pairs;
    CHECK(std::set(labels.begin(), labels.end()).size() == 6);
    Index true_pair_count = 0;
    for (Index row = 0; row < table.rows(); ++row) {
        const Index population = std::stoi(populations[row]) - 1;
        const SupportingPair& fitted =
            get_unlabelled_result().model.homology.supporting_pairs[population][ranks[row] - 1];
        CHECK(contributions[row] == fitted.contribution);
        CHECK(ranks[row] == row % 3 + 1);
        CHECK((ranks[row] == 1 || contributions[row] <= contributions[row - 1]));
        CHECK(is_above_mean(model.source.profile, find_type(model.types, labels[row]),
                            source_genes[row]));
        CHECK(is_above_mean(model.target.profile, population, target_genes[row]));
        const Index pair =
            std::ranges::find(pairs, std::pair{source_genes[row], target_genes[row]}) -
            pairs.begin();
        CHECK(pair < gene_count);
        true_pair_count += pair < gene_count / 2 ? 1 : 0;
    }
    CHECK(3 * true_pair_count >= 2 * table.rows());
}

TEST_CASE("an analogue is a homolog exactly if the table has the pair") {
    Model model = model_from(to_archive(get_unlabelled_result().model));
    const Table table = explain(model).at("analogues");
    const Names species = get_column(table, "species");
    const Names genes = get_column(table, "gene");
    const Names analogues = get_column(table, "analogue");
    const auto pairs = get_species().make_orthologs().pairs;
    Names expected;
    for (Index row = 0; row < table.rows(); ++row) {
        const auto pair = species[row] == "source" ? std::pair{genes[row], analogues[row]}
                                                   : std::pair{analogues[row], genes[row]};
        expected.emplace_back(std::ranges::contains(pairs, pair) ? "yes" : "no");
    }
    CHECK(get_column(table, "homolog") == expected);
    CHECK(std::ranges::contains(expected, "yes"));
    CHECK(std::ranges::contains(expected, "no"));

    model.homology = {};
    const Explanation tables = explain(model_from(to_archive(model)));
    CHECK_FALSE(tables.contains("gene_pairs"));
    CHECK(tables.at("analogues").columns.back().name == "score");
}

TEST_CASE("invalid homology entries of a model are refused") {
    const Archive valid = to_archive(get_unlabelled_result().model);
    const auto load_with = [&](const std::string& name, Archive::Entry entry) {
        Archive archive = valid;
        archive.put(name, std::move(entry));
        return model_from(archive);
    };
    for (const auto& [name, entry] : valid.group("homology").entries()) {
        const std::string path = "homology/" + name;
        CHECK_ERROR(load_with(path, Names{"gene"}), "'homology/");
        if (const auto* values = std::get_if<Integers>(&entry)) {
            CHECK_ERROR(load_with(path, Integers(values->size(), gene_count)), path);
        }
    }
    auto descending = valid.get<Integers>("homology/source_indices");
    std::ranges::reverse(descending);
    CHECK_ERROR(load_with("homology/source_indices", descending), "homology/source_indices");
}

TEST_CASE("the draft pairs differently named types, and finds the one without a counterpart") {
    Species source = get_species().source;
    source.labels = masked(source.labels, {"type_2"});
    for (const bool has_homologs : {true, false}) {
        CAPTURE(has_homologs);
        const Names anchors =
            has_homologs ? Names{} : Names{"type_1", "type_3", "type_4", "type_5"};
        Species target = get_species().target;
        for (std::string& label : target.labels) {
            label.insert(0, std::ranges::contains(anchors, label) ? "" : "my_");
        }
        const Table draft = label_map_draft(
            transfer(source, target,
                     make_recipe(has_homologs ? std::optional(get_species().make_orthologs())
                                              : std::nullopt)));
        REQUIRE(draft.rows() == 6 - std::ssize(anchors));
        for (Index row = 0; row < draft.rows(); ++row) {
            const std::string from = get_column(draft, "from")[row];
            CAPTURE(from);
            const bool is_novel = from == "my_type_2";
            const double probability = get_column<Numbers>(draft, "probability")[row];
            const double unknown = get_column<Numbers>(draft, "no_counterpart_probability")[row];
            CHECK(get_column(draft, "to")[row] == (is_novel ? from : from.substr(3)));
            CHECK(get_column(draft, "counterpart")[row] ==
                  (is_novel ? "no counterpart" : from.substr(3)));
            CHECK(probability > 0.5);
            CHECK((is_novel ? probability == unknown : probability + unknown < 1 + 1e-9));
            CHECK(get_column<Integers>(draft, "cells")[row] <=
                  std::ranges::count(target.labels, from));
        }
    }
}

} // namespace satl::orthologs_test
