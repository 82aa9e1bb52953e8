#pragma once

#include "arguments.hpp"

#include <CLI/App.hpp>

#include <string>

namespace satl::cli {

/// A subcommand whose help ends with an example.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& description,
                      const std::string& example);

void add_run_options(CLI::App& command, RunArguments& arguments);

/// The options of ReadOptions. `prefix` is "--" or, for one input, e.g. "--source-".
void add_read_options(CLI::App& command, const std::string& prefix, InputArguments& input);

/// `--NAME`, and the options for that input alone.
CLI::Option* add_input_options(CLI::App& command, const std::string& name,
                               const std::string& description, InputArguments& input);

void add_fit_options(CLI::App& command, FitArguments& arguments);
void add_explain_command(CLI::App& app);
CLI::Option* add_output_option(CLI::App& command, std::filesystem::path& out,
                               const std::string& description);

/// All options of one subcommand.
void add_options(CLI::App& command, TransferArguments& arguments);
void add_options(CLI::App& command, PredictArguments& arguments);

Invocation describe_invocation(const CLI::App& command);

/// Restricts every numeric option of `command` to finite decimal numbers of its type.
void require_decimal_numbers(CLI::App& command);

} // namespace satl::cli
