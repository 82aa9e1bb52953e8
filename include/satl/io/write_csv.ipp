#include <satl/io/write_csv.hpp>

#include <satl/io/detail/output/file_writer.hpp>
#include <satl/io/detail/output/table_shape.hpp>
#include <satl/io/detail/text/formula_guard.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <variant>

namespace satl {

namespace detail {

inline void append_csv_field(std::string& line, std::string_view text) {
    // Any separator is quoted, since spreadsheets and readers guess which one a file uses.
    const auto needs_quotes = [](char character) {
        return character == ',' || character == '"' || character == ';' || character == '|' ||
               character == '\t' || character == '\n' || character == '\r';
    };
    const bool is_quoted = std::ranges::any_of(text, needs_quotes) || text.starts_with('#') ||
                           text.starts_with(' ') || text.ends_with(' ');
    if (is_quoted) {
        line += '"';
    }
    if (needs_formula_guard(text)) {
        line += '\'';
    }
    if (!is_quoted) {
        line += text;
        return;
    }
    for (const char character : text) {
        line.append(character == '"' ? 2 : 1, character);
    }
    line += '"';
}

inline void append_csv_field(std::string& line, std::int64_t number) {
    line += std::to_string(number);
}

inline void append_csv_field(std::string& line, double number) {
    if (!std::isnan(number)) {
        std::array<char, 16> digits{};
        char* const first = digits.data();
        const auto format = std::chars_format::general;
        line.append(first, std::to_chars(first, first + digits.size(), number, format, 6).ptr);
    }
}

} // namespace detail

SATL_INLINE void write_csv(const std::filesystem::path& path, const Table& table) {
    detail::require_equal_columns(path, table);
    detail::FileWriter file(path);
    std::string text;
    const auto append_line = [&](auto append_column) {
        for (const Table::Column& column : table.columns) {
            append_column(column);
            text += &column == &table.columns.back() ? '\n' : ',';
        }
    };
    append_line([&](const Table::Column& column) { detail::append_csv_field(text, column.name); });
    for (Index row = 0, rows = table.rows(); row < rows; ++row) {
        append_line([&](const Table::Column& column) {
            std::visit([&](const auto& values) { detail::append_csv_field(text, values[row]); },
                       column.values);
        });
        if (text.size() > 1U << 16U) {
            file.write(text);
            text.clear();
        }
    }
    file.write(text);
    file.commit();
}

} // namespace satl
