#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/table.hpp>
#include <satl/core/types.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace satl {

/// The result files of one run. They atomically replace the unmodified files that the same command
/// wrote earlier. Every other file is protected: it is never overwritten or removed.
class OutputDirectory {
public:
    using Path = std::filesystem::path;
    using Writer = std::function<void(const Path&)>;

    /// Throws OutputError if `directory` is not writable, or if a protected file has one of the
    /// `required_names`. It creates no directory.
    OutputDirectory(Path directory, std::string command, std::vector<Path> inputs,
                    Names required_names, const Context& context = {});

    void add(std::string name, Writer writer);
    void add(std::string name, Table table);
    void add_text(std::string name, std::string text);

    [[nodiscard]] bool is_input(std::string_view name) const;

    /// Writes the files under a lock, and returns their names. If a protected file has the name of
    /// one that is not required, that one gets a numbered name, such as report-2.html.
    [[nodiscard]] Names commit(const Context& context = {}) const;

private:
    /// Checks the required names, and returns the files that commit() removes or replaces.
    [[nodiscard]] Names find_replaceable_files(const Context& context) const;
    [[nodiscard]] std::string choose_file_name(const std::string& name,
                                               const Names& replaceable) const;

    Path directory_;
    std::string command_;
    std::vector<Path> inputs_;
    Names required_names_;
    std::map<std::string, Writer> writers_;
};

/// Completes the commit of a run that was killed. Does nothing if `directory` has none.
void recover_output_directory(const std::filesystem::path& directory);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/output_directory.ipp>
#endif
