#pragma once

#include <satl/core/context.hpp>
#include <satl/core/types.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace satl::cli {

struct RunArguments {
    int threads = 0;
    std::uint64_t seed = 0;
    bool quiet = false;
};

/// The running subcommand.
struct Invocation {
    std::string command{};
    std::set<std::string> flags{};                 ///< All that it accepts.
    std::map<std::string, std::string> settings{}; ///< The values that can affect its results.
};

/// Each thread has its own.
void set_invocation(Invocation invocation);
const Invocation& get_invocation();

/// Sends notes and progress to standard error.
Context make_context(const RunArguments& arguments);

/// Installs handlers that print a message and exit with 128 plus the signal number.
void handle_signals();

/// From here on, an interrupt cancels at the next progress report, so that staged files are
/// removed.
void defer_interrupts();

/// The exit status for a deferred interrupt; 0 if there was none.
int get_interrupt_status();

/// Replaces control characters, bidirectional overrides and invalid UTF-8 with '?'.
std::string mask_control_characters(std::string_view text);

/// Writes one line to standard output, with control characters masked.
void print_line(std::string_view line = {});

/// Calls `print`, and returns the lines that it would write to standard output on this thread.
std::string capture_output(const std::function<void()>& print);

/// Masks control characters other than line feeds. Option names in backticks become the flags of
/// the running command: `min_genes` becomes --min-genes.
std::string render_message(std::string_view message);

/// Writes the rendered message to standard error.
void print_message(std::string_view message);

/// Aligned columns; numeric ones are right-aligned.
void print_rows(const std::vector<Names>& rows);

} // namespace satl::cli
