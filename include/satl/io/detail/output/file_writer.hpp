#pragma once

#include <satl/core/error.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <format>
#include <random>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace satl::detail {

/// Writes a temporary file beside `path`, which commit() syncs and renames to `path`.
class FileWriter {
public:
    explicit FileWriter(const std::filesystem::path& path)
        : path_(path.string()),
          temporary_path_(std::format("{}.partial-{:x}", path_, std::random_device{}())),
          file_(std::fopen(temporary_path_.c_str(), "wbx")) {
        require_success(file_ != nullptr);
    }
    FileWriter(const FileWriter&) = delete;
    FileWriter& operator=(const FileWriter&) = delete;
    ~FileWriter() {
        if (file_ != nullptr) {
            std::fclose(file_);
        }
        std::remove(temporary_path_.c_str());
    }

    void write(std::string_view bytes) {
        require_success(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1);
    }

    void commit() {
        // EINVAL: the file system does not support syncing.
        require_success(std::fflush(file_) == 0 && (fsync(fileno(file_)) == 0 || errno == EINVAL));
        require_success(std::fclose(std::exchange(file_, nullptr)) == 0);
        require_success(std::rename(temporary_path_.c_str(), path_.c_str()) == 0);
    }

private:
    void require_success(bool succeeded) const {
        if (!succeeded) {
            throw OutputError("can't write {}: {}; free disk space or choose another directory",
                              path_, std::generic_category().message(errno));
        }
    }

    std::string path_;
    std::string temporary_path_;
    std::FILE* file_;
};

} // namespace satl::detail
