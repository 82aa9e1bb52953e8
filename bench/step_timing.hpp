#pragma once

#include <satl/project/dca.hpp>
#include <satl/project/sc_etm.hpp>

#include <chrono>
#include <concepts>
#include <ctime>
#include <vector>

namespace satl::bench {

template <class P>
concept Network = std::same_as<P, ScEtm> || std::same_as<P, Dca>;

/// CPU time on one thread, where other processes barely affect it; otherwise wall time.
[[nodiscard]] inline double read_clock_seconds(int threads) {
    const std::chrono::duration<double> wall_time =
        std::chrono::steady_clock::now().time_since_epoch();
    return threads == 1 ? static_cast<double>(std::clock()) / CLOCKS_PER_SEC : wall_time.count();
}

/// The seconds that each of `step_count` training steps takes within a real fit, which then stops.
template <Network P>
[[nodiscard]] std::vector<double> measure_step_seconds(P network, const Dataset& data,
                                                       Index step_count, int threads) {
    network.training.check_every = network.training.max_steps = step_count + 2;
    std::vector<double> seconds;
    double previous_time = 0;
    const auto record_step = [&](const Progress& progress) {
        const double current_time = read_clock_seconds(threads);
        if (progress.loss && progress.done > 1) {
            seconds.push_back(current_time - previous_time);
        }
        previous_time = current_time;
        return std::ssize(seconds) < step_count;
    };
    try {
        static_cast<void>(network.fit(data, {.threads = threads, .on_progress = record_step}));
    } catch (const Cancelled&) { // NOLINT(bugprone-empty-catch)
        // The callback cancels the fit after the timed steps.
    }
    return seconds;
}

} // namespace satl::bench
