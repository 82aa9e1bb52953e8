#pragma once

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/text/numbers.hpp>
#include <satl/io/detail/text/table_start.hpp>

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace satl::detail {

enum class ColumnRole : std::uint8_t {
    value,
    name,       ///< The names of the rows.
    annotation, ///< By its name, whatever it holds.
    text,       ///< Inferred from the sampled rows, and verified on all rows.
};

[[nodiscard]] inline bool is_missing_number(std::string_view field) {
    return field.empty() ||
           is_listed_column_name(
               " na nan n/a #n/a <na> null none inf +inf infinity #div/0! #value! #num! ", field);
}

/// Also with grouped thousands or parentheses for a negative sign, which are errors and not
/// annotations.
[[nodiscard]] inline bool is_numeric_text(std::string_view field) {
    return parse_number(field) ||
           (std::ranges::any_of(field, is_digit) &&
            field.find_first_not_of("0123456789.,'%()- \xc2\xa0\xe2\x80\xaf") ==
                std::string_view::npos &&
            field.substr(0, field.size() - 1).find('-', 1) == std::string_view::npos);
}

/// A fast filter for the many names of a table: no conventional annotation has a digit.
[[nodiscard]] inline bool may_be_conventional(std::string_view name) {
    return std::ranges::none_of(name, is_digit);
}

/// A spreadsheet's sums, which are neither a cell nor a gene.
[[nodiscard]] inline bool is_total_header(std::string_view name) {
    return may_be_conventional(name) && is_listed_column_name(" total totals grandtotal ", name);
}

/// The roles of the columns of a numeric table, inferred from its first records.
class TableLayout {
public:
    Names header;
    std::vector<ColumnRole> roles;
    bool has_header = true;
    Index min_field_count = 0; ///< Unnamed empty columns at the end may be left out of a row.

    TableLayout(const TableStart& start, const ReadRequest& request) : request_(request) {
        if (start.records.empty()) {
            request.throw_error(" is empty; give a table of cells and genes");
        }
        for (const SampledRecord& record : std::span(start.records).subspan(1)) {
            if (!is_annotation(record.fields.front())) {
                rows_.push_back(&record);
            }
        }
        read_header(start);
        genes_in_rows_ = request.options.orientation == Orientation::genes_in_rows ||
                         is_gene_id_header(header.front()) || is_gene_id_header(header.back());
        for (Index column = 0; column < std::ssize(header); ++column) {
            roles.push_back(infer_role(column));
        }
        choose_name_column();
        rows_.clear();
    }

    [[nodiscard]] bool is_annotation(std::string_view name) const {
        const Names& requested = request_.options.annotation_columns;
        return (may_be_conventional(name) && is_cell_annotation_header(name)) ||
               std::ranges::any_of(requested, [&](const std::string& other) {
                   return !other.empty() && make_column_key(other) == make_column_key(name);
               });
    }

    /// The header of the name column.
    [[nodiscard]] std::string get_name_header() const {
        const auto name = std::ranges::find(roles, ColumnRole::name);
        return name != roles.end() ? header[name - roles.begin()] : "";
    }

private:
    struct FieldCounts {
        Index number_count = 0;
        Index text_count = 0;
    };

    [[nodiscard]] FieldCounts count_fields(Index column) const {
        FieldCounts counts;
        for (const SampledRecord* const row : rows_) {
            if (column < std::ssize(row->fields)) {
                const std::string& field = row->fields[column];
                if ((field.size() == 1 && is_digit(field[0])) || is_numeric_text(field)) {
                    ++counts.number_count;
                } else if (!is_missing_number(field)) {
                    ++counts.text_count;
                }
            }
        }
        return counts;
    }

    /// A header may be numeric: pandas' default column labels, or Entrez ids.
    [[nodiscard]] static bool is_header(const Names& fields) {
        const auto is_numeric = [](const std::string& field) { return is_numeric_text(field); };
        const auto first = std::ranges::find_if(fields, is_numeric);
        const auto is_text = [&](const std::string& field) {
            return !is_numeric(field) && !is_missing_number(field);
        };
        if (std::count_if(first, fields.end(), is_numeric) <=
            std::count_if(fields.begin() + 1, fields.end(), is_text)) {
            return first != fields.begin() || fields.size() > 1;
        }
        if (first != fields.begin()) {
            return is_index_header(fields[0]) || is_cell_name_header(fields[0]) ||
                   is_gene_id_header(fields[0]);
        }
        Index position = 0;
        return fields.size() > 2 && std::all_of(first, fields.end(), [&](const std::string& field) {
                   return field == std::to_string(position++);
               });
    }

    void read_header(const TableStart& start) {
        const SampledRecord& first = start.records.front();
        has_header = is_header(first.fields);
        if (!has_header) {
            if (start.title_line_count > 0) {
                request_.throw_error(
                    ", line {}: the header above this line has fewer fields than the rows; "
                    "give every column a name",
                    first.line);
            }
            rows_.push_back(&first);
            header.resize(first.fields.size());
        } else {
            for (const std::string& field : first.fields) {
                require_utf8(field, request_.origin(), first.line);
                header.emplace_back(remove_formula_guard(field));
            }
            // R's write.table leaves out the header of the row names.
            if (std::ssize(header) + 1 == start.width &&
                first.get_filled_width() < start.filled_width) {
                header.insert(header.begin(), "");
            }
        }
        const auto is_unused = [&](Index column) {
            const FieldCounts counts = count_fields(column);
            return header[column].empty() && counts.number_count + counts.text_count == 0;
        };
        for (min_field_count = std::ssize(header);
             min_field_count > 1 && is_unused(min_field_count - 1);) {
            --min_field_count;
        }
    }

    [[nodiscard]] ColumnRole infer_role(Index column) const {
        const std::string& name = header[column];
        if (is_annotation(name) || is_total_header(name) ||
            (may_be_conventional(name) &&
             (is_cell_name_header(name) || (genes_in_rows_ && is_gene_annotation_header(name))))) {
            return ColumnRole::annotation;
        }
        const FieldCounts counts = count_fields(column);
        if (has_header && name.empty() && column > 0 && counts.number_count > 0) {
            request_.throw_error(": column {} holds numbers but has no name in the header",
                                 column + 1);
        }
        return counts.number_count > 0 && counts.number_count >= counts.text_count
                   ? ColumnRole::value
                   : ColumnRole::text;
    }

    [[nodiscard]] Names get_sampled_column(Index column) const {
        Names fields;
        for (const SampledRecord* const row : rows_) {
            fields.push_back(column < std::ssize(row->fields) ? row->fields[column] : "");
        }
        return fields;
    }

    /// Whether a leading column of numbers is an index, by its header or its consecutive values.
    [[nodiscard]] bool is_index_column(Index column) const {
        constexpr Index min_consecutive_rows = 10;
        const std::string& name = header[column];
        const Names fields = get_sampled_column(column);
        const std::string key = make_column_key(name);
        // R and pandas rename the empty header of an index when they read it back.
        const bool may_name_index =
            name.starts_with("...") || name.starts_with("Unnamed:") ||
            (may_be_conventional(key) &&
             (key.contains("cell") || key.contains("index") || key.contains("barcode"))) ||
            is_listed_column_name(" x x1 v1 row rowid rownumber idx no nr # level0 ", name);
        return (has_header && (is_index_header(name) || is_gene_id_header(name))) ||
               (may_name_index && are_integers(fields) &&
                std::set(fields.begin(), fields.end()).size() == fields.size()) ||
               (std::ssize(fields) >= min_consecutive_rows && are_row_numbers(fields));
    }

    /// Names are preferred to numbers, and a header that states the axis to a position.
    void choose_name_column() {
        const Index width = std::ssize(header);
        Index index_count = 0;
        while (index_count + 1 < width && roles[index_count] == ColumnRole::value &&
               is_index_column(index_count)) {
            roles[index_count++] = ColumnRole::annotation;
        }
        const auto get_rank = [&](Index column) {
            const std::string& name = header[column];
            if (roles[column] == ColumnRole::value) {
                return 0;
            }
            const FieldCounts counts = count_fields(column);
            const bool is_text = counts.text_count > 0 && counts.text_count > counts.number_count;
            const bool is_generic =
                has_header && (is_index_header(name) || is_gene_id_header(name));
            const bool is_candidate = is_gene_id_header(name) ||
                                      (column == index_count && roles[column] == ColumnRole::text);
            if (column == 0 && is_text && is_generic) {
                return 7;
            }
            if (is_cell_name_header(name)) {
                return is_text ? 6 : 5;
            }
            if (is_text && is_candidate &&
                (column == 0 || are_mostly_distinct(get_sampled_column(column)))) {
                return 4;
            }
            if (is_gene_id_header(name) && (column == 0 || index_count == 0)) {
                return 3;
            }
            return column == 0 &&
                           (is_generic || index_count > 0 || make_column_key(name) == "sample")
                       ? 1
                       : 0;
        };
        Indices ranks = make_index_range(width);
        std::ranges::transform(ranks, ranks.begin(), get_rank);
        if (const auto best = std::ranges::max_element(ranks); *best > 0) {
            roles[best - ranks.begin()] = ColumnRole::name;
        }
    }

    const ReadRequest& request_;
    bool genes_in_rows_ = false; ///< By the options or a header.
    std::vector<const SampledRecord*> rows_;
};

} // namespace satl::detail
