// Prints the seconds of each step of a transfer through the library, and of reading the bytes of
// TARGET on as many threads.
// Usage: satl_step_probe SOURCE TARGET TARGET_LABELS
#include <satl/io/input_file.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/io/read_labels.hpp>
#include <satl/pipeline/pipeline.hpp>

#include <chrono>
#include <iostream>
#include <map>
#include <print>
#include <string>
#include <utility>
#include <vector>

int main(int argc, char** argv) try {
    using Clock = std::chrono::steady_clock;
    const satl::Names paths(argv + 1, argv + argc);
    const satl::CellFile source = satl::read_cells(paths.at(0));
    const satl::CellFile target = satl::read_cells(paths.at(1));
    const satl::Labels labels = satl::read_labels(target, {.from = paths.at(2)});

    std::map<std::string, std::chrono::duration<double>> durations;
    auto previous_time = Clock::now();
    const auto record_duration = [&](const satl::Progress& progress) {
        const auto start_time = std::exchange(previous_time, Clock::now());
        durations[std::string(progress.done > 0 ? progress.step : "between steps")] +=
            previous_time - start_time;
        return true;
    };
    static_cast<void>(satl::Pipeline{}.fit(source.data, satl::read_labels(source), target.data,
                                           labels, {.on_progress = record_duration}));
    const satl::detail::InputFile file(paths.at(1));
    previous_time = Clock::now();
    satl::parallel_for({}, "", satl::Blocks{file.size(), 1 << 23}, [&](satl::RowRange bytes) {
        std::vector<char> buffer(1 << 17);
        const satl::Blocks reads{bytes.count, std::ssize(buffer)};
        for (satl::Index i = 0; i < reads.count(); ++i) {
            file.read(bytes.first + reads[i].first, std::span(buffer).first(reads[i].count));
        }
    });
    durations["(the bare read)"] = Clock::now() - previous_time;
    for (const auto& [step, time] : durations) {
        std::println("{:6.2f} {}", time.count(), step);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
