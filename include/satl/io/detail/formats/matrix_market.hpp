#pragma once

#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/io/detail/matrix/csr_builder.hpp>
#include <satl/io/detail/text/numbers.hpp>
#include <satl/io/detail/text/text_source.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <format>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// Parses exactly `numbers.size()` numbers in C or Fortran notation, separated by whitespace.
[[nodiscard]] inline bool parse_number_line(std::string_view line, std::span<double> numbers) {
    std::string token;
    for (double& number : numbers) {
        line = trim_whitespace(line);
        token = line.substr(0, line.find_first_of(" \t"));
        line.remove_prefix(token.size());
        std::ranges::replace_if(
            token, [](char character) { return character == 'D' || character == 'd'; }, 'e');
        const auto value = token.contains(',') ? std::nullopt : parse_number(token);
        if (!value) {
            return false;
        }
        number = *value;
    }
    return trim_whitespace(line).empty();
}

[[nodiscard]] inline bool is_integer_in_range(double number, Index min, Index max) {
    return number >= static_cast<double>(min) && number <= static_cast<double>(max) &&
           number == std::floor(number);
}

/// A real or integer Matrix Market file: coordinate or array, general or symmetric.
class MatrixMarketFile {
public:
    explicit MatrixMarketFile(const std::filesystem::path& path) : source_(path) {
        read_banner();
        std::string line = read_line();
        while (!line.empty() && is_comment_or_blank(line)) {
            line = read_line();
        }
        std::array<double, 3> sizes{};
        if (!parse_number_line(line, std::span(sizes).first(is_array_ ? 2 : 3)) ||
            !std::ranges::all_of(
                sizes, [](double size) { return is_integer_in_range(size, 0, Index{1} << 52U); }) ||
            (is_symmetric_ && sizes[0] != sizes[1])) {
            throw InputError("{}, line {}: expected the numbers of rows, columns and entries",
                             source_.name(), source_.line() - 1);
        }
        rows_ = static_cast<Index>(sizes[0]);
        cols_ = static_cast<Index>(sizes[1]);
        entry_count_ = static_cast<Index>(sizes[2]);
    }

    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }

    /// Cells × genes. The caller has checked rows() and cols() against the names and the limits.
    [[nodiscard]] RowSource read(bool cells_in_rows, MemoryBudget budget, const Context& context) {
        if (is_array_) {
            entry_count_ = is_symmetric_ ? rows_ * (rows_ + 1) / 2 : rows_ * cols_;
        }
        const double min_bytes = static_cast<double>(entry_count_) * (is_array_ ? 1 : 4);
        const ByteStream& stream = source_.stream();
        if (min_bytes > static_cast<double>(stream.file_size()) *
                            (stream.is_gzipped() ? max_compression_ratio : 1)) {
            throw_count_error("is too short for them");
        }
        budget.require(is_array_ ? 0
                                 : static_cast<double>(entry_count_) * CsrBuilder::bytes_per_entry);
        CsrBuilder builder(cells_in_rows ? rows_ : cols_, cells_in_rows ? cols_ : rows_);
        const auto make_tiles = [&](Entries entries) {
            if (is_symmetric_) {
                entries.add_symmetric_entries();
            }
            return builder.make_tiles(cells_in_rows ? entries.rows : entries.cols,
                                      cells_in_rows ? entries.cols : entries.rows, entries.values);
        };
        struct Part {
            Index entry_count = 0;
            std::vector<CsrBuilder::Tile> tiles{};
            /// Of an array, whose coordinates depend on all previous blocks.
            std::vector<double> values{};
        };
        Index parsed_count = 0;
        parse_blocks(
            source_, 1U << 19U, {}, context,
            [&](const TextBlock& block) {
                Entries entries = parse_block(block);
                const Index count = std::ssize(entries.values);
                return is_array_ ? Part{count, {}, std::move(entries.values)}
                                 : Part{count, make_tiles(std::move(entries))};
            },
            [&](Part part, double fraction_read) {
                parsed_count += part.entry_count;
                if (parsed_count > entry_count_) {
                    throw_count_error("holds more");
                }
                if (is_array_) {
                    budget.add_usage(builder.add(make_tiles(locate_array_values(part.values))),
                                     fraction_read);
                } else {
                    builder.add(std::move(part.tiles));
                }
            });
        if (parsed_count < entry_count_) {
            throw_count_error(std::format("holds {}", parsed_count));
        }
        return builder.finish(context);
    }

private:
    /// Zero-based coordinates.
    struct Entries {
        std::vector<std::int32_t> rows;
        std::vector<std::int32_t> cols;
        std::vector<double> values;

        void resize(std::size_t count) {
            rows.resize(count);
            cols.resize(count);
            values.resize(count);
        }

        void add(Index row, Index col, double value) {
            rows.push_back(static_cast<std::int32_t>(row));
            cols.push_back(static_cast<std::int32_t>(col));
            values.push_back(value);
        }

        /// Appends the transpose of each off-diagonal entry.
        void add_symmetric_entries() {
            for (std::size_t i = 0, count = values.size(); i < count; ++i) {
                if (rows[i] != cols[i]) {
                    add(cols[i], rows[i], values[i]);
                }
            }
        }
    };

    struct Entry {
        Index row = 1;
        Index col = 1;
        double value = 1;
    };

    [[nodiscard]] static bool is_comment_or_blank(std::string_view line) {
        line = trim_whitespace(line);
        return line.empty() || line.starts_with('%');
    }

    std::string read_line() {
        const std::string_view text = source_.peek(1);
        return source_.take(text.find(source_.newline()) + 1).text;
    }

    void read_banner() {
        std::string banner;
        std::string object;
        std::string layout;
        std::string field;
        std::string symmetry;
        std::istringstream(to_lower_case(read_line())) >> banner >> object >> layout >> field >>
            symmetry;
        is_array_ = layout == "array";
        is_pattern_ = field == "pattern";
        is_symmetric_ = symmetry == "symmetric";
        if (!banner.ends_with("%matrixmarket") ||
            (layout != "coordinate" && (!is_array_ || is_pattern_)) ||
            (symmetry != "general" && !is_symmetric_) || field == "complex") {
            throw InputError(
                "{}, line 1: expected '%%MatrixMarket matrix', then coordinate or array, "
                "integer or real, and general or symmetric; got '{} {} {}'",
                source_.name(), layout.substr(0, 20), field.substr(0, 20), symmetry.substr(0, 20));
        }
    }

    [[noreturn]] void throw_count_error(std::string_view detail) const {
        throw InputError("{} declares {} entries but {}; the file is truncated or damaged, so copy "
                         "or write it again",
                         source_.name(), entry_count_, detail);
    }

    /// Assigns coordinates to the next values of an array, which is in column-major order.
    [[nodiscard]] Entries locate_array_values(std::span<const double> values) {
        Entries entries;
        for (const double value : values) {
            if (value != 0) {
                entries.add(array_row_, array_col_, value);
            }
            if (++array_row_ == rows_) {
                ++array_col_;
                array_row_ = is_symmetric_ ? array_col_ : 0;
            }
        }
        return entries;
    }

    /// The fast path, for "row column value" with single spaces. It leaves `position` at the
    /// newline.
    [[nodiscard]] bool scan_plain_line(const char*& position, const char* end, char newline,
                                       Entry& entry) const {
        if (!is_array_) {
            entry.row = scan_digits(position);
            if (*position != ' ' && *position != '\t') {
                return false;
            }
            entry.col = scan_digits(++position);
            if (entry.row < 1 || entry.row > rows_ || entry.col < 1 || entry.col > cols_) {
                return false;
            }
            if (is_pattern_ || (*position != ' ' && *position != '\t')) {
                return is_pattern_ && *position == newline;
            }
            ++position;
        }
        const char* const start = position;
        entry.value = static_cast<double>(scan_digits(position));
        if (*position == newline && position != start) {
            return true;
        }
        position = start;
        if (!scan_decimal(position, end, entry.value)) {
            return false;
        }
        while (*position != newline && (*position == '\r' || *position == ' ')) {
            ++position;
        }
        return *position == newline;
    }

    [[nodiscard]] Entry parse_line(std::string_view line, Index line_number) const {
        std::array<double, 3> numbers{1, 1, 1};
        const auto fields =
            is_array_ ? std::span(numbers).last(1) : std::span(numbers).first(is_pattern_ ? 2 : 3);
        if (!parse_number_line(line, fields) || !is_integer_in_range(numbers[0], 1, rows_) ||
            !is_integer_in_range(numbers[1], 1, cols_)) {
            throw InputError(
                "{}, line {}: expected {}a finite number; the file is truncated or damaged",
                source_.name(), line_number,
                is_array_
                    ? ""
                    : std::format("a row from 1 to {}, a column from 1 to {} and ", rows_, cols_));
        }
        return {static_cast<Index>(numbers[0]), static_cast<Index>(numbers[1]), numbers[2]};
    }

    [[nodiscard]] Entries parse_block(const TextBlock& block) const {
        const char newline = source_.newline();
        Entries entries;
        entries.resize(std::ranges::count(block.text, newline));
        const char* position = block.text.data();
        const char* const end = position + block.text.size();
        std::size_t count = 0;
        for (Index line_number = block.first_line; position != end; ++line_number, ++position) {
            const char* const start = position;
            Entry entry;
            if (!scan_plain_line(position, end, newline, entry)) {
                position = std::find(start, end, newline);
                if (is_comment_or_blank({start, position})) {
                    continue;
                }
                entry = parse_line({start, position}, line_number);
            }
            entries.rows[count] = static_cast<std::int32_t>(entry.row - 1);
            entries.cols[count] = static_cast<std::int32_t>(entry.col - 1);
            entries.values[count++] = entry.value;
        }
        entries.resize(count);
        return entries;
    }

    TextSource source_;
    bool is_array_ = false;
    bool is_pattern_ = false;
    bool is_symmetric_ = false;
    Index rows_ = 0;
    Index cols_ = 0;
    Index entry_count_ = 0;
    Index array_row_ = 0;
    Index array_col_ = 0;
};

} // namespace satl::detail
