#include "options.hpp"
#include "outputs.hpp"
#include "recipe.hpp"

#include <satl/explain/explain.hpp>
#include <satl/explain/overlap.hpp>
#include <satl/io/gene_sets.hpp>
#include <satl/pipeline/model.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <deque>
#include <format>
#include <memory>
#include <optional>

namespace satl::cli {
namespace {

struct ExplainArguments {
    std::filesystem::path model{};
    Paths compare{};
    std::filesystem::path source_sets{};
    std::filesystem::path target_sets{};
    std::filesystem::path ontology{};
    std::string aspect{biological_process};
    std::string importance{importance_names[0]};
    ExplainOptions options{};
    std::filesystem::path out{};
    RunArguments run{};
};

ExplainOptions read_options(const ExplainArguments& arguments, const Context& context) {
    ExplainOptions options = arguments.options;
    options.importance = static_cast<ImportanceMeasure>(
        std::ranges::find(importance_names, arguments.importance) - importance_names.begin());
    const auto ontology =
        arguments.ontology.empty() ? std::nullopt : std::optional(read_obo(arguments.ontology));
    const auto read_sets = [&](const std::filesystem::path& path) {
        return path.empty()
                   ? std::nullopt
                   : std::optional(read_gene_sets(path, ontology, arguments.aspect, context));
    };
    options.source_sets = read_sets(arguments.source_sets);
    options.target_sets = read_sets(arguments.target_sets);
    return options;
}

/// The best markers of the target's first populations.
void print_markers(const Model& model) {
    constexpr std::size_t max_rows = 25;
    const Side target = get_sides(model)[1];
    std::vector<Names> rows{{"population", "label", "markers"}};
    for (Code group = 0; group < std::ssize(target.profile().cells) && rows.size() <= max_rows;
         ++group) {
        Names genes;
        for (const Marker& marker : find_markers(target.profile(), target.types, group, 5)) {
            genes.push_back(target.profile().genes[marker.gene]);
        }
        if (!genes.empty()) {
            rows.push_back({std::format("{}", group + 1), model.type_name(target.types[group]),
                            format_list(genes)});
        }
    }
    if (rows.size() > 1) {
        print_rows(rows);
        print_line();
    }
}

void run_explain(const ExplainArguments& arguments) {
    const Context context = make_context(arguments.run);
    Paths models{arguments.model};
    models.append_range(arguments.compare);
    std::deque<Model> loaded_models;
    std::vector<NamedModel> runs;
    for (const std::filesystem::path& path : models) {
        runs.push_back({path.string(), loaded_models.emplace_back(read_model(path))});
    }
    const ExplainOptions options = read_options(arguments, context);
    Paths inputs = models;
    inputs.insert(inputs.end(), {arguments.source_sets, arguments.target_sets, arguments.ontology});
    std::erase(inputs, std::filesystem::path{});
    ResultFiles files(arguments.out, inputs, {"importance.csv", "markers.csv"}, context);

    for (auto& [name, table] : explain(loaded_models.front(), options, context)) {
        files.add(name + ".csv", std::move(table));
    }
    if (runs.size() > 1) {
        files.add("overlap.csv", overlap_table(runs, options.top, options.importance));
    }
    const std::string file_list =
        write_files(files, arguments.out, get_explanation_file_names(), context);
    print_markers(loaded_models.front());
    print_line(file_list);
}

void add_enrichment_options(CLI::App& command, ExplainArguments& arguments) {
    EnrichmentOptions& options = arguments.options.enrichment;
    command.option_defaults()->group("Enrichment");
    command
        .add_option("--source-gene-sets", arguments.source_sets,
                    "The source species' GMT or GAF file")
        ->type_name("FILE");
    command
        .add_option("--target-gene-sets", arguments.target_sets,
                    "The target species' GMT or GAF file")
        ->type_name("FILE");
    CLI::Option* const ontology = command
                                      .add_option("--ontology", arguments.ontology,
                                                  "The OBO file for GAF, such as go-basic.obo")
                                      ->type_name("FILE");
    command.add_option("--aspect", arguments.aspect, "The ontology's namespace to test")
        ->needs(ontology)
        ->capture_default_str();
    command
        .add_option("--min-term-size", options.min_size,
                    "Minimum background genes of a tested term")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
    command
        .add_option("--max-term-size", options.max_size,
                    "Maximum background genes of a tested term")
        ->check(CLI::Range(1, 1'000'000))
        ->capture_default_str();
    command
        .add_option("--max-q", options.max_q, "Terms up to this false discovery rate are listed")
        ->check(CLI::Range(0.0, 1.0))
        ->capture_default_str();
}

} // namespace

Names get_explanation_file_names() {
    return {"importance.csv",   "markers.csv", "analogues.csv", "enrichment.csv",
            "shared_terms.csv", "overlap.csv", "gene_pairs.csv"};
}

void add_explain_command(CLI::App& app) {
    CLI::App& command = add_command(
        app, "explain", "Find the genes and functions behind a saved model",
        "satl explain --model result/model.h5 --target-gene-sets go_human.gmt --out result");
    const auto arguments = std::make_shared<ExplainArguments>();
    command.callback([arguments] { run_explain(*arguments); });
    add_output_option(command, arguments->out, "For markers.csv, importance.csv and analogues.csv")
        ->required();
    command.option_defaults()->group("Genes");
    command.add_option("--model", arguments->model, "Written by satl transfer")
        ->type_name("FILE")
        ->required();
    command
        .add_option("--compare", arguments->compare,
                    "Models of other runs, for the overlap of their top genes")
        ->type_name("FILE");
    command
        .add_option("--top", arguments->options.top,
                    "Markers and gene pairs per population, and genes per tested list")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
    command.add_option("--analogues", arguments->options.analogues, "Per gene; 0 is none")
        ->check(CLI::Range(0, 500))
        ->capture_default_str();
    command.add_option("--importance", arguments->importance, "How genes are weighed on an axis")
        ->transform(CLI::IsMember(Names(importance_names.begin(), importance_names.end()),
                                  CLI::ignore_case))
        ->capture_default_str();
    add_enrichment_options(command, *arguments);
    add_run_options(command, arguments->run);
}

} // namespace satl::cli
