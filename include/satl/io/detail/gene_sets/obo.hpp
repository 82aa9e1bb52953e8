#pragma once

#include <satl/core/error.hpp>
#include <satl/io/gene_sets.hpp>
#include <satl/io/text_table.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace satl::detail {

/// The term and its ancestors. An obsolete term is substituted by its replacements.
[[nodiscard]] inline Indices get_ancestors(const Ontology& ontology, Index term) {
    const auto& [terms, index_by_id, origin] = ontology;
    Indices ancestors{term};
    std::unordered_set<Index> visited{term};
    for (std::size_t next = 0; next < ancestors.size(); ++next) {
        const Ontology::Term& current = terms[ancestors[next]];
        for (const std::string& id : current.obsolete ? current.replaced_by : current.parents) {
            if (const auto entry = index_by_id.find(id);
                entry != index_by_id.end() && visited.insert(entry->second).second) {
                ancestors.push_back(entry->second);
            }
        }
    }
    std::erase_if(ancestors, [&](Index i) { return terms[i].obsolete; });
    return ancestors;
}

/// A tag's value without escapes, comment and modifiers.
inline std::string parse_obo_value(std::string_view text) {
    std::string value;
    std::size_t modifiers = std::string::npos;
    for (std::size_t position = 0; position < text.size() && text[position] != '!'; ++position) {
        if (text[position] == '{' && value.ends_with(' ')) {
            modifiers = value.size();
        }
        position += static_cast<std::size_t>(text[position] == '\\' && position + 1 < text.size());
        value += text[position];
    }
    return std::string(trim_whitespace(
        trim_whitespace(value).ends_with('}') ? value.substr(0, modifiers) : value));
}

inline void read_obo_tag(std::string_view tag, const std::string& value, Ontology& ontology) {
    constexpr std::string_view part_of = "part_of ";
    Ontology::Term& term = ontology.terms.back();
    if (tag == "id") {
        term.id = value;
        ontology.index_by_id[value] = std::ssize(ontology.terms) - 1;
    } else if (tag == "alt_id") {
        ontology.index_by_id.try_emplace(value, std::ssize(ontology.terms) - 1);
    } else if (tag == "name") {
        term.name = value;
    } else if (tag == "namespace") {
        term.aspect = value;
    } else if (tag == "is_a") {
        term.parents.push_back(value);
    } else if (tag == "relationship" && value.starts_with(part_of)) {
        term.parents.emplace_back(trim_whitespace(std::string_view(value).substr(part_of.size())));
    } else if (tag == "replaced_by") {
        term.replaced_by.push_back(value);
    } else if (tag == "is_obsolete") {
        term.obsolete = value == "true";
    }
}

[[nodiscard]] inline Ontology parse_obo(const std::filesystem::path& path) {
    Ontology ontology{.origin = path.string()};
    bool in_term = false;
    for_each_line(path, [&](std::string_view line, Index number) {
        line = trim_whitespace(line);
        if (line.starts_with('[')) {
            in_term = line.starts_with("[Term]");
            ontology.terms.resize(ontology.terms.size() + (in_term ? 1 : 0));
        } else if (const std::size_t colon = line.find(':');
                   in_term && colon != std::string_view::npos) {
            const std::string_view tag = trim_whitespace(line.substr(0, colon));
            if (tag == "id" || tag == "name") {
                require_utf8(line, ontology.origin, number);
            }
            read_obo_tag(tag, parse_obo_value(line.substr(colon + 1)), ontology);
        }
    });
    if (ontology.index_by_id.empty()) {
        throw InputError("{} has no [Term] with an id; give an OBO file, such as go-basic.obo",
                         ontology.origin);
    }
    return ontology;
}

} // namespace satl::detail
