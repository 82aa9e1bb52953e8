#include "allocator.hpp"
#include "options.hpp"

#include <satl/core/error.hpp>
#include <satl/io/output_directory.hpp>

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <exception>
#include <format>
#include <iostream>
#include <memory>
#include <new>
#include <sstream>
#include <string>
#include <utility>

namespace satl::cli {
namespace {

template <class Arguments>
    requires requires(const Arguments& arguments) { run(arguments); }
Arguments& register_arguments(CLI::App& command) {
    const auto arguments = std::make_shared<Arguments>();
    command.callback([arguments] { run(*arguments); });
    return *arguments;
}

void add_demo(CLI::App& app) {
    CLI::App& command =
        add_command(app, "demo", "Simulate two species, transfer labels, print the scores",
                    "satl demo --out demo");
    auto& arguments = register_arguments<DemoArguments>(command);
    add_output_option(command, arguments.out, "Also save the simulated inputs here");
    add_run_options(command, arguments.run);
}

void add_transfer(CLI::App& app) {
    CLI::App& command =
        add_command(app, "transfer", "Label the target's cells with the source's types",
                    "satl transfer --source mouse.h5ad --target human.h5ad --target-labels "
                    "some.csv --out result");
    add_options(command, register_arguments<TransferArguments>(command));
}

void add_predict(CLI::App& app) {
    CLI::App& command =
        add_command(app, "predict", "Label further cells of the target species with a saved model",
                    "satl predict --model result/model.h5 --target more.h5ad --out more");
    add_options(command, register_arguments<PredictArguments>(command));
}

void add_evaluate(CLI::App& app) {
    CLI::App& command = add_command(
        app, "evaluate", "Score the transfer on a labelled target, hiding types in turn",
        "satl evaluate --source mouse.h5ad --target human.h5ad --mask 2");
    auto& arguments = register_arguments<EvaluateArguments>(command);
    CLI::Option* const out =
        add_output_option(command, arguments.fit.out, "For splits.csv and type_scores.csv");
    command.add_flag("--report", arguments.fit.report, "Write report.html")->needs(out);
    command.option_defaults()->group("Protocol");
    command.add_option("--mask", arguments.mask, "Types without a target label, per split")
        ->check(CLI::Range(0, 1000))
        ->capture_default_str();
    command.add_option("--absent", arguments.absent, "Further types to remove from the target")
        ->check(CLI::Range(0, 1000));
    command
        .add_option("--novel", arguments.novel,
                    "Masked types to remove from the source; they should come out unknown")
        ->check(CLI::Range(0, 1000));
    command.add_option("--splits", arguments.splits, "Maximum splits; beyond it they are sampled")
        ->check(CLI::Range(1, 100'000))
        ->capture_default_str();
    command
        .add_option("--labelled-types", arguments.labelled_types,
                    "Shared types that keep their labels, per split; all others are masked")
        ->check(CLI::Range(2, 2000))
        ->excludes("--mask");
    command.add_flag("--all-types,!--shared-types", arguments.all_types,
                     "Keep or drop the types of one species; only the paper's methods drop them "
                     "by default");
    add_fit_options(command, arguments.fit);
    add_input_options(command, "external", "Another study of the target species, to score instead",
                      arguments.external);
}

void add_inspect(CLI::App& app) {
    CLI::App& command = add_command(app, "inspect", "Show what the reader sees in a file",
                                    "satl inspect mouse.h5ad");
    auto& arguments = register_arguments<InspectArguments>(command);
    command.add_option("file", arguments.input.files, "A matrix in any format")
        ->type_name("FILE")
        ->required();
    add_read_options(command, "--", arguments.input);
    add_run_options(command, arguments.run);
}

/// Runs between parsing and the command, so that it reads no result of a half-finished commit.
void prepare_command(const CLI::App& command) {
    set_invocation(describe_invocation(command));
    if (const auto* out = command.get_option_no_throw("--out"); out != nullptr && !out->empty()) {
        if (out->results().back().empty()) {
            throw CLI::ValidationError("--out", "expected a directory, got ''");
        }
        recover_output_directory(out->results().back());
    }
    if (const auto* model = command.get_option_no_throw("--model"); model != nullptr) {
        recover_output_directory(
            (std::filesystem::path(".") / model->results().back()).parent_path());
    }
}

int run_command(int argc, const char* const* argv) {
    CLI::App app("Carries cell-type labels from one species to another, without gene orthologs.",
                 "satl");
    app.set_version_flag("--version", "satl " SATL_VERSION);
    app.footer("Start with `satl demo`. `satl COMMAND --help` shows an example.");
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(36);
    for (const auto add :
         {add_demo, add_transfer, add_predict, add_evaluate, add_explain_command, add_inspect}) {
        add(app);
    }
    for (CLI::App* const command : app.get_subcommands({})) {
        require_decimal_numbers(*command);
    }
    app.parse_complete_callback([&] {
        for (const CLI::App* const command : app.get_subcommands()) {
            prepare_command(*command);
        }
    });
    constexpr int usage_status = 2;
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::ostringstream message;
        if (app.exit(error, std::cout, message) == 0) {
            return 0;
        }
        print_message(trim_whitespace(message.view()));
        return usage_status;
    }
    if (app.get_subcommands().empty()) {
        std::cerr << app.help();
        return usage_status;
    }
    if (const int status = get_interrupt_status(); status != 0) {
        print_message("satl: interrupted after the results were written");
        return status;
    }
    if (!std::cout.flush()) {
        throw OutputError("can't write to standard output");
    }
    return 0;
}

} // namespace
} // namespace satl::cli

int main(int argc, char** argv) {
    using satl::cli::print_message;
    satl::cli::configure_allocator();
    try {
        satl::cli::handle_signals();
        return satl::cli::run_command(argc, argv);
    } catch (const satl::Cancelled&) {
        print_message("satl: interrupted; nothing was written");
        return satl::cli::get_interrupt_status();
    } catch (const std::bad_alloc&) {
        print_message(
            "satl: out of memory; a matrix saved by rows as .h5ad is read without being loaded");
    } catch (const std::exception& error) {
        print_message(std::format("satl: {}", error.what()));
    }
    return 1;
}
