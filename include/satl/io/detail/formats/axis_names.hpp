#pragma once

#include <satl/core/text.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/text/numbers.hpp>
#include <satl/preprocess/peak_name.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>

namespace satl::detail {

/// The letters that a name starts with, in lower case.
[[nodiscard]] inline std::string get_alphabetic_prefix(std::string_view name) {
    const std::string lower = to_lower_case(name);
    return lower.substr(0, lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
}

[[nodiscard]] inline bool is_gene_id(std::string_view name) {
    const std::string stem = get_alphabetic_prefix(name);
    return name.size() > stem.size() && is_digit(name[stem.size()]) &&
           ((stem.starts_with("ens") && stem.ends_with('g')) ||
            is_listed_column_name(" fbgn wbgene loc ", stem));
}

/// Whether every name is a non-negative integer or empty. True for an empty list.
[[nodiscard]] inline bool are_integers(const Names& names) {
    return std::ranges::all_of(
        names, [](const std::string& name) { return std::ranges::all_of(name, is_digit); });
}

/// Whether the names are 0, 1, 2, … or 1, 2, 3, …, as pandas and R number rows.
template <std::ranges::random_access_range Range>
[[nodiscard]] bool are_row_numbers(const Range& names) {
    Index number = !names.empty() && names.front() == "1" ? 1 : 0;
    return !names.empty() && std::ranges::all_of(names, [&](std::string_view name) {
        return name == std::to_string(number++);
    });
}

/// Whether most names have five or more digits, as the ids of all gene databases do.
[[nodiscard]] inline bool are_gene_ids(const Names& names) {
    return 2 * std::ranges::count_if(names,
                                     [](const std::string& name) {
                                         // Unannotated genes keep a LOC number as their symbol.
                                         return std::ranges::count_if(name, is_digit) >= 5 &&
                                                !name.starts_with("LOC") && !is_peak_name(name);
                                     }) >
           std::ssize(names);
}

/// Distinguishes names from categories, by the first 1,000 values.
[[nodiscard]] inline bool are_mostly_distinct(const Names& names) {
    const Index count = std::min<Index>(std::ssize(names), 1000);
    return 2 * std::ssize(
                   std::unordered_set<std::string_view>(names.begin(), names.begin() + count)) >
           count;
}

[[nodiscard]] inline bool are_distinct_names(const Names& names) {
    const auto is_number = [](const std::string& name) {
        return name.empty() || parse_number(name).has_value();
    };
    return !std::ranges::all_of(names, is_number) && are_mostly_distinct(names);
}

[[nodiscard]] inline bool is_cell_name_header(std::string_view header) {
    return is_cell_id_header(header) || is_listed_column_name(" cellindex bcwells ", header);
}

[[nodiscard]] constexpr bool is_nucleotide(char character) {
    return character == 'A' || character == 'C' || character == 'G' || character == 'T';
}

inline constexpr Index min_barcode_length = 8;

[[nodiscard]] inline bool contains_barcode(std::string_view name) {
    Index run_length = 0;
    return std::ranges::any_of(name, [&](char character) {
        return (run_length = is_nucleotide(character) ? run_length + 1 : 0) >= min_barcode_length;
    });
}

/// Scores the names of one axis from 2 (genes) to -2 (cells).
/// Features such as PC1 count as genes.
[[nodiscard]] inline int compute_gene_name_score(const Names& names) {
    constexpr Index max_sample_size = 500;
    constexpr std::string_view gene_stems =
        " gene g feature f pc pca dim latent umap component factor topic rpl rps mrpl mrps mt slc "
        "znf zfp tmem ccdc atp nduf cox eif cd col actb gapdh malat trinity ";
    constexpr std::string_view cell_stems = " cell c sample gsm srr err well plate donor ";
    Index sample_size = 0;
    Index gene_name_count = 0;
    Index cell_name_count = 0;
    std::set<std::string> stems;
    for (Index i = 0; i < std::ssize(names); i += 1 + std::ssize(names) / max_sample_size) {
        const std::string& stem = *stems.insert(get_alphabetic_prefix(names[i])).first;
        ++sample_size;
        if (contains_barcode(names[i]) || is_listed_column_name(cell_stems, stem) ||
            to_lower_case(names[i]).contains("cell")) {
            ++cell_name_count;
        } else if (is_gene_id(names[i]) || is_listed_column_name(gene_stems, stem)) {
            ++gene_name_count;
        }
    }
    if (2 * std::max(gene_name_count, cell_name_count) > sample_size) {
        return gene_name_count > cell_name_count ? 2 : -2;
    }
    // Gene symbols have many distinct prefixes, and cell names have few.
    const bool has_varied_stems = stems.size() >= 4 && 4 * std::ssize(stems) > sample_size;
    return has_varied_stems ? 1 + static_cast<int>(50 * gene_name_count > sample_size) : 0;
}

} // namespace satl::detail
