#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>
#include <satl/explain/gene_sets.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace satl {

inline constexpr std::string_view biological_process = "biological_process";

/// Terms and their `is_a` and `part_of` links.
struct Ontology {
    struct Term {
        std::string id{};
        std::string name{};
        std::string aspect{}; ///< The namespace, such as "biological_process"; may be empty.
        Names parents{};
        Names replaced_by{};
        bool obsolete = false;
    };

    std::vector<Term> terms{};
    std::unordered_map<std::string, Index> index_by_id{}; ///< Includes alternative ids.
    std::string origin{};
};

/// Reads an OBO file, gzipped or not, such as go-basic.obo.
[[nodiscard]] Ontology read_obo(const std::filesystem::path& path);

/// Reads GMT, or GAF with its `ontology`. The first lines show which it is.
[[nodiscard]] GeneSets read_gene_sets(const std::filesystem::path& path,
                                      const std::optional<Ontology>& ontology = {},
                                      std::string_view aspect = biological_process,
                                      const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/gene_sets.ipp>
#endif
