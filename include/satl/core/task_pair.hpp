#pragma once

#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>

#include <array>
#include <atomic>
#include <exception>
#include <functional>
#include <thread>

namespace satl {

using ContextTask = std::function<void(const Context&)>;

/// Runs two tasks at once, so that one uses the threads during the serial steps of the other. The
/// notes and the exception are those of running them in turn. The calling thread starts with the
/// task at `longer_index`, and reports only its own progress. On one thread, they run in turn.
inline void run_task_pair(const std::array<ContextTask, 2>& tasks, Index longer_index,
                          const Context& context) {
    if (context.thread_count() < 2) {
        tasks[0](context);
        tasks[1](context);
        return;
    }
    const std::thread::id calling_thread = std::this_thread::get_id();
    std::atomic<bool> is_cancelled = false;
    std::atomic<bool> has_first_failed = false;
    std::exception_ptr callback_failure;
    std::array<Names, 2> notes;
    std::array<std::exception_ptr, 2> failures;
    std::array<std::atomic_flag, 2> is_taken;
    parallel_for(context.without_callbacks(), "", 2, [&](Index) {
        const Index preferred =
            std::this_thread::get_id() == calling_thread ? longer_index : 1 - longer_index;
        const Index index = is_taken.at(preferred).test_and_set() ? 1 - preferred : preferred;
        Context task_context = context.without_callbacks();
        task_context.on_note = [&](std::string_view note) { notes.at(index).emplace_back(note); };
        task_context.on_progress = [&](const Progress& progress) {
            if (std::this_thread::get_id() == calling_thread && context.on_progress &&
                !is_cancelled) {
                try {
                    is_cancelled = !context.on_progress(progress);
                } catch (...) {
                    callback_failure = std::current_exception();
                    is_cancelled = true;
                }
            }
            return !is_cancelled && !has_first_failed;
        };
        try {
            tasks.at(index)(task_context);
        } catch (...) {
            failures.at(index) = std::current_exception();
            if (index == 0) {
                has_first_failed = true;
            }
        }
    });
    if (callback_failure) {
        std::rethrow_exception(callback_failure);
    }
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        for (const std::string& note : notes.at(index)) {
            context.note("{}", note);
        }
        if (failures.at(index)) {
            std::rethrow_exception(failures.at(index));
        }
    }
}

} // namespace satl
