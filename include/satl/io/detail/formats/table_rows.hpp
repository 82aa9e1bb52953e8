#pragma once

#include <satl/core/detail/packed_rows.hpp>
#include <satl/core/row_block.hpp>
#include <satl/io/detail/formats/table_layout.hpp>
#include <satl/io/detail/text/field_reader.hpp>
#include <satl/io/detail/text/numbers.hpp>

#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// The rows of one block of a table.
struct TableRows {
    PackedRows values{};
    Indices lines{};
    std::vector<Names> texts{};           ///< One per column that holds no values.
    std::vector<Names> annotation_rows{}; ///< Such as a row "label" below a header of cells.
    Index total_row_count = 0;
    DecimalMarks marks{};
    bool has_negative_values = false;
};

class TableRowParser {
public:
    TableRowParser(const TableLayout& layout, Dialect dialect, std::string origin)
        : layout_(layout), dialect_(dialect), origin_(std::move(origin)),
          value_run_lengths_(layout.roles.size() + 1) {
        for (Index column = std::ssize(layout.roles) - 1; column >= 0; --column) {
            const bool value = layout.roles[column] == ColumnRole::value;
            value_run_lengths_[column] = value ? value_run_lengths_[column + 1] + 1 : 0;
            text_column_count_ += static_cast<Index>(!value);
        }
    }

    [[nodiscard]] TableRows operator()(const TextBlock& block) const {
        TableRows rows{.texts = std::vector<Names>(text_column_count_)};
        RowBlock values;
        FieldReader reader(block.text, dialect_, origin_, block.first_line);
        while (reader.next_record()) {
            read_record(reader, rows, values);
        }
        rows.has_negative_values =
            std::ranges::any_of(values.values, [](double value) { return value < 0; });
        rows.values = PackedRows(values);
        return rows;
    }

private:
    void read_record(FieldReader& reader, TableRows& rows, RowBlock& values) const {
        const Index width = std::ssize(layout_.roles);
        Index column = 0;
        Index text = 0;
        while (column < width && reader.has_field()) {
            if (value_run_lengths_[column] > 0) {
                column += read_values(reader, column, column - text, rows.marks, values);
                continue;
            }
            std::string field = reader.read_text_field();
            if (column == 0 && layout_.roles[0] == ColumnRole::name &&
                (is_total_header(field) || layout_.is_annotation(field))) {
                read_non_data_row(std::move(field), reader, rows);
                return;
            }
            rows.texts[text++].push_back(std::move(field));
            ++column;
        }
        bool has_extra_fields = false;
        for (; reader.has_field(); ++column) {
            has_extra_fields |= !reader.field().empty();
        }
        if (has_extra_fields || column < layout_.min_field_count) {
            reader.throw_error(
                " has {} where the table has {}; repair the line, or copy a truncated file again",
                format_count(column, "field"), layout_.min_field_count);
        }
        for (; text < text_column_count_; ++text) {
            rows.texts[text].emplace_back();
        }
        values.end_row();
        rows.lines.push_back(reader.line());
    }

    void read_non_data_row(std::string name, FieldReader& reader, TableRows& rows) const {
        Names fields{std::move(name)};
        while (reader.has_field()) {
            fields.push_back(reader.read_text_field());
        }
        if (is_total_header(fields.front())) {
            ++rows.total_row_count;
        } else if (std::ssize(fields) < layout_.min_field_count) {
            reader.throw_error(" has {} where the table has {}",
                               format_count(fields.size(), "field"), layout_.min_field_count);
        } else {
            rows.annotation_rows.push_back(std::move(fields));
        }
    }

    /// Parses consecutive plain numbers in place, and then one field in any notation.
    /// Returns the number of fields. `target` is the first one's column in the matrix.
    Index read_values(FieldReader& reader, Index column, Index target, DecimalMarks& marks,
                      RowBlock& values) const {
        const std::string_view text = reader.get_remaining_text();
        const char separator = dialect_.separator;
        // Until this holds, `marks` must record every decimal mark.
        const bool is_point_decimal = marks.has_unambiguous_decimal && marks.point.line != 0;
        const char* next = text.data();
        Index count = 0;
        for (const Index max_count = value_run_lengths_[column] - 1; count < max_count; ++count) {
            if (next[0] == '0' && next[1] == separator) {
                next += 2;
                continue;
            }
            const char* position = next;
            auto value = static_cast<double>(scan_digits(position));
            bool is_plain = position != next && *position == separator;
            if (!is_plain && is_point_decimal) {
                position = next;
                is_plain = scan_decimal(position, text.data() + text.size(), value) &&
                           *position == separator;
            }
            if (!is_plain) {
                break;
            }
            values.add(target + count, value);
            next = position + 1;
        }
        reader.skip(next - text.data());
        if (!reader.has_field()) {
            return count;
        }
        const std::string_view field = reader.field();
        const std::optional<double> value = parse_number(field);
        if (!value) {
            throw_parse_error(field, column + count, reader);
        }
        marks.record(field, reader.line());
        values.add(target + count, *value);
        return count + 1;
    }

    [[noreturn]] void throw_parse_error(std::string_view field, Index column,
                                        const FieldReader& reader) const {
        const std::string& name = layout_.header[column];
        reader.throw_error(
            ", column {}{}: {} is not a finite number; write plain numbers, with 0 for no counts",
            column + 1, name.empty() ? "" : " (" + name + ")",
            field.empty() ? "an empty field" : std::format("'{}'", field.substr(0, 40)));
    }

    const TableLayout& layout_;
    Dialect dialect_;
    std::string origin_;
    Indices value_run_lengths_; ///< Per column, the number of consecutive value columns from it.
    Index text_column_count_ = 0;
};

} // namespace satl::detail
