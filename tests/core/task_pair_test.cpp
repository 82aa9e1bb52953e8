#include "support/test.hpp"

#include <satl/core/task_pair.hpp>

#include <latch>

namespace satl::task_pair_test {

ContextTask make_task(const std::string& name, bool fails) {
    return [=](const Context& context) {
        context.note("{} starts", name);
        if (fails) {
            throw InputError("{} fails", name);
        }
        context.report({name, 1, 1});
        context.note("{} ends", name);
    };
}

TEST_CASE("a pair of tasks gives the notes and the error of running them in turn") {
    const std::thread::id calling_thread = std::this_thread::get_id();
    for (const int threads : {1, 2}) {
        for (const Index longer_index : {0, 1}) {
            Names notes;
            const Context context{
                .threads = threads,
                .on_progress =
                    [&](const Progress&) { return std::this_thread::get_id() == calling_thread; },
                .on_note = [&](std::string_view note) { notes.emplace_back(note); }};
            const auto run_tasks = [&](bool first_fails, bool second_fails) {
                notes.clear();
                run_task_pair({make_task("a", first_fails), make_task("b", second_fails)},
                              longer_index, context);
                return notes;
            };
            CHECK(run_tasks(false, false) == Names{"a starts", "a ends", "b starts", "b ends"});
            CHECK_ERROR(run_tasks(false, true), "b fails");
            CHECK(notes == Names{"a starts", "a ends", "b starts"});
            for (const bool second_fails : {false, true}) {
                CHECK_ERROR(run_tasks(true, second_fails), "a fails");
                CHECK(notes == Names{"a starts"});
            }
        }
    }
}

TEST_CASE("the calling thread takes the longer task, even if a worker starts first") {
    const Context context{.threads = 2};
    for (Index run = 0; run < 200; ++run) {
        std::latch start_latch(2);
        std::array<std::thread::id, 2> threads;
        const auto make_recording_task = [&](Index index) {
            return [&, index](const Context&) {
                threads.at(index) = std::this_thread::get_id();
                start_latch.arrive_and_wait();
            };
        };
        run_task_pair({make_recording_task(0), make_recording_task(1)}, run % 2, context);
        REQUIRE(threads.at(run % 2) == std::this_thread::get_id());
    }
}

TEST_CASE("cancelling one task of a pair cancels both") {
    const ContextTask run_until_cancelled = [](const Context& context) {
        while (true) {
            context.report({"waiting", 0, 1});
        }
    };
    const Context context{.threads = 2, .on_progress = [](const Progress&) { return false; }};
    CHECK_THROWS_AS(run_task_pair({run_until_cancelled, run_until_cancelled}, 1, context),
                    Cancelled);
    const Context throwing_context{
        .threads = 2, .on_progress = [](const Progress&) -> bool { throw InputError("stop"); }};
    CHECK_ERROR(run_task_pair({run_until_cancelled, run_until_cancelled}, 1, throwing_context),
                "stop");
}

} // namespace satl::task_pair_test
