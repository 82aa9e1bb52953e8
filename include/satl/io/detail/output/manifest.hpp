#pragma once

#include <satl/core/parallel.hpp>
#include <satl/io/write_file.hpp>

#include <isa-l/crc64.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <ranges>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace satl::detail {

inline constexpr std::string_view manifest_name = ".satl-files";

struct ManifestEntry {
    std::string checksum{};
    std::string command{}; ///< The command that wrote the file.
};

/// The files that satl wrote to a directory, by name.
using Manifest = std::map<std::string, ManifestEntry>;

/// Unlike std::filesystem::exists, true for a dangling symbolic link.
[[nodiscard]] inline bool has_directory_entry(const std::filesystem::path& path) {
    return std::filesystem::exists(std::filesystem::symlink_status(path));
}

/// The size of a regular file, and the CRC-64 of its blocks' CRC-64s; empty for any other path.
[[nodiscard]] inline std::string compute_checksum(const std::filesystem::path& path,
                                                  const Context& context) {
    if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(path))) {
        return {};
    }
    const Blocks blocks{static_cast<Index>(std::filesystem::file_size(path)), Index{1} << 21U};
    std::vector<std::uint64_t> crcs(blocks.count());
    parallel_for(context.without_callbacks(), "", blocks.count(), [&](Index block) {
        std::ifstream file(path, std::ios::binary);
        file.seekg(blocks[block].first);
        std::vector<char> buffer(std::size_t{1} << 16U);
        for (Index size = 0; size < blocks.size && file; size += file.gcount()) {
            file.read(buffer.data(), std::ssize(buffer));
            crcs[block] = crc64_ecma_refl(
                crcs[block], reinterpret_cast<const unsigned char*>(buffer.data()), file.gcount());
        }
    });
    return std::format("{}:{:016x}", blocks.rows,
                       crc64_ecma_refl(0, reinterpret_cast<const unsigned char*>(crcs.data()),
                                       crcs.size() * sizeof(std::uint64_t)));
}

/// Lines that do not parse are ignored, so their files count as the user's.
[[nodiscard]] inline Manifest read_manifest(const std::filesystem::path& directory) {
    Manifest manifest;
    std::ifstream file(directory / manifest_name);
    for (std::string line; std::getline(file, line);) {
        std::istringstream fields(line);
        std::string name;
        ManifestEntry entry;
        if (std::getline(fields, name, '\t') && std::getline(fields, entry.checksum, '\t') &&
            std::getline(fields, entry.command) && !name.contains('/') && !entry.checksum.empty()) {
            manifest[name] = entry;
        }
    }
    return manifest;
}

inline void write_manifest(const std::filesystem::path& directory, const Manifest& manifest) {
    std::string text;
    for (const auto& [name, entry] : manifest) {
        text += std::format("{}\t{}\t{}\n", name, entry.checksum, entry.command);
    }
    write_file(directory / manifest_name, text);
}

/// The manifest without the files that were modified or removed since satl wrote them.
[[nodiscard]] inline Manifest find_unmodified_files(const std::filesystem::path& directory,
                                                    const Context& context) {
    Manifest manifest = read_manifest(directory);
    const Names names(std::from_range, std::views::keys(manifest));
    Names checksums(names.size());
    parallel_for(context.without_callbacks(), "", std::ssize(names),
                 [&](Index i) { checksums[i] = compute_checksum(directory / names[i], context); });
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (checksums[i] != manifest.at(names[i]).checksum) {
            manifest.erase(names[i]);
        }
    }
    return manifest;
}

} // namespace satl::detail
