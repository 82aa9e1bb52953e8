#include <satl/core/parallel.hpp>

#include <satl/core/detail/thread_pool.hpp>

namespace satl {
namespace detail {

/// Calls work(true) on this thread, and work(false) on those of `worker_count` other threads that
/// start before that call returns. `work` must not throw.
inline void run_with_workers(const Context& context, Index worker_count,
                             const std::function<void(bool)>& work) {
    if (worker_count < 1 || !(context.executor || context.thread_pool)) {
        work(true);
        return;
    }
    const auto job = std::make_shared<SharedJob>([&work] { work(false); });
    try {
        if (context.executor) {
            for (Index i = 0; i < worker_count; ++i) {
                context.executor([job] { job->run(); });
            }
        } else {
            context.thread_pool->submit(job, worker_count);
        }
    } catch (...) {
        job->close();
        throw;
    }
    work(true);
    if (!context.executor) {
        context.thread_pool->finish(job);
    }
    job->close();
}

} // namespace detail

SATL_INLINE void parallel_for(const Context& context, std::string_view step, Index count,
                              const std::function<void(Index)>& work) {
    std::atomic<Index> next_task = 0;
    std::mutex failure_mutex;
    std::exception_ptr failure;
    Index failed_task = count;

    const auto run_tasks = [&](bool is_calling_thread) {
        for (Index task = next_task++; task < count; task = next_task++) {
            try {
                if (is_calling_thread) {
                    context.report({step, task, count});
                }
                work(task);
            } catch (...) {
                next_task = count;
                const std::scoped_lock lock(failure_mutex);
                if (task < failed_task) {
                    failed_task = task;
                    failure = std::current_exception();
                }
            }
        }
    };
    const Index thread_count = count > 1 ? std::min<Index>(context.thread_count(), count) : 1;
    detail::run_with_workers(context, thread_count - 1, run_tasks);
    if (failure) {
        std::rethrow_exception(failure);
    }
    context.report({step, count, count});
}

} // namespace satl
