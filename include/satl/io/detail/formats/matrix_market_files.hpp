#pragma once

#include <satl/core/text.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <vector>

namespace satl::detail {

// The words of a file name that give the role of a table, in order of preference.
inline constexpr auto cell_file_words =
    std::to_array<std::string_view>({"barcodes", "barcode", "cells", "cell", "cellnames", "obs"});
inline constexpr auto gene_file_words =
    std::to_array<std::string_view>({"features", "feature", "genes", "gene", "genenames", "var"});
// These serve only if no file has one of the words above.
inline constexpr auto metadata_file_words = std::to_array<std::string_view>({"metadata", "meta"});
inline constexpr auto peak_file_words = std::to_array<std::string_view>({"peaks"});

inline constexpr auto row_file_words = std::to_array<std::string_view>({"rows", "rownames", "row"});
inline constexpr auto column_file_words =
    std::to_array<std::string_view>({"cols", "colnames", "columns", "col"});

/// The lower-case words of a file name, without a final "gz".
[[nodiscard]] inline Names split_file_name(const std::filesystem::path& path) {
    std::string name = to_lower_case(path.filename().string());
    std::ranges::replace_if(
        name, [](char character) { return std::string_view("_- ").contains(character); }, '.');
    auto words = std::views::split(name, '.') | std::ranges::to<Names>();
    std::erase(words, "");
    if (!words.empty() && words.back() == "gz") {
        words.pop_back();
    }
    return words;
}

[[nodiscard]] inline bool has_word(const std::filesystem::path& path, std::string_view word) {
    return std::ranges::contains(split_file_name(path), word);
}

[[nodiscard]] inline bool is_matrix_market_path(const std::filesystem::path& path) {
    const Names words = split_file_name(path);
    return words.size() > 1 && words.back() == "mtx";
}

/// Sorted, without hidden entries and gzipped copies of other entries.
[[nodiscard]] inline std::vector<std::filesystem::path>
list_directory(const std::filesystem::path& directory) {
    std::vector<std::filesystem::path> paths;
    std::error_code error;
    for (const auto& entry :
         std::filesystem::directory_iterator(directory.empty() ? "." : directory, error)) {
        const std::filesystem::path name = entry.path().filename();
        if (!name.string().starts_with('.') &&
            (name.extension() != ".gz" || !exists(directory / name.stem(), error))) {
            paths.push_back(directory / name);
        }
    }
    std::ranges::sort(paths);
    return paths;
}

/// The matrices of `directory`, or else those of its subdirectories down to `depth` levels. Raw
/// counts beside filtered ones are omitted, and so are variants beside a pipeline's main matrix.
// NOLINTNEXTLINE(misc-no-recursion)
[[nodiscard]] inline std::vector<std::filesystem::path>
list_matrices(const std::filesystem::path& directory, int depth) {
    const auto entries = list_directory(directory);
    auto matrices =
        entries | std::views::filter(is_matrix_market_path) | std::ranges::to<std::vector>();
    const auto is_main = [](const auto& path) {
        return has_word(path, "matrix") || has_word(path, "total");
    };
    if (std::ranges::any_of(matrices, is_main)) {
        std::erase_if(matrices, std::not_fn(is_main));
    }
    if (!matrices.empty() || depth == 0) {
        return matrices;
    }
    const bool has_filtered = std::ranges::any_of(entries, [](const auto& path) {
        std::error_code error;
        return has_word(path, "filtered") && is_directory(path, error);
    });
    for (const auto& path : entries) {
        if (!has_filtered || (!has_word(path, "raw") && !has_word(path, "unfiltered"))) {
            matrices.append_range(list_matrices(path, depth - 1));
        }
    }
    return matrices;
}

[[nodiscard]] inline std::filesystem::path find_matrix_file(const ReadRequest& request) {
    const auto matrices = list_matrices(request.path, 3);
    Names names;
    for (const auto& path : matrices) {
        names.push_back(path.lexically_relative(request.path).string());
    }
    if (matrices.empty()) {
        request.throw_error(
            " is a directory without a readable .mtx file; give a file, or a directory such as "
            "outs/filtered_feature_bc_matrix");
    }
    if (matrices.size() > 1) {
        request.throw_error(" holds several matrices; give the path of each one to read: {}",
                            format_list(names));
    }
    if (!names.front().starts_with("matrix.")) {
        request.note("the matrix is {}", names.front());
    }
    return matrices.front();
}

/// The tables in the directory of a matrix, apart from those of other matrices.
class CompanionTables {
public:
    explicit CompanionTables(const std::filesystem::path& matrix) {
        const auto paths = list_directory(matrix.parent_path());
        const Names matrix_words = split_file_name(matrix);
        const std::string name = matrix.filename().string();
        const std::string prefix = name.substr(0, to_lower_case(name).rfind("matrix"));
        Names excluded_words;
        for (const auto& path : paths | std::views::filter(is_matrix_market_path)) {
            excluded_words.append_range(split_file_name(path));
        }
        std::erase_if(excluded_words, [&](const std::string& word) {
            return std::ranges::contains(matrix_words, word);
        });
        for (const auto& path : paths) {
            // A sample's prefix need not end in a separator.
            const std::string table_name = path.filename().string();
            const bool has_prefix = !prefix.empty() && table_name.starts_with(prefix);
            Table table{path, split_file_name(table_name.substr(has_prefix ? prefix.size() : 0))};
            if (table.words.size() > 1 && (std::ranges::contains(extensions, table.words.back()) ||
                                           table_name.contains("peaks.bed"))) {
                table.words.pop_back();
            } else if (!has_word(path, "mtx") || is_matrix_market_path(path)) { // "x.mtx_rows"
                continue;
            }
            table.shared_word_count =
                has_prefix ? std::ssize(matrix_words) : remove_words(table.words, matrix_words);
            if (has_prefix) {
                remove_words(table.words, {"matrix", "mtx"});
            }
            if (std::ranges::find_first_of(table.words, excluded_words) == table.words.end()) {
                tables_.push_back(std::move(table));
            }
        }
    }

    /// The table whose name has one of `role_words`, and `required_word` unless that is empty. The
    /// fewest other words win, then the most words of the matrix's name. Empty if there is none.
    [[nodiscard]] std::filesystem::path find_table(std::span<const std::string_view> role_words,
                                                   std::string_view required_word = {}) const {
        std::optional<std::tuple<Index, Index, Index, std::filesystem::path>> best;
        for (const Table& table : tables_) {
            const auto role = std::ranges::find_first_of(role_words, table.words);
            if (role != role_words.end() &&
                (required_word.empty() || std::ranges::contains(table.words, required_word))) {
                const std::tuple<Index, Index, Index, std::filesystem::path> rank{
                    std::ssize(table.words), -table.shared_word_count, role - role_words.begin(),
                    table.path};
                best = best ? std::min(*best, rank) : rank;
            }
        }
        return best ? std::get<3>(*best) : std::filesystem::path{};
    }

private:
    static constexpr auto extensions =
        std::to_array<std::string_view>({"tsv", "txt", "csv", "tab"});

    struct Table {
        std::filesystem::path path;
        Names words; ///< Without the extension and the words of the matrix's name.
        Index shared_word_count = 0;
    };

    /// Removes one occurrence of each of `others`, and returns the number of removed words.
    static Index remove_words(Names& words, const Names& others) {
        const Index size = std::ssize(words);
        for (const std::string& other : others) {
            if (const auto match = std::ranges::find(words, other); match != words.end()) {
                words.erase(match);
            }
        }
        return size - std::ssize(words);
    }

    std::vector<Table> tables_;
};

} // namespace satl::detail
