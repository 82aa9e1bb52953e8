#pragma once

#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/matrix_market.hpp>
#include <satl/io/detail/formats/matrix_market_files.hpp>
#include <satl/io/detail/formats/name_columns.hpp>
#include <satl/io/text_table.hpp>

#include <algorithm>
#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail {

/// The cells or the genes of a Matrix Market file.
struct NameTable {
    std::filesystem::path path{};
    Names header{};               ///< Empty, or one name per column.
    std::vector<Names> columns{}; ///< At least one; row numbers are removed.

    [[nodiscard]] Index rows() const { return std::ssize(columns.front()); }

    /// Moves the columns of a table with a header to `annotations`, and returns the first.
    [[nodiscard]] Names extract_columns(LazyColumns& annotations) {
        Names names = columns.front();
        for (std::size_t i = 0; i < header.size(); ++i) {
            if (!header[i].empty()) {
                annotations.try_emplace(header[i], make_lazy_column(std::move(columns[i])));
            }
        }
        return names;
    }
};

/// A name may contain a comma or a space, so those separate only in a table that shows it.
[[nodiscard]] inline std::string_view choose_name_separators(const std::filesystem::path& path,
                                                             bool has_genes) {
    const std::string prefix(TextSource(path).get_prefix(256));
    if (prefix.contains("\" \"")) { // R's write.table
        return " ";
    }
    // A row number or a gene id is a field of its own, so the separator follows it.
    const std::string first_field = prefix.substr(0, prefix.find_first_of("\t,; \r\n"));
    const bool starts_with_index = first_field.empty() || first_field == "\"\"" ||
                                   first_field == "0" || first_field == "1" ||
                                   is_gene_id(first_field);
    if (starts_with_index && !first_field.empty() && prefix[first_field.size()] == ' ' &&
        prefix.find_first_of("\t,;") == std::string::npos) {
        return " ";
    }
    return has_genes || has_word(path, "csv") || starts_with_index ? "\t,;" : "\t";
}

/// Removes a first column of numbers that indexes the rows. Those of genes may be Entrez ids.
inline void remove_index_column(NameTable& table, bool has_genes) {
    const std::vector<Names>& columns = table.columns;
    const bool is_tenx =
        columns.size() == 3 && std::ranges::contains(columns[2], "Gene Expression");
    if (columns.size() < 2 || is_tenx || !are_integers(columns[0])) {
        return;
    }
    const bool is_index = table.header.empty() ? !has_genes && are_distinct_names(columns[1])
                                               : table.header.front().empty();
    if (is_index || are_row_numbers(columns[0])) {
        table.columns.erase(table.columns.begin());
        table.header.erase(table.header.begin(),
                           table.header.begin() + (table.header.empty() ? 0 : 1));
    }
}

[[nodiscard]] inline NameTable read_name_table(const std::filesystem::path& path, bool has_genes,
                                               const MatrixMarketFile& matrix) {
    TextTable text = read_text_table(path, choose_name_separators(path, has_genes));
    const auto matches_dimension = [&](Index count) {
        return count == matrix.rows() || count == matrix.cols();
    };
    const Index count = std::ssize(text.rows);
    NameTable table{path, {}, std::vector<Names>(std::max<Index>(text.width, 1))};
    const auto is_header = [&](const std::string& field) {
        // The default headers of R and pandas, and those of annotations, need a surplus row.
        return is_cell_name_header(field) || is_gene_id_header(field) ||
               (!matches_dimension(count) &&
                (is_index_header(field) || is_listed_column_name(" x v1 0 ", field) ||
                 std::ssize(text.rows.front().fields) + 1 == text.width ||
                 is_cell_annotation_header(field)));
    };
    if (count > 0 && matches_dimension(count - 1) &&
        std::ranges::any_of(text.rows.front().fields, is_header)) {
        table.header = std::move(text.rows.front().fields);
        // R's write.table omits the header of the row names.
        table.header.insert(table.header.begin(),
                            table.header.size() + 1 == table.columns.size() ? 1 : 0, "");
        table.header.resize(table.columns.size());
        text.rows.erase(text.rows.begin());
    }
    for (TextRow& row : text.rows) {
        row.fields.resize(table.columns.size());
        for (std::size_t i = 0; i < row.fields.size(); ++i) {
            table.columns[i].push_back(std::move(row.fields[i]));
        }
    }
    remove_index_column(table, has_genes);
    return table;
}

/// alevin-fry lists all genes three times: spliced, unspliced ("-U") and ambiguous ("-A"). Equal
/// names make the three counts one gene's. Returns whether `genes` has that layout.
inline bool merge_splicing_states(Names& genes) {
    const std::size_t count = genes.size() / 3;
    for (std::size_t i = 0; i < count; ++i) {
        if (genes[count + i] != genes[i] + "-U" || genes[2 * count + i] != genes[i] + "-A") {
            return false;
        }
    }
    for (std::size_t i = 0; i < count; ++i) {
        genes[count + i] = genes[2 * count + i] = genes[i];
    }
    return count > 0;
}

inline void assign_genes(NameTable table, LoadedMatrix& loaded, const ReadRequest& request) {
    if (std::ranges::any_of(table.header, is_gene_id_header)) {
        loaded.genes = table.extract_columns(loaded.gene_columns);
        // The symbols take precedence over ids of any form, as in Cell Ranger's table.
        if (Names symbols = read_first_column(loaded.gene_columns, gene_symbol_columns);
            !symbols.empty() && !is_listed_column_name(" index ", request.options.gene_column)) {
            loaded.gene_columns.try_emplace(
                "id", make_lazy_column(std::exchange(loaded.genes, std::move(symbols))));
        }
        return;
    }
    if (has_word(table.path, "bed") && table.columns.size() >= 3) { // Cell Ranger ATAC
        for (Index row = 0; row < table.rows(); ++row) {
            loaded.genes.push_back(std::format("{}:{}-{}", table.columns[0][row],
                                               table.columns[1][row], table.columns[2][row]));
        }
        return;
    }
    if (merge_splicing_states(table.columns[0])) {
        request.note("the spliced, unspliced and ambiguous counts of a gene are summed");
    }
    // Cell Ranger's columns are the id, the symbol and the feature type.
    const bool has_symbols = table.columns.size() > 1 && are_mostly_distinct(table.columns[1]);
    if (has_symbols && are_gene_ids(table.columns[1]) && !are_gene_ids(table.columns[0])) {
        std::swap(table.columns[0], table.columns[1]);
    }
    const std::size_t type_column = has_symbols || table.columns.size() > 2 ? 2 : 1;
    loaded.genes = table.columns[type_column - 1];
    loaded.gene_columns["name"] = make_lazy_column(loaded.genes);
    loaded.gene_columns["id"] = make_lazy_column(std::move(table.columns[0]));
    if (table.columns.size() > type_column) {
        loaded.gene_columns["feature_type"] =
            make_lazy_column(std::move(table.columns[type_column]));
    }
}

struct AxisTables {
    NameTable cells;
    NameTable genes;
    bool cells_in_rows = false; ///< By convention, which decides for a square matrix.
};

[[nodiscard]] inline AxisTables read_axis_tables(const std::filesystem::path& path,
                                                 const CompanionTables& tables,
                                                 const MatrixMarketFile& matrix) {
    const auto row_path = tables.find_table(row_file_words);
    const auto column_path = tables.find_table(column_file_words);
    if (!row_path.empty() && !column_path.empty()) {
        NameTable rows = read_name_table(row_path, false, matrix);
        NameTable columns = read_name_table(column_path, false, matrix);
        const int score =
            compute_gene_name_score(rows.columns[0]) - compute_gene_name_score(columns.columns[0]);
        if (score == 0 && !has_word(path, "quants")) { // alevin-fry has cells in rows.
            throw InputError(
                "the names in {} and {} don't show which are genes; rename the files to "
                "barcodes.tsv and features.tsv",
                row_path.string(), column_path.string());
        }
        return score <= 0 ? AxisTables{std::move(rows), std::move(columns), true}
                          : AxisTables{std::move(columns), std::move(rows), false};
    }
    auto cell_path = tables.find_table(cell_file_words);
    cell_path = cell_path.empty() ? tables.find_table(metadata_file_words) : cell_path;
    auto gene_path = tables.find_table(gene_file_words);
    gene_path = gene_path.empty() ? tables.find_table(peak_file_words) : gene_path;
    if (cell_path.empty() || gene_path.empty()) {
        throw InputError("{} needs a table of its {} beside it, such as {}", path.string(),
                         cell_path.empty() ? "cells" : "genes",
                         cell_path.empty() ? "barcodes.tsv" : "features.tsv");
    }
    // kallisto|bustools and Parse have cells in rows.
    return {read_name_table(cell_path, false, matrix), read_name_table(gene_path, true, matrix),
            cell_path.filename().string().contains(".barcodes.txt") || has_word(gene_path, "all")};
}

[[nodiscard]] inline LoadedMatrix load_matrix_market(const std::filesystem::path& path,
                                                     const ReadRequest& request) {
    MatrixMarketFile matrix(path);
    const CompanionTables tables(path);
    auto [cells, genes, cells_in_rows] = read_axis_tables(path, tables, matrix);
    if (matrix.rows() != matrix.cols()) {
        cells_in_rows = matrix.rows() == cells.rows();
    }
    if (std::pair(matrix.rows(), matrix.cols()) != (cells_in_rows
                                                        ? std::pair(cells.rows(), genes.rows())
                                                        : std::pair(genes.rows(), cells.rows()))) {
        throw InputError("{} has {} rows and {} columns, but {} names {} and {} {}; the three "
                         "files must come from one run",
                         path.string(), matrix.rows(), matrix.cols(), genes.path.string(),
                         format_count(genes.rows(), "gene"), cells.path.string(),
                         format_count(cells.rows(), "cell"));
    }
    require_shape(request.origin(), cells.rows(), genes.rows());
    LoadedMatrix loaded{.format = "Matrix Market",
                        .files = {path, cells.path, genes.path},
                        .requires_one_genome = true};
    // kallisto|bustools writes the symbols to a second file.
    if (const auto names_path = tables.find_table(gene_file_words, "names");
        !names_path.empty() && names_path != genes.path && genes.columns.size() == 1) {
        if (NameTable symbols = read_name_table(names_path, true, matrix);
            symbols.rows() == genes.rows()) {
            genes.header.clear();
            genes.columns.push_back(std::move(symbols.columns.front()));
            loaded.files.push_back(names_path);
        }
    }
    loaded.cells = cells.extract_columns(loaded.cell_columns);
    if (!cells.header.empty() && !are_mostly_distinct(loaded.cells)) {
        loaded.cells.assign(loaded.cells.size(), "");
    }
    assign_genes(std::move(genes), loaded, request);
    loaded.matrix = matrix.read(cells_in_rows, {request.origin(), request.options.memory_limit},
                                request.context);
    return loaded;
}

} // namespace satl::detail
