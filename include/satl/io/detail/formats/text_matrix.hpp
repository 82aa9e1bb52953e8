#pragma once

#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/table_layout.hpp>
#include <satl/io/detail/formats/table_rows.hpp>
#include <satl/io/detail/matrix/csr_builder.hpp>
#include <satl/io/detail/text/table_start.hpp>
#include <satl/io/detail/text/text_source.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace satl::detail {

/// A table with negative values and at most this many columns is read as ready features.
inline constexpr Index max_feature_table_columns = 256;

/// A delimited table of numbers, transposed after parsing if its rows are genes.
class TextMatrix {
public:
    TextMatrix(TextSource& source, const TableStart& start, const ReadRequest& request)
        : request_(request), separator_(start.dialect.separator), layout_(start, request),
          budget_(request.origin(), request.options.memory_limit) {
        table_.genes = select_value_fields(layout_.header);
        if (table_.genes.empty()) {
            request.throw_error("{}; give a table of cells and genes",
                                start.records.size() == 1 ? " has a header but no rows"
                                                          : " has no column of numbers");
        }
        require_shape(request.origin(), std::ssize(table_.genes), 0);
        values_ = std::make_shared<PackedMatrix>(std::ssize(table_.genes));
        merged_.texts.resize(layout_.header.size() - table_.genes.size());
        source.take(layout_.has_header ? start.records.front().end : start.records.front().offset);
        parse_blocks(source, 1U << 18U, start.dialect, request.context,
                     TableRowParser(layout_, start.dialect, request.origin()),
                     [this](TableRows rows, double fraction_read) {
                         merge(std::move(rows), fraction_read);
                     });
    }

    [[nodiscard]] LoadedMatrix load() && {
        check_decimal_marks();
        assign_text_columns();
        table_.format = separator_ == ',' ? "CSV" : separator_ == '\t' ? "TSV" : "text table";
        table_.matrix = make_row_source(values_, entry_count_);
        if (has_genes_in_rows()) {
            std::swap(table_.cells, table_.genes);
            std::swap(table_.cell_columns, table_.gene_columns);
            table_.matrix.block_rows = compute_block_rows(values_->rows(), entry_count_);
            table_.matrix = transpose_in_memory(table_.matrix, budget_, request_.context);
        } else if (!table_.gene_columns.empty()) {
            request_.note("the row {} is not a cell, and is left out",
                          format_list(get_keys(table_.gene_columns)));
        }
        if (merged_.has_negative_values && request_.options.kind == ValueKind::automatic) {
            if (table_.matrix.cols() <= max_feature_table_columns) {
                request_.note(
                    "few columns and negative values, so they are taken as ready features");
                table_.kind = ValueKind::features;
            } else if (!request_.options.as_stored) {
                request_.throw_scaled_values_error();
            }
        }
        return std::move(table_);
    }

private:
    [[nodiscard]] Names select_value_fields(const Names& fields) const {
        Names selected;
        for (Index column = 0; column < layout_.min_field_count; ++column) {
            if (layout_.roles[column] == ColumnRole::value) {
                selected.push_back(fields[column]);
            }
        }
        return selected;
    }

    void merge(TableRows rows, double fraction_read) {
        std::size_t bytes = rows.values.bytes();
        for (std::size_t i = 0; i < rows.texts.size(); ++i) {
            bytes += rows.texts[i].size() * sizeof(std::string);
            std::move(rows.texts[i].begin(), rows.texts[i].end(),
                      std::back_inserter(merged_.texts[i]));
        }
        for (const Names& fields : rows.annotation_rows) {
            add_column(table_.gene_columns, fields.front(), select_value_fields(fields));
        }
        merged_.lines.append_range(rows.lines);
        merged_.marks.merge(rows.marks);
        merged_.has_negative_values |= rows.has_negative_values;
        merged_.total_row_count += rows.total_row_count;
        entry_count_ += rows.values.entries();
        values_->add(std::move(rows.values));
        budget_.add_usage(bytes, fraction_read);
        require_shape(request_.origin(), values_->rows(), 0);
    }

    void add_column(LazyColumns& columns, const std::string& name, Labels values) const {
        if (!columns.try_emplace(name, make_lazy_column(std::move(values))).second) {
            request_.throw_error(" has two annotations named '{}'; remove or rename one", name);
        }
    }

    void check_decimal_marks() const {
        const auto& [point, comma, has_unambiguous_decimal] = merged_.marks;
        if (point.line != 0 && comma.line != 0) {
            request_.throw_error(
                " has {} on line {} and {} on line {}; use one decimal mark and no thousands "
                "separator",
                point.text, point.line, comma.text, comma.line);
        }
        const auto& example = comma.line != 0 ? comma : point;
        const ValueKind kind = request_.options.kind;
        const bool is_point_decimal =
            separator_ == ',' || kind == ValueKind::log || kind == ValueKind::features;
        if (!has_unambiguous_decimal &&
            (comma.line != 0 || (point.line != 0 && !is_point_decimal))) {
            request_.throw_error(
                ", line {}: the mark in {} may be a decimal mark or a thousands separator; save "
                "the table with commas between fields, decimal points and no thousands separator",
                example.line, example.text);
        }
    }

    /// The first rows of a column of numbers may have been missing or misspelt.
    void require_text(const Names& fields, Index column) const {
        const auto count = [&](auto predicate) { return std::ranges::count_if(fields, predicate); };
        const Index missing_count = count(is_missing_number);
        const Index number_count = count(is_numeric_text);
        const Index empty_count = count([](const std::string& field) { return field.empty(); });
        if (number_count >= std::ssize(fields) - missing_count - number_count &&
            empty_count < std::ssize(fields)) {
            const Index row = std::ranges::find_if_not(fields, is_numeric_text) - fields.begin();
            const Index first = std::min(row, std::ssize(fields) - 1);
            request_.throw_error(
                ", line {}, column {} ({}): '{}' is not a finite number; write plain "
                "numbers, or remove the column",
                merged_.lines[first], column + 1, layout_.header[column], fields[first]);
        }
    }

    void assign_text_columns() {
        table_.cells.resize(values_->rows());
        Names inferred_annotations;
        auto fields = merged_.texts.begin();
        for (Index column = 0; column < std::ssize(layout_.header); ++column) {
            const ColumnRole role = layout_.roles[column];
            const std::string& name = layout_.header[column];
            if (role == ColumnRole::value) {
                continue;
            }
            if (role == ColumnRole::text) {
                require_text(*fields, column);
            }
            if (role == ColumnRole::name) {
                table_.cells = std::move(*fields);
            } else if (!name.empty()) {
                add_column(table_.cell_columns, name, std::move(*fields));
                if (role == ColumnRole::text || is_total_header(name)) {
                    inferred_annotations.push_back(name);
                }
            }
            ++fields;
        }
        if (!inferred_annotations.empty()) {
            request_.note("taken as annotations and not as values: {}",
                          format_list(inferred_annotations));
        }
        if (merged_.total_row_count > 0) {
            request_.note("left out {} of totals", format_count(merged_.total_row_count, "row"));
        }
    }

    [[nodiscard]] bool has_genes_in_rows() const {
        if (request_.options.orientation != Orientation::automatic) {
            return request_.options.orientation == Orientation::genes_in_rows;
        }
        const auto annotates_cells = [&](const LazyColumns& columns) {
            return std::ranges::any_of(
                columns, [&](const auto& column) { return layout_.is_annotation(column.first); });
        };
        if (annotates_cells(table_.cell_columns)) {
            return false;
        }
        // A header such as "cell" may describe the names below it or those beside it.
        const std::string name_header = layout_.get_name_header();
        const int name_score =
            compute_gene_name_score(table_.cells) - compute_gene_name_score(table_.genes);
        const int header_score = static_cast<int>(is_gene_id_header(name_header)) -
                                 static_cast<int>(is_cell_name_header(name_header));
        const int evidence = 2 * name_score + 3 * header_score +
                             8 * static_cast<int>(annotates_cells(table_.gene_columns));
        const bool has_features =
            request_.options.kind == ValueKind::features || merged_.has_negative_values;
        if (evidence == 0 && !has_features) {
            request_.throw_error(
                ": the names don't show whether rows are cells or genes; say which with "
                "`orientation`");
        }
        if (evidence > 0 || !has_features) {
            request_.note("{}; `orientation` overrides this",
                          evidence > 0 ? "rows are genes and columns cells"
                                       : "rows are cells and columns genes");
        }
        return evidence > 0;
    }

    const ReadRequest& request_;
    char separator_;
    TableLayout layout_;
    MemoryBudget budget_;
    std::shared_ptr<PackedMatrix> values_;
    Index entry_count_ = 0;
    TableRows merged_;   ///< All blocks merged, except for their values.
    LoadedMatrix table_; ///< Its rows count as cells until load() detects the orientation.
};

} // namespace satl::detail
