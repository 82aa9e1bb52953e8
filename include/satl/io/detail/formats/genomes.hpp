#pragma once

#include <satl/core/labels.hpp>
#include <satl/core/text.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/axis_names.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace satl::detail {

/// Removes `genome` and its underscores from the start of `name` (Cell Ranger: "mm10___Actb") or
/// from its end (Parse: "Actb_mm10").
[[nodiscard]] inline std::string remove_genome_affix(const std::string& name,
                                                     const std::string& genome) {
    if (name.size() <= genome.size() + 1 || genome.empty()) {
        return name;
    }
    if (name.starts_with(genome) && name[genome.size()] == '_') {
        return name.substr(std::min(name.find_first_not_of('_', genome.size()), name.size() - 1));
    }
    const std::size_t stem_size = name.size() - genome.size() - 1;
    return name.ends_with(genome) && name[stem_size] == '_' ? name.substr(0, stem_size) : name;
}

[[nodiscard]] inline bool is_assembly_name(std::string_view name) {
    // Drop-seq's mixed reference uses the species' names.
    return name == "HUMAN" || name == "MOUSE" ||
           (std::ranges::any_of(name, is_digit) &&
            is_listed_column_name(" hg mm rn dm ce grch grcm grcz danrer galgal ",
                                  get_alphabetic_prefix(name)));
}

/// The genome of each gene, from the prefix that a multi-genome reference gives all ids. Empty
/// unless every id has one, and most are assembly names or precede a known kind of gene id.
[[nodiscard]] inline Labels infer_genomes(const Names& ids) {
    Labels genomes;
    Index evidence_count = 0;
    for (const std::string& id : ids) {
        const std::size_t length = id.find('_');
        if (length == std::string::npos || length == 0) {
            return {};
        }
        const std::string& genome = genomes.emplace_back(id, 0, length);
        evidence_count += static_cast<Index>(is_assembly_name(genome) ||
                                             is_gene_id(remove_genome_affix(id, genome)));
    }
    constexpr Index max_genome_count = 4;
    return 2 * evidence_count > std::ssize(ids) &&
                   encode_categories(genomes).count() <= max_genome_count
               ? genomes
               : Labels{};
}

} // namespace satl::detail
