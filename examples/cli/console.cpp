#include "console.hpp"

#include "allocator.hpp"

#include <satl/core/text.hpp>

#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <format>
#include <iostream>
#include <ranges>
#include <sstream>
#include <string>
#include <utility>

namespace satl::cli {
namespace {

std::atomic<bool> defers_interrupts = false;
volatile std::sig_atomic_t interrupt_status = 0;
bool progress_on_screen = false;
thread_local Invocation current_invocation;
thread_local std::ostream* output_stream = &std::cout;

void handle_interrupt(int signal) {
    interrupt_status = 128 + signal;
    if (!defers_interrupts) {
        constexpr std::string_view message = "\nsatl: interrupted; nothing was written\n";
        [[maybe_unused]] const auto byte_count =
            write(STDERR_FILENO, message.data(), message.size());
        _exit(interrupt_status);
    }
}

void erase_progress() {
    if (progress_on_screen) {
        progress_on_screen = false;
        std::cerr << "\r\033[K";
    }
}

/// Removes the first code point of `text`, or one byte if it is invalid; the result is then -1.
utf8proc_int32_t pop_code_point(std::string_view& text) {
    utf8proc_int32_t code_point = -1;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &code_point);
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
    return code_point;
}

bool is_printable(utf8proc_int32_t code_point) {
    if (code_point < 0) {
        return false;
    }
    const bool is_bidirectional_control = (code_point >= 0x202a && code_point <= 0x202e) ||
                                          (code_point >= 0x2066 && code_point <= 0x2069);
    return utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC && !is_bidirectional_control;
}

std::size_t compute_display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const utf8proc_int32_t code_point = pop_code_point(text);
        width += is_printable(code_point) ? utf8proc_charwidth(code_point) : 1;
    }
    return width;
}

/// The flag for an option of the library, such as `min_genes` or `quality.min_genes`. Empty if the
/// running command has none.
std::string find_flag(std::string_view option) {
    static const std::map<std::string_view, std::string_view> renamed_options{
        {"batches", "batch"},
        {"kind", "input"},
        {"max_mitochondrial", "max_mito"},
        {"max_size", "max_term_size"},
        {"max_splits", "splits"},
        {"min_size", "min_term_size"},
        {"mitochondrial_genes", "mito_genes"},
        {"source_sets", "source_gene_sets"},
        {"target_sets", "target_gene_sets"}};
    // `source.labels` is --source-labels, and `quality.min_genes` is --min-genes.
    for (const std::string_view name : {option, option.substr(option.find_last_of(".:") + 1)}) {
        const auto renamed = renamed_options.find(name);
        std::string flag =
            std::format("--{}", renamed == renamed_options.end() ? name : renamed->second);
        std::ranges::replace_if(
            flag, [](char character) { return character == '_' || character == '.'; }, '-');
        if (current_invocation.flags.contains(flag)) {
            return flag;
        }
    }
    return {};
}

std::string replace_options_with_flags(std::string message) {
    for (auto begin = message.find('`'); begin != std::string::npos;
         begin = message.find('`', begin + 1)) {
        const auto end = message.find('`', begin + 1);
        if (end == std::string::npos) {
            break;
        }
        if (const std::string flag = find_flag(message.substr(begin + 1, end - begin - 1));
            !flag.empty()) {
            message.replace(begin, end - begin + 1, flag);
        }
    }
    return message;
}

/// Overwrites one line on a terminal; otherwise appends a line every five seconds.
class ProgressLine {
public:
    void show_progress(const Progress& progress) {
        const auto now = std::chrono::steady_clock::now();
        if (progress.step.empty() ||
            now - last_update_ < std::chrono::milliseconds(is_terminal_ ? 200 : 5000)) {
            return;
        }
        last_update_ = now;
        erase_progress();
        std::cerr << std::format("{}: {:.0f}%{}{}", progress.step,
                                 100 * (static_cast<double>(progress.done) /
                                        static_cast<double>(std::max<Index>(1, progress.total))),
                                 progress.loss ? ", loss " + std::format("{:.4f}", *progress.loss)
                                               : "",
                                 is_terminal_ ? "" : "\n");
        progress_on_screen = is_terminal_;
    }

private:
    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
    std::chrono::steady_clock::time_point last_update_ = std::chrono::steady_clock::now();
};

} // namespace

void set_invocation(Invocation invocation) { current_invocation = std::move(invocation); }

const Invocation& get_invocation() { return current_invocation; }

Context make_context(const RunArguments& arguments) {
    Context context{.threads = arguments.threads, .seed = arguments.seed};
    context.on_progress = [quiet = arguments.quiet,
                           line = ProgressLine{}](const Progress& progress) mutable {
        if (!quiet) {
            line.show_progress(progress);
        }
        release_free_memory(progress);
        return interrupt_status == 0;
    };
    if (!arguments.quiet) {
        context.on_note = [](std::string_view note) {
            print_message("note: " + mask_control_characters(note));
        };
    }
    return context;
}

void handle_signals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, or in the background of a script, the signal is meant to stay ignored.
        if (std::signal(signal, handle_interrupt) == SIG_IGN) {
            std::signal(signal, SIG_IGN);
        }
    }
    // A file past the size limit then fails like one on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
}

void defer_interrupts() { defers_interrupts = true; }

int get_interrupt_status() { return interrupt_status; }

std::string mask_control_characters(std::string_view text) {
    std::string masked;
    while (!text.empty()) {
        const std::string_view remaining = text;
        const bool keep = is_printable(pop_code_point(text));
        masked += keep ? remaining.substr(0, remaining.size() - text.size()) : "?";
    }
    return masked;
}

void print_line(std::string_view line) {
    erase_progress();
    *output_stream << mask_control_characters(line) << '\n';
}

std::string capture_output(const std::function<void()>& print) {
    std::ostringstream text;
    std::ostream* const previous_stream = std::exchange(output_stream, &text);
    try {
        print();
    } catch (...) {
        output_stream = previous_stream;
        throw;
    }
    output_stream = previous_stream;
    return std::move(text).str();
}

std::string render_message(std::string_view message) {
    std::string text;
    for (const auto line : std::views::split(message, '\n')) {
        text += mask_control_characters(std::string_view(line)) + '\n';
    }
    return replace_options_with_flags(std::move(text));
}

void print_message(std::string_view message) {
    erase_progress();
    std::cerr << render_message(message);
}

void print_rows(const std::vector<Names>& rows) {
    const std::size_t column_count = rows.front().size();
    std::vector<std::size_t> widths(column_count);
    std::vector<bool> is_numeric(column_count, true);
    for (const Names& row : rows) {
        for (std::size_t i = 0; i < column_count; ++i) {
            widths[i] = std::max(widths[i], compute_display_width(row[i]));
            is_numeric[i] =
                is_numeric[i] && (&row == rows.data() ||
                                  row[i].find_first_not_of("0123456789.-") == std::string::npos);
        }
    }
    for (const Names& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < column_count; ++i) {
            const std::string padding(widths[i] - compute_display_width(row[i]), ' ');
            line += "  " + (is_numeric[i] ? padding + row[i] : row[i] + padding);
        }
        print_line(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

} // namespace satl::cli
