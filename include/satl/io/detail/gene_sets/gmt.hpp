#pragma once

#include <satl/core/indices.hpp>
#include <satl/explain/gene_sets.hpp>
#include <satl/io/detail/gene_sets/fields.hpp>
#include <satl/io/text_table.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace satl::detail {

/// Extracts the GO id from the name or the description, so that terms are comparable across files.
inline GeneSet parse_gene_set_name(const std::string& name, const std::string& description) {
    constexpr std::size_t id_length = 10;
    const auto is_id = [](std::string_view text) {
        return text.size() == id_length && text.starts_with("GO:") &&
               text.find_first_not_of("0123456789", 3) == std::string_view::npos;
    };
    if (is_id(name)) {
        return {name, description.empty() ? name : description};
    }
    if (const std::size_t position = name.find("GO:");
        position != std::string::npos && is_id(name.substr(position, id_length))) {
        const std::string id = name.substr(position, id_length);
        return {id, name.ends_with(" (" + id + ")") ? name.substr(0, name.size() - id_length - 3)
                                                    : name};
    }
    return {is_id(description) ? description : name, name};
}

/// Reads a GMT file, gzipped or not. A line is a name, a description and genes, between tabs.
/// Lines of one term are merged.
[[nodiscard]] inline GeneSets read_gmt(const std::filesystem::path& path) {
    GeneSets result{.origin = path.string()};
    std::unordered_map<std::string, Index> gene_indices;
    std::unordered_map<std::string, Index> set_indices;
    for_each_line(path, [&](std::string_view line, Index number) {
        if (trim_whitespace(line).starts_with('#')) {
            return;
        }
        const Names fields = split_tab_fields(line, result.origin, number);
        if (fields.size() < 3) {
            // A title or a term without genes is harmless, but genes between other separators would
            // be lost.
            if (!result.sets.empty() && !fields.empty() &&
                line.find('\t') == std::string_view::npos) {
                throw InputError("{}, line {} has no tab; a GMT line is a name, a description and "
                                 "genes, between tabs",
                                 result.origin, number);
            }
            return;
        }
        if (fields[0].empty()) {
            throw InputError("{}, line {}: the first field must name the gene set", result.origin,
                             number);
        }
        GeneSet empty_set = parse_gene_set_name(fields[0], fields[1]);
        const auto set = set_indices.try_emplace(empty_set.id, std::ssize(result.sets));
        if (set.second) {
            result.sets.push_back(std::move(empty_set));
        }
        for (const std::string& gene : std::span(fields).subspan(2)) {
            if (gene.empty()) {
                continue;
            }
            const auto insertion = gene_indices.try_emplace(gene, std::ssize(result.genes));
            if (insertion.second) {
                result.genes.push_back(gene);
            }
            result.sets[set.first->second].members.push_back(insertion.first->second);
        }
    });
    if (result.sets.empty()) {
        throw InputError(
            "{} has no gene set; a GMT line is a name, a description and genes, between tabs",
            result.origin);
    }
    for (GeneSet& set : result.sets) {
        set.members = sort_and_deduplicate(std::move(set.members));
    }
    return result;
}

} // namespace satl::detail
