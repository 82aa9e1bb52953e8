#include "support/test.hpp"

#include <satl/core/detail/cpu_count.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <latch>
#include <random>
#include <thread>

using namespace satl;

TEST_CASE("parts merge in task order on any number of threads") {
    for (const int threads : {1, 2, 7}) {
        Indices merged;
        parallel_fold(
            {.threads = threads}, "", 200, [](Index task) { return task; },
            [&](Index part) { merged.push_back(part); });
        CHECK(merged == make_index_range(200));
    }
}

TEST_CASE("the error of the first failing task reaches the caller") {
    const auto fail_from_five = [](Index task) {
        if (task >= 5) {
            throw InputError("task {}", task);
        }
    };
    CHECK(test::get_error_message([&] { parallel_for({.threads = 4}, "", 99, fail_from_five); }) ==
          "task 5");
}

TEST_CASE("progress is reported on the calling thread and can cancel") {
    const auto calling_thread = std::this_thread::get_id();
    std::atomic<int> worker_thread_calls = 0;
    std::atomic<int> completed_count = 0;
    Context context{.on_progress = [&](const Progress& progress) {
        worker_thread_calls += static_cast<int>(std::this_thread::get_id() != calling_thread);
        return progress.done < 10;
    }};
    for (const int threads : {3, 1}) {
        context.threads = threads;
        completed_count = 0;
        CHECK_THROWS_AS(parallel_for(context, "", 99, [&](Index) { ++completed_count; }),
                        Cancelled);
    }
    CHECK(completed_count == 10);
    CHECK(worker_thread_calls == 0);
}

TEST_CASE("one pool runs each task of many short and nested loops once") {
    Context context;
    Indices run_counts(12);
    for (int loop = 0; loop < 300; ++loop) {
        context.threads = 1 + loop % 4;
        parallel_for(context, "", 4, [&](Index outer) {
            parallel_for(context.without_callbacks(), "", 3,
                         [&](Index inner) { ++run_counts[3 * outer + inner]; });
        });
    }
    CHECK(run_counts == Indices(12, 300));
}

TEST_CASE("a caller that waits for a worker joins the worker's nested loop") {
    const Context context{.threads = 2};
    const auto calling_thread = std::this_thread::get_id();
    std::latch outer_latch(2);
    std::latch inner_latch(2);
    std::atomic<int> caller_task_count = 0;
    parallel_for(context, "", 2, [&](Index) {
        outer_latch.arrive_and_wait();
        if (std::this_thread::get_id() != calling_thread) {
            parallel_for(context, "", 2, [&](Index) {
                inner_latch.arrive_and_wait();
                caller_task_count += static_cast<int>(std::this_thread::get_id() == calling_thread);
            });
        }
    });
    CHECK(caller_task_count == 1);
}

TEST_CASE("copies of a context reuse its worker, whether it spins or blocks") {
    const Context context{.threads = 2};
    const auto calling_thread = std::this_thread::get_id();
    int worker_loop_count = 0;
    for (const int delay_milliseconds : {0, 0, 20}) {
        std::this_thread::sleep_for(std::chrono::milliseconds(delay_milliseconds));
        std::latch start_latch(2);
        parallel_for(context.without_callbacks(), "", 2, [&](Index) {
            thread_local int loop_count = 0;
            start_latch.arrive_and_wait();
            if (std::this_thread::get_id() != calling_thread) {
                worker_loop_count = ++loop_count;
            }
        });
    }
    CHECK(worker_loop_count == 3);
}

TEST_CASE("an executor supplies the threads, and may run its jobs late or reject them") {
    std::vector<std::jthread> host_threads;
    Context context{.threads = 3, .executor = [&](std::function<void()> job) {
                        host_threads.emplace_back(std::move(job));
                    }};
    std::latch start_latch(3);
    parallel_for(context.without_callbacks(), "", 3, [&](Index) { start_latch.arrive_and_wait(); });
    CHECK(host_threads.size() == 2);

    std::vector<std::function<void()>> deferred_jobs;
    context.executor = [&](std::function<void()> job) { deferred_jobs.push_back(std::move(job)); };
    int run_count = 0;
    parallel_for(context, "", 10, [&](Index) { ++run_count; });
    for (const auto& job : deferred_jobs) {
        job();
    }
    CHECK(run_count == 10);

    context.executor = [](const std::function<void()>&) { throw InputError("queue is full"); };
    CHECK_ERROR(parallel_for(context, "", 10, [](Index) {}), "queue is full");
}

#ifdef __linux__
TEST_CASE("the default thread count follows the CPU affinity") {
    int thread_count = 0;
    std::jthread([&] {
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        CPU_SET(sched_getcpu(), &cpus);
        sched_setaffinity(0, sizeof(cpus), &cpus);
        thread_count = Context{}.thread_count();
    }).join();
    CHECK(thread_count == 1);
}
#endif

TEST_CASE("the CPU quota is the lowest of the nested cgroups, in v1 and v2") {
    const auto root = std::filesystem::temp_directory_path() /
                      std::format("satl-cgroup-{}", std::random_device{}());
    const auto write_file = [&](const std::string& name, std::string_view text) {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    };
    write_file("proc/self/cgroup", "0::/job/step\n");
    write_file("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    CHECK(detail::read_cpu_quota(root.string()) == std::numeric_limits<int>::max());
    write_file("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    CHECK(detail::read_cpu_quota(root.string()) == 3);

    write_file("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1\n");
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    CHECK(detail::read_cpu_quota(root.string()) == 4);
    std::filesystem::remove_all(root);
}
