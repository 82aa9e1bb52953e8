#include <satl/io/output_directory.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/io/detail/output/manifest.hpp>
#include <satl/io/detail/output/transaction.hpp>
#include <satl/io/write_csv.hpp>
#include <satl/io/write_file.hpp>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <system_error>
#include <utility>

namespace satl {

namespace detail {

[[noreturn]] inline void throw_directory_error(const std::filesystem::path& directory,
                                               const std::error_code& error) {
    throw OutputError("can't write to the directory {}: {}; choose another output directory",
                      directory.string(), error.message());
}

/// Checks the nearest existing ancestor. Creating and removing the directory as a trial would race
/// with runs that share a new parent directory.
inline void require_creatable_directory(const std::filesystem::path& directory) {
    std::filesystem::path ancestor = std::filesystem::absolute(directory);
    while (!has_directory_entry(ancestor)) {
        ancestor = ancestor.parent_path();
    }
    if (access((ancestor / ".").c_str(), W_OK | X_OK) != 0) {
        throw_directory_error(directory, {errno, std::generic_category()});
    }
}

} // namespace detail

SATL_INLINE OutputDirectory::OutputDirectory(Path directory, std::string command,
                                             std::vector<Path> inputs, Names required_names,
                                             const Context& context)
    : directory_(std::move(directory)), command_(std::move(command)), inputs_(std::move(inputs)),
      required_names_(std::move(required_names)) {
    try {
        if (std::filesystem::is_directory(directory_)) {
            const detail::Transaction transaction(directory_, context.without_callbacks());
            static_cast<void>(find_replaceable_files(context));
        } else {
            detail::require_creatable_directory(directory_);
        }
    } catch (const std::filesystem::filesystem_error& error) {
        detail::throw_directory_error(directory_, error.code());
    }
}

SATL_INLINE void OutputDirectory::add(std::string name, Writer writer) {
    if (name.empty() || name.starts_with('.') || name.find_first_of("/\t\n") != std::string::npos) {
        throw OutputError("name must be a plain file name, got {:?}", name);
    }
    writers_[std::move(name)] = std::move(writer);
}

SATL_INLINE void OutputDirectory::add(std::string name, Table table) {
    add(std::move(name),
        [contents = std::move(table)](const Path& path) { write_csv(path, contents); });
}

SATL_INLINE void OutputDirectory::add_text(std::string name, std::string text) {
    add(std::move(name),
        [contents = std::move(text)](const Path& path) { write_file(path, contents); });
}

SATL_INLINE bool OutputDirectory::is_input(std::string_view name) const {
    return std::ranges::any_of(inputs_, [&](const Path& input) {
        std::error_code ignored_error;
        return std::filesystem::equivalent(directory_ / name, input, ignored_error);
    });
}

SATL_INLINE Names OutputDirectory::find_replaceable_files(const Context& context) const {
    const detail::Manifest unmodified = detail::find_unmodified_files(directory_, context);
    Names replaceable;
    for (const auto& [name, entry] : unmodified) {
        if (entry.command == command_ && !is_input(name)) {
            replaceable.push_back(name);
        }
    }
    for (const std::string& name : required_names_) {
        const Path path = directory_ / name;
        if (!detail::has_directory_entry(path) || std::ranges::contains(replaceable, name)) {
            continue;
        }
        std::string cause = "this version of satl did not write it, or it was modified since";
        if (is_input(name)) {
            cause = "it is an input of this run";
        } else if (unmodified.contains(name)) {
            cause = std::format("it is a result of satl {}", unmodified.at(name).command);
        }
        throw OutputError("won't overwrite {}: {}; move it or choose another output directory",
                          path.string(), cause);
    }
    return replaceable;
}

SATL_INLINE std::string OutputDirectory::choose_file_name(const std::string& name,
                                                          const Names& replaceable) const {
    std::string candidate = name;
    for (int number = 2; (detail::has_directory_entry(directory_ / candidate) &&
                          !std::ranges::contains(replaceable, candidate)) ||
                         (candidate != name && writers_.contains(candidate));
         ++number) {
        candidate = std::format("{}-{}{}", Path(name).stem().string(), number,
                                Path(name).extension().string());
    }
    return candidate;
}

SATL_INLINE Names OutputDirectory::commit(const Context& context) const {
    try {
        const detail::Transaction transaction(directory_, context);
        const Names replaceable = find_replaceable_files(context);
        Names names;
        std::vector<const Writer*> writers;
        for (const auto& [name, writer] : writers_) {
            names.push_back(choose_file_name(name, replaceable));
            writers.push_back(&writer);
            if (names.back() != name) {
                context.note("{} is kept, and this run's file is {}.", (directory_ / name).string(),
                             names.back());
            }
        }
        Names checksums(names.size());
        // An .h5ad file takes longest, and so starts first.
        const Indices order = argsort_by(make_index_range(std::ssize(names)), [&](Index i) {
            return names[i].ends_with(".h5ad") ? 0 : 1;
        });
        parallel_for(context, "writing", std::ssize(names), [&](Index task) {
            const Index index = order[task];
            const Path path = transaction.staging_directory() / names[index];
            (*writers[index])(path);
            checksums[index] = detail::compute_checksum(path, context);
        });
        detail::Manifest manifest = detail::read_manifest(directory_);
        std::erase_if(manifest, [&](const auto& entry) {
            return std::ranges::contains(replaceable, entry.first) ||
                   !detail::has_directory_entry(directory_ / entry.first);
        });
        for (std::size_t index = 0; index < names.size(); ++index) {
            manifest[names[index]] = {checksums[index], command_};
        }
        context.report({"writing", 1, 1}); // The last cancellation point.
        transaction.commit(manifest);
        return names;
    } catch (const std::filesystem::filesystem_error& error) {
        detail::throw_directory_error(directory_, error.code());
    }
}

SATL_INLINE void recover_output_directory(const std::filesystem::path& directory) {
    try {
        if (std::error_code ignored_error;
            std::filesystem::exists(directory / detail::journal_directory_name, ignored_error)) {
            const detail::Transaction transaction(directory, {.threads = 1});
        }
    } catch (const std::filesystem::filesystem_error& error) {
        detail::throw_directory_error(directory, error.code());
    }
}

} // namespace satl
