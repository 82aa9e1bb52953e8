#pragma once

#include <satl/core/context.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <thread>

namespace satl::detail {

/// An exclusive lock on a directory, which the constructor creates if necessary. The kernel
/// releases it when the process dies. It uses a lock file, since NFS does not lock directories.
class DirectoryLock {
public:
    /// Blocks until the lock is free, or `context` cancels.
    DirectoryLock(const std::filesystem::path& directory, const Context& context)
        : path_(directory / ".satl-lock") {
        while (!try_lock(directory)) {
            context.report({"waiting for another run in the output directory", 0, 1});
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
    DirectoryLock(const DirectoryLock&) = delete;
    DirectoryLock& operator=(const DirectoryLock&) = delete;
    ~DirectoryLock() {
        unlink(path_.c_str());
        close(descriptor_);
        if (created_directory_) {
            rmdir(path_.parent_path().c_str()); // Succeeds only if nothing was committed.
        }
    }

private:
    bool try_lock(const std::filesystem::path& directory) {
        created_directory_ |= std::filesystem::create_directories(directory);
        descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor_ < 0) {
            const std::error_code error(errno, std::generic_category());
            if (!std::filesystem::exists(directory)) {
                return false; // The previous holder has just removed it.
            }
            throw std::filesystem::filesystem_error("open", path_, error);
        }
        // Any other error means that the file system has no locks.
        const bool is_busy = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        // The previous holder may have unlinked the file between open() and flock().
        struct stat descriptor_status{};
        struct stat path_status{};
        if (!is_busy && fstat(descriptor_, &descriptor_status) == 0 &&
            stat(path_.c_str(), &path_status) == 0 &&
            descriptor_status.st_ino == path_status.st_ino) {
            return true;
        }
        close(descriptor_);
        return false;
    }

    std::filesystem::path path_;
    int descriptor_ = -1;
    bool created_directory_ = false;
};

} // namespace satl::detail
