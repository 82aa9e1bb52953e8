#pragma once

#include <satl/core/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <system_error>

namespace satl::detail {

[[nodiscard]] inline std::string get_system_error_message() {
    return std::generic_category().message(errno);
}

/// An open file that several threads may read at once, and that detects modification.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path)
        : name_(path.string()), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
        if (descriptor_ < 0) {
            throw InputError("can't open {}: {}; check the path", name_,
                             get_system_error_message());
        }
        if (fstat(descriptor_, &descriptor_status_) != 0 || !S_ISREG(descriptor_status_.st_mode)) {
            close(descriptor_);
            throw InputError("{} is a directory, a pipe or a device; give a regular file", name_);
        }
    }
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile() { close(descriptor_); }

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::int64_t size() const { return descriptor_status_.st_size; }

    /// Fills `bytes`, which must lie within the file.
    void read(std::int64_t offset, std::span<char> bytes) const {
        while (!bytes.empty()) {
            const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
            if (count > 0) {
                offset += count;
                bytes = bytes.subspan(count);
            } else if (count == 0) {
                require_unchanged();
                throw InputError("{} is truncated; copy or download it again", name_);
            } else if (errno != EINTR) {
                throw InputError("can't read {}: {}", name_, get_system_error_message());
            }
        }
    }

    void require_unchanged() const {
        struct stat current_status{};
        if (fstat(descriptor_, &current_status) != 0 ||
            current_status.st_size != descriptor_status_.st_size ||
            current_status.st_mtim.tv_sec != descriptor_status_.st_mtim.tv_sec ||
            current_status.st_mtim.tv_nsec != descriptor_status_.st_mtim.tv_nsec) {
            throw InputError(
                "{} changed while it was being read; run again once nothing is writing to it",
                name_);
        }
    }

private:
    std::string name_;
    int descriptor_;
    struct stat descriptor_status_{};
};

} // namespace satl::detail
