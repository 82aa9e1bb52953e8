#pragma once

#include <satl/core/config.hpp>
#include <satl/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <thread>

namespace satl {
namespace detail {

class ThreadPool;

[[nodiscard]] std::shared_ptr<ThreadPool> make_thread_pool();

} // namespace detail

struct Progress {
    std::string_view step;
    std::ptrdiff_t done = 0;
    std::ptrdiff_t total = 0;
    std::optional<double> loss{}; ///< While a network trains; it may stop before `total`.
};

/// Submits a job to the host's threads. The job may run on any thread, late, or never: the caller
/// of a parallel loop waits only for jobs that have started. Several threads may submit at once.
using Executor = std::function<void(std::function<void()>)>;

/// The threads, seed and callbacks of a computation. `on_progress` and `on_note` run on the
/// calling thread only.
struct Context {
    int threads = 0; ///< 0 uses every CPU available to the process. Results never depend on it.
    std::uint64_t seed = 0;
    std::function<bool(const Progress&)> on_progress{}; ///< Return false to cancel.
    std::function<void(std::string_view)> on_note{};    ///< Automatic choices and warnings.
    Executor executor{};                                ///< If set, satl starts no threads.
    /// Its threads start on first use, and are joined with the last copy of this context.
    std::shared_ptr<detail::ThreadPool> thread_pool = detail::make_thread_pool();

    /// `threads`, or for 0 the number of CPUs that the affinity mask and cgroup quotas allow.
    [[nodiscard]] int thread_count() const;

    /// Throws Cancelled if `on_progress` returns false.
    void report(const Progress& progress) const {
        if (on_progress && !on_progress(progress)) {
            throw Cancelled{};
        }
    }

    template <class... Arguments>
    void note(std::format_string<const Arguments&...> format, const Arguments&... arguments) const {
        if (on_note) {
            on_note(format_message(format.get(), std::make_format_args(arguments...)));
        }
    }

    /// For a step too short to report: the same seed and threads, no callbacks.
    [[nodiscard]] Context without_callbacks() const;

    /// For work inside a parallel loop: the same seed, one thread, no callbacks.
    [[nodiscard]] Context single_threaded() const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/context.ipp>
#endif
