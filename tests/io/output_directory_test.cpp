#include "support/temporary_directory.hpp"
#include "support/test.hpp"

#include <satl/io/output_directory.hpp>

#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <fstream>
#include <functional>
#include <map>
#include <set>

namespace output_directory_test {
using namespace satl;
using namespace satl::test;

using Contents = std::map<std::string, std::string>;

/// Includes hidden entries, except for the manifest.
Contents read_directory(const Path& directory) {
    Contents contents;
    for (const std::string& name : list_file_names(directory)) {
        contents[name] = is_directory(directory / name) ? "/" : read_file_bytes(directory / name);
    }
    contents.erase(".satl-files");
    return contents;
}

Names commit_files(const Path& directory, const Contents& contents,
                   const std::string& command = "transfer",
                   const Context& context = {.threads = 1}) {
    OutputDirectory output(directory, command, {},
                           contents.contains("labels.csv") ? Names{"labels.csv"} : Names{});
    for (const auto& [name, text] : contents) {
        output.add_text(name, text);
    }
    return output.commit(context);
}

/// Runs `action` in a child process, whose exit status is 1 if it throws.
pid_t start_child(const std::function<void()>& action) {
    const pid_t child = fork();
    if (child == 0) {
        _exit(get_error_message(action).empty() ? 0 : 1);
    }
    return child;
}

int wait_for_child(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

/// Kills `action` on entry to the system call of this index. Returns false if it finished earlier.
bool kill_at_system_call(int index, const std::function<void()>& action) {
    const pid_t child = start_child([&] {
        if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) {
            raise(SIGSTOP);
        }
        action();
    });
    // The child stops on entry to each call and on exit from it.
    for (int stop = 0; WIFSTOPPED(wait_for_child(child)); ++stop) {
        if (stop == 2 * index + 1) {
            kill(child, SIGKILL);
            wait_for_child(child);
            return true;
        }
        ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
    }
    return false;
}

struct PreviousRunFixture : TemporaryDirectory {
    const Contents old_files{{"labels.csv", "old"}, {"model.h5", "old"}, {"report.html", "old"}};
    const Contents new_files{{"clusters.csv", "new"}, {"labels.csv", "new"}, {"model.h5", "new"}};

    PreviousRunFixture() { commit_files(path(), old_files); }
};

TEST_CASE_FIXTURE(PreviousRunFixture,
                  "a run replaces all files of the same command, and no others") {
    write("notes.txt", "user");
    commit_files(path(), {{"markers.csv", "explained"}}, "explain");
    commit_files(path(), new_files);
    Contents expected = new_files;
    expected.insert({{"notes.txt", "user"}, {"markers.csv", "explained"}});
    CHECK(read_directory(path()) == expected);
    CHECK_ERROR(commit_files(path(), new_files, "predict"), "it is a result of satl transfer");
    CHECK(commit_files(path(), {{"markers.csv", "again"}}, "explain") == Names{"markers.csv"});
}

TEST_CASE_FIXTURE(PreviousRunFixture, "a modified file is neither overwritten nor removed") {
    write("report.html", "OLD");
    CHECK(commit_files(path(), old_files) == Names{"labels.csv", "model.h5", "report-2.html"});
    commit_files(path(), {{"labels.csv", "new"}});
    CHECK(read_directory(path()) == Contents{{"labels.csv", "new"}, {"report.html", "OLD"}});

    const OutputDirectory running(path(), "transfer", {}, {"labels.csv"});
    write("labels.csv", "NEW");
    CHECK_ERROR(running.commit(), "it was modified since");
    CHECK_ERROR(OutputDirectory(path(), "transfer", {}, {"labels.csv"}), "it was modified since");
    CHECK(read_directory(path()) == Contents{{"labels.csv", "NEW"}, {"report.html", "OLD"}});
}

TEST_CASE_FIXTURE(PreviousRunFixture,
                  "an input, a symbolic link or a directory is never overwritten") {
    create_symlink(path() / "labels.csv", path() / "link");
    create_symlink(path() / "absent", path() / "dangling");
    create_directory(path() / "directory");
    CHECK_ERROR(OutputDirectory(path() / ".", "transfer", {path() / "link"}, {"labels.csv"}),
                "it is an input");
    for (const char* const name : {"link", "dangling", "directory"}) {
        CHECK_ERROR(OutputDirectory(path(), "transfer", {}, {name}), "won't overwrite");
    }
    CHECK_ERROR(OutputDirectory(path() / "model.h5/out", "transfer", {}, {}), "Not a directory");
}

TEST_CASE_FIXTURE(PreviousRunFixture,
                  "a failed or cancelled run leaves the earlier one unchanged") {
    rlimit original_limit{};
    getrlimit(RLIMIT_FSIZE, &original_limit);
    const rlimit small_limit{100, original_limit.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small_limit);
    const std::string message = get_error_message([&] {
        commit_files(path(), {{"labels.csv", "new"}, {"model.h5", std::string(200, 'x')}});
    });
    setrlimit(RLIMIT_FSIZE, &original_limit);
    std::signal(SIGXFSZ, handler);
    CHECK(message.contains("model.h5: File too large"));

    const Context cancelling{.on_progress = [](const Progress&) { return false; }};
    CHECK_THROWS_AS(commit_files(path(), new_files, "transfer", cancelling), Cancelled);
    CHECK_THROWS_AS(commit_files(path() / "new", new_files, "transfer", cancelling), Cancelled);
    CHECK(read_directory(path()) == old_files);
}

TEST_CASE_FIXTURE(PreviousRunFixture,
                  "after a kill at any system call, the next run finds one whole result") {
    std::set<Contents> outcomes;
    for (int index = 0; kill_at_system_call(index, [&] { commit_files(path(), new_files); });
         ++index) {
        CAPTURE(index);
        const Contents contents_after_kill = read_directory(path());
        const auto has_text = [&](const char* text) {
            return std::ranges::any_of(contents_after_kill,
                                       [&](const auto& file) { return file.second == text; });
        };
        CHECK_FALSE((has_text("old") && has_text("new")));

        const OutputDirectory next_run(path(), "transfer", {}, {"labels.csv", "model.h5"});
        const Contents recovered = read_directory(path());
        outcomes.insert(recovered);
        if (recovered != old_files) {
            commit_files(path(), old_files);
        }
    }
    CHECK(outcomes == std::set{old_files, new_files});
}

TEST_CASE("concurrent runs share a new parent directory, and never mix their files") {
    const TemporaryDirectory root;
    for (int round = 0; round < 5; ++round) {
        const Path parent = root / std::format("{}/new", round);
        std::vector<pid_t> children;
        for (const std::string run : {"1", "2", "3", "4"}) {
            children.push_back(start_child([&] {
                commit_files(parent / run, {{"labels.csv", run}});
                commit_files(parent / "shared",
                             {{"labels.csv", run}, {"model.h5", run}, {run, run}});
            }));
        }
        for (const pid_t child : children) {
            CHECK(wait_for_child(child) == 0);
        }
        const std::string run = read_file_bytes(parent / "shared/labels.csv");
        CHECK(read_directory(parent / "shared") ==
              Contents{{"labels.csv", run}, {"model.h5", run}, {run, run}});
    }
}

TEST_CASE("an edit in any block of a large result protects it") {
    const std::string text(5'000'000, 'a');
    for (const std::size_t offset : {std::size_t{0}, std::size_t{1} << 21U, text.size() - 1}) {
        const TemporaryDirectory directory;
        for (const int threads : {1, 3}) {
            commit_files(directory / "out", {{"labels.csv", text}}, "transfer",
                         {.threads = threads});
        }
        std::fstream(directory / "out/labels.csv")
            .seekp(static_cast<std::streamoff>(offset))
            .put('b');
        CHECK_ERROR(commit_files(directory / "out", {{"labels.csv", ""}}), "modified since");
    }
}

} // namespace output_directory_test
