#include "options.hpp"

#include "recipe.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <format>
#include <map>
#include <string_view>
#include <system_error>

namespace satl::cli {
namespace {

template <class Choice>
    requires std::is_enum_v<Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Choice& choice,
                        const std::map<std::string, Choice>& choices,
                        const std::string& description) {
    Names names;
    for (const auto& entry : choices) {
        names.push_back(entry.first);
    }
    return command
        .add_option_function<std::string>(
            name, [&choice, choices](const std::string& value) { choice = choices.at(value); },
            description)
        ->transform(CLI::IsMember(names, CLI::ignore_case));
}

CLI::Range make_count_range(Index minimum) { return {minimum, Index{100'000}}; }

/// CLI11 alone accepts nan in any range, wraps -1 to an unsigned value and reads 010 as octal.
template <class Number> CLI::Validator make_number_validator(std::string_view expected) {
    return {[expected](std::string& text) {
                Number number{};
                const char* const end = text.data() + text.size();
                const auto [last, error] = std::from_chars(text.data(), end, number);
                if (error != std::errc{} || last != end || !std::isfinite(number)) {
                    return std::format("expected {}, got '{}'", expected, text);
                }
                text = std::format("{}", number);
                return std::string{};
            },
            ""};
}

void add_method_options(CLI::App& command, FitArguments& arguments) {
    command.option_defaults()->group("Method");
    const CLI::IsMember projectors(projector_names(), CLI::ignore_case);
    command
        .add_option("--projector", arguments.projector,
                    "Turns counts into features; by default pca, or lsi for peaks")
        ->transform(projectors);
    command.add_option("--source-projector", arguments.source_projector, "For the source alone")
        ->transform(projectors);
    command.add_option("--target-projector", arguments.target_projector, "For the target alone")
        ->transform(projectors);
    command.add_option("--components", arguments.components, "Features per species")
        ->check(CLI::Range(1, 500))
        ->capture_default_str();
    command.add_option("--variable-genes", arguments.variable_genes, "Genes that a projector uses")
        ->check(CLI::Range(2, 10'000))
        ->capture_default_str();
    command
        .add_option("--training-steps", arguments.training_steps, "Maximum steps of scetm and dca")
        ->check(make_count_range(1));
    command.add_option("--dca-noise", arguments.dca_noise, "DCA's model of the counts")
        ->transform(CLI::IsMember({"zinb", "nb"}, CLI::ignore_case))
        ->capture_default_str();
    command.add_option("--dca-features", arguments.dca_features, "What DCA gives as features")
        ->transform(CLI::IsMember({"denoised", "bottleneck"}, CLI::ignore_case))
        ->capture_default_str();
    command.add_option("--method", arguments.method, "How unlabelled cells are named")
        ->transform(CLI::IsMember(method_names(), CLI::ignore_case))
        ->capture_default_str();
    command.add_option("--alpha", arguments.alpha, "CDSPP's regulariser; auto cross-validates")
        ->check((make_number_validator<double>("a finite number") & CLI::PositiveNumber) |
                CLI::IsMember({"auto"}))
        ->capture_default_str();
    command.add_option("--axes", arguments.axes, "Axes of the common space; 0 is all")
        ->check(make_count_range(0));
    command
        .add_option("--balance", arguments.balance, "Cells per type that CDSPP fits on; 0 is off")
        ->check(make_count_range(0))
        ->capture_default_str();
}

void add_quality_options(CLI::App& command, QualityOptions& quality) {
    command.option_defaults()->group(
        "Quality control (flagged cells are not fitted on, but predicted)");
    command
        .add_option("--min-genes", quality.min_genes,
                    "Minimum detected genes; by default 200, or less for a panel")
        ->check(make_count_range(0));
    command
        .add_option("--max-genes", quality.max_genes,
                    "Maximum detected genes; by default set by the data")
        ->check(make_count_range(1));
    command
        .add_option("--max-mito", quality.max_mitochondrial,
                    "Maximum mitochondrial fraction; by default set by the data")
        ->check(CLI::Range(0.0, 1.0));
    command
        .add_option(
            "--mito-genes", quality.mitochondrial_genes,
            "Comma-separated names or patterns; by default the genes named mt-... or mt:...")
        ->delimiter(',');
}

void add_grouping_options(CLI::App& command, InputArguments& target) {
    command.option_defaults()->group("Data");
    command.add_option("--clusters", target.clusters, "The target's clusters: a column or a table");
    command.add_option("--cluster-column", target.cluster_column,
                       "The column to read from the cluster table");
    command.add_option("--batch", target.batch,
                       "The target's batches: a column, a table or none; by default a column such "
                       "as batch, donor or sample");
    command.add_option("--batch-column", target.batch_column,
                       "The column to read from the batch table");
}

Invocation parse_command(CLI::App& command, const Names& flags) {
    require_decimal_numbers(command);
    try {
        command.parse(Names(flags.rbegin(), flags.rend())); // CLI11 consumes them from the back.
    } catch (const CLI::ParseError& error) {
        throw InputError(error.what());
    }
    return describe_invocation(command);
}

} // namespace

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      const std::string& example) {
    return *app.add_subcommand(name, description)->footer("Example:\n  " + example);
}

void add_run_options(CLI::App& command, RunArguments& arguments) {
    command.option_defaults()->group("Running");
    command
        .add_option("--threads", arguments.threads, "0 uses every core; results never depend on it")
        ->check(CLI::Range(0, 1024));
    command.add_option("--seed", arguments.seed, "For every random choice")->capture_default_str();
    command.add_flag("--quiet", arguments.quiet, "No notes or progress");
}

void add_read_options(CLI::App& command, const std::string& prefix, InputArguments& input) {
    // An empty group hides the variants for one input; the heading mentions them.
    const bool has_several_inputs = command.get_option_no_throw("--source") != nullptr;
    command.option_defaults()->group(
        prefix != "--"       ? ""
        : has_several_inputs ? "Reading (for one input alone: --source-layer, --target-input, ...)"
                             : "Reading");
    ReadOptions& read = input.read;
    add_choice(command, prefix + "input", read.kind,
               {{"auto", ValueKind::automatic},
                {"counts", ValueKind::counts},
                {"log", ValueKind::log},
                {"features", ValueKind::features}},
               "What the values are; features skips preprocessing and projection");
    command.add_option(prefix + "layer", read.layer, "A layer, X or raw");
    command.add_option(prefix + "obsm", read.obsm,
                       "An obsm entry, such as X_pca, as ready features");
    command.add_option(prefix + "genome", read.genome, "Of a 10x file with several");
    command.add_option(prefix + "gene-column", read.gene_column,
                       "The annotation that names the genes");
    command.add_option(prefix + "exclude-genes", read.exclude_genes,
                       "A regular expression, such as ^AB_");
    add_choice(command, prefix + "orientation", read.orientation,
               {{"auto", Orientation::automatic},
                {"cells-in-rows", Orientation::cells_in_rows},
                {"genes-in-rows", Orientation::genes_in_rows}},
               "Of a text table");
}

CLI::Option* add_input_options(CLI::App& command, const std::string& name,
                               const std::string& description, InputArguments& input) {
    command.option_defaults()->group("Data");
    CLI::Option* const files =
        command.add_option("--" + name, input.files, description)->type_name("FILE");
    command.add_option("--" + name + "-labels", input.labels,
                       "A column, a table of cell and label, or none; by default a column such as "
                       "label or cell_type");
    command.add_option("--" + name + "-label-column", input.label_column,
                       "The column to read from the label table");
    add_read_options(command, "--" + name + "-", input);
    return files;
}

void add_fit_options(CLI::App& command, FitArguments& arguments) {
    add_input_options(command, "source", "The labelled species; several files are one data set",
                      arguments.source)
        ->required();
    add_input_options(command, "target", "The species to label; several files are one data set",
                      arguments.target)
        ->required();
    add_grouping_options(command, arguments.target);
    command
        .add_option("--label-map", arguments.label_map,
                    "A table from,to that renames or merges types; several rows for one label mean "
                    "one of these")
        ->type_name("FILE");
    command
        .add_option(
            "--orthologs", arguments.orthologs,
            "A table of gene pairs, or `names` to pair symbols; the target then needs no labels")
        ->type_name("FILE");
    add_read_options(command, "--", arguments.all);
    add_method_options(command, arguments);
    add_quality_options(command, arguments.quality);
    add_run_options(command, arguments.run);
}

CLI::Option* add_output_option(CLI::App& command, std::filesystem::path& out,
                               const std::string& description) {
    command.option_defaults()->group("Results");
    return command.add_option("--out", out, description)->type_name("DIR");
}

void add_options(CLI::App& command, TransferArguments& arguments) {
    add_output_option(command, arguments.fit.out,
                      "For labels.csv, types.csv, result.h5ad and model.h5")
        ->required();
    command.add_flag("--self-check", arguments.self_check,
                     "Hide each shared type in turn, and see whether it comes back");
    command
        .add_option("--min-confidence", arguments.fit.min_confidence,
                    "Below it, a cell's label is empty; 0.5 by default")
        ->check(CLI::Range(0.0, 1.0));
    command.add_flag("--report", arguments.fit.report, "Write report.html, with the self-check");
    command.add_option("--embedding", arguments.fit.target.embedding,
                       "An obsm entry of the target, such as X_umap, as the report's map");
    add_fit_options(command, arguments.fit);
}

void add_options(CLI::App& command, PredictArguments& arguments) {
    add_output_option(command, arguments.out, "For labels.csv, types.csv and result.h5ad")
        ->required();
    command
        .add_option("--min-confidence", arguments.min_confidence,
                    "Below it, a cell's label is empty; by default the model's")
        ->check(CLI::Range(0.0, 1.0));
    command.option_defaults()->group("Data");
    command.add_option("--model", arguments.model, "Written by satl transfer")
        ->type_name("FILE")
        ->required();
    command
        .add_option("--target", arguments.target.files, "The cells; several files are one data set")
        ->type_name("FILE")
        ->required();
    add_grouping_options(command, arguments.target);
    add_read_options(command, "--", arguments.target);
    add_read_options(command, "--target-", arguments.target);
    add_run_options(command, arguments.run);
}

Invocation describe_invocation(const CLI::App& command) {
    Invocation invocation{.command = command.get_name()};
    invocation.settings = {{"command", invocation.command}, {"version", SATL_VERSION}};
    const Names without_effect{"--help", "--out", "--quiet", "--threads"};
    for (const CLI::Option* const option : command.get_options()) {
        const std::string flag = "--" + option->get_single_name();
        invocation.flags.insert(flag);
        const std::string value = option->count() > 0
                                      ? format_list(option->results(), option->results().size())
                                      : option->get_default_str();
        if (!value.empty() && !std::ranges::contains(without_effect, flag)) {
            std::string name = option->get_single_name();
            std::ranges::replace(name, '-', '_');
            invocation.settings[name] = mask_control_characters(value);
        }
    }
    return invocation;
}

void require_decimal_numbers(CLI::App& command) {
    for (CLI::Option* const option : command.get_options()) {
        const std::string type = option->get_type_name();
        if (type.starts_with("FLOAT")) {
            option->transform(make_number_validator<double>("a finite number"));
        } else if (type.starts_with("UINT")) {
            option->transform(make_number_validator<std::uint64_t>("an integer in [0, 2^64)"));
        } else if (type.starts_with("INT")) {
            option->transform(make_number_validator<std::int64_t>("an integer"));
        }
    }
}

Invocation parse_flags(const Names& flags, TransferArguments& arguments) {
    CLI::App command("", "transfer");
    add_options(command, arguments);
    return parse_command(command, flags);
}

Invocation parse_flags(const Names& flags, PredictArguments& arguments) {
    CLI::App command("", "predict");
    add_options(command, arguments);
    return parse_command(command, flags);
}

std::set<std::string> list_flags(const std::string& command_name) {
    TransferArguments transfer_arguments;
    PredictArguments predict_arguments;
    CLI::App command;
    if (command_name == "transfer") {
        add_options(command, transfer_arguments);
    } else {
        add_options(command, predict_arguments);
    }
    return describe_invocation(command).flags;
}

} // namespace satl::cli
