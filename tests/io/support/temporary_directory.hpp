#pragma once

#include <satl/core/types.hpp>

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace satl::test {

using Path = std::filesystem::path;

/// A new temporary directory, removed with the object.
class TemporaryDirectory {
public:
    TemporaryDirectory() {
        std::string pattern = (std::filesystem::temp_directory_path() / "satl-XXXXXX").string();
        if (mkdtemp(pattern.data()) == nullptr) {
            throw std::runtime_error("can't create " + pattern);
        }
        path_ = pattern;
    }
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory() {
        std::error_code ignored_error;
        std::filesystem::remove_all(path_, ignored_error);
    }

    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] Path operator/(std::string_view name) const { return path_ / name; }

    Path write(std::string_view name, std::string_view bytes) {
        Path file = path_ / name;
        create_directories(file.parent_path());
        // Some file systems flush a file that is overwritten.
        std::filesystem::remove(file);
        std::ofstream(file, std::ios::binary) << bytes;
        return file;
    }

private:
    Path path_;
};

inline std::string read_file_bytes(const Path& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

inline Names list_file_names(const Path& directory) {
    Names names;
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
        names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    return names;
}

inline std::string gzipped(std::string text) {
    std::string compressed(2 * text.size() + 1024, '\0');
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = IGZIP_GZIP;
    stream->next_in = reinterpret_cast<std::uint8_t*>(text.data());
    stream->avail_in = text.size();
    stream->next_out = reinterpret_cast<std::uint8_t*>(compressed.data());
    stream->avail_out = compressed.size();
    isal_deflate_stateless(stream.get());
    return compressed.substr(0, stream->total_out);
}

} // namespace satl::test
