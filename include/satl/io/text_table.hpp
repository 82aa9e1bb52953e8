#pragma once

#include <satl/core/config.hpp>
#include <satl/core/error.hpp>
#include <satl/core/types.hpp>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace satl {

struct TextRow {
    Index line = 0; ///< One-based, for messages.
    Names fields{};

    /// Empty beyond the last field.
    [[nodiscard]] std::string_view operator[](Index column) const {
        return column < std::ssize(fields) ? fields[column] : std::string_view{};
    }
};

/// A delimited text file in memory. The caller decides whether the first row is a header.
struct TextTable {
    std::vector<TextRow> rows{};
    Index width = 0; ///< The most frequent number of fields; a row may have another.
    char separator = ',';
    Index line_count = 0; ///< Of the file, including blank lines.
};

/// Calls visit(text, line number) for every line of a plain or gzipped file, including blank lines.
/// The text has no line end and no byte-order mark; its encoding is not checked.
void for_each_line(const std::filesystem::path& path,
                   const std::function<void(std::string_view, Index)>& visit);

/// Reads a plain or gzipped table, and detects which of the `separators` it uses; by default tab,
/// semicolon, comma, | or space. Blank rows, and titles or comments above the table, are skipped.
[[nodiscard]] TextTable read_text_table(const std::filesystem::path& path,
                                        std::string_view separators = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/text_table.ipp>
#endif
