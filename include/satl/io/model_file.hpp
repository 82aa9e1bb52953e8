#pragma once

#include <satl/core/error.hpp>
#include <satl/io/archive_file.hpp>
#include <satl/pipeline/model_archive.hpp>

#include <filesystem>
#include <system_error>

namespace satl {

/// Creates the parent directory if necessary, and replaces `path` atomically.
inline void save_model(const Model& model, const std::filesystem::path& path) {
    std::error_code ignored_error; // write_archive reports a missing directory.
    std::filesystem::create_directories(path.parent_path(), ignored_error);
    write_archive(path, to_archive(model));
}

/// `Custom` are the fitted types of user-defined projectors; the built-in ones are always known.
template <SavableProjector... Custom>
[[nodiscard]] Model load_model(const std::filesystem::path& path) {
    const Archive archive = read_archive(path);
    try {
        return model_from<Custom...>(archive);
    } catch (const InputError& error) {
        throw InputError("{}: {}", path.string(), error.what());
    }
}

} // namespace satl
