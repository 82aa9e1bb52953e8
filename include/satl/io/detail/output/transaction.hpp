#pragma once

#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/io/detail/output/directory_lock.hpp>
#include <satl/io/detail/output/manifest.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <string_view>
#include <system_error>

namespace satl::detail {

inline constexpr std::string_view staging_directory_name = ".satl-staging";
inline constexpr std::string_view journal_directory_name = ".satl-commit";

/// Errors are ignored, since some file systems can't sync a directory.
inline void sync_directory(const std::filesystem::path& directory) {
    if (const int descriptor = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

/// Replaces files of a locked directory atomically. The new files and manifest are written to a
/// staging directory. Renaming that to the journal is the commit point: after a crash, the next
/// transaction discards a staging directory and replays a journal.
class Transaction {
public:
    Transaction(const std::filesystem::path& directory, const Context& context)
        : lock_(directory, context), context_(context.without_callbacks()), directory_(directory),
          staging_(directory / staging_directory_name),
          journal_(directory / journal_directory_name) {
        std::filesystem::remove_all(staging_);
        replay_journal();
        std::filesystem::create_directory(staging_);
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() {
        std::error_code ignored_error;
        std::filesystem::remove_all(staging_, ignored_error);
    }

    [[nodiscard]] const std::filesystem::path& staging_directory() const { return staging_; }

    /// `manifest` lists the staged files and the earlier files to keep.
    void commit(const Manifest& manifest) const {
        write_manifest(staging_, manifest);
        sync_directory(staging_);
        std::filesystem::rename(staging_, journal_);
        sync_directory(directory_);
        replay_journal();
    }

private:
    /// Idempotent. Old files are removed first, so that the directory never mixes two runs.
    void replay_journal() const {
        if (has_directory_entry(journal_ / manifest_name)) {
            const Manifest manifest = read_manifest(journal_);
            for (const auto& [name, entry] : find_unmodified_files(directory_, context_)) {
                if (!manifest.contains(name) || has_directory_entry(journal_ / name)) {
                    std::filesystem::remove(directory_ / name);
                }
            }
            for (const auto& [name, entry] : manifest) {
                move_from_journal(name);
            }
            sync_directory(directory_);
            std::filesystem::rename(journal_ / manifest_name, directory_ / manifest_name);
            sync_directory(directory_);
        }
        std::filesystem::remove_all(journal_);
    }

    void move_from_journal(const std::string& name) const {
        if (!has_directory_entry(journal_ / name)) {
            return;
        }
        if (has_directory_entry(directory_ / name)) {
            throw OutputError("{} was modified during an unfinished commit, whose results are in "
                              "{}; move the file and run again",
                              (directory_ / name).string(), journal_.string());
        }
        std::filesystem::rename(journal_ / name, directory_ / name);
    }

    DirectoryLock lock_;
    Context context_;
    std::filesystem::path directory_;
    std::filesystem::path staging_;
    std::filesystem::path journal_;
};

} // namespace satl::detail
