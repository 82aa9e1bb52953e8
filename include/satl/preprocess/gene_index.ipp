#include <satl/preprocess/gene_index.hpp>

#include <memory_resource>

namespace satl {

SATL_INLINE std::string make_gene_key(std::string_view name) {
    constexpr std::string_view digits = "0123456789";
    const std::size_t dot = name.rfind('.');
    if (name.starts_with("ENS") && dot != std::string_view::npos && dot >= 15 &&
        name.find_first_not_of(digits, dot - 11) == dot &&
        name.find_first_not_of(digits, dot + 1) == std::string_view::npos) {
        name = name.substr(0, dot);
    }
    std::string key(name);
    std::ranges::replace_if(key, [](char c) { return c == '.' || c == '_'; }, '-');
    return key;
}

SATL_INLINE GeneIndex GeneIndex::of(const Dataset& data) {
    GeneIndex index{data.info().genes};
    if (!std::ranges::is_sorted(index.names)) {
        std::sort(index.names.begin(), index.names.end());
    }
    index.names.erase(std::unique(index.names.begin(), index.names.end()), index.names.end());
    for (; data.info().genes.empty() && index.size() < data.gene_count(); ++index.unnamed_columns) {
        index.names.push_back(data.gene_name(index.size()));
    }
    return index;
}

SATL_INLINE GeneMatch GeneIndex::match(const Dataset& data) const {
    require_comparable(data);
    GeneMatch result{std::vector<std::int32_t>(data.gene_count(), -1), Indices(size())};
    if (data.info().genes == names) {
        std::ranges::iota(result.gene_of_column, 0);
        std::ranges::fill(result.columns_per_gene, 1);
        return result;
    }
    // Matches the remaining genes and columns, and returns whether genes remain afterwards.
    const auto match_by = [&](const Names& gene_keys, const Names& column_keys) {
        std::pmr::monotonic_buffer_resource memory;
        std::pmr::unordered_map<std::string_view, std::int32_t> unmatched(gene_keys.size(),
                                                                          &memory);
        for (std::int32_t gene = 0; gene < size(); ++gene) {
            if (!result.has(gene)) {
                unmatched.try_emplace(gene_keys[gene], gene);
            }
        }
        for (Index column = 0; column < data.gene_count(); ++column) {
            const auto entry = unmatched.find(column_keys[column]);
            if (result.gene_of_column[column] < 0 && entry != unmatched.end()) {
                result.gene_of_column[column] = entry->second;
                ++result.columns_per_gene[entry->second];
            }
        }
        return result.found() < size();
    };
    const auto make_keys = [](Names keys) {
        std::ranges::transform(keys, keys.begin(), make_gene_key);
        return keys;
    };
    Names positions;
    for (Index column = 0; column < unnamed_columns; ++column) {
        positions.push_back(std::to_string(column + 1));
    }
    const Names& columns = unnamed_columns > 0 ? positions : data.info().genes;
    if (match_by(names, columns)) {
        match_by(make_keys(names), make_keys(columns));
    }
    return result;
}

SATL_INLINE Archive GeneIndex::save() const {
    Archive archive;
    archive.put("names", names);
    archive.put_integer("unnamed_columns", unnamed_columns);
    return archive;
}

SATL_INLINE void GeneIndex::require_comparable(const Dataset& data) const {
    if (unnamed_columns > 0 && data.gene_count() != unnamed_columns) {
        throw InputError("{} has {}, but the model was fitted on {} without names; give the "
                         "same columns in the same order",
                         data.info().origin, format_count(data.gene_count(), "column"),
                         unnamed_columns);
    }
    if (unnamed_columns <= 0 && data.info().genes.empty() && data.gene_count() > 0) {
        throw InputError("{} has no gene names, and the model matches genes by name; give them "
                         "in DatasetInfo::genes",
                         data.info().origin);
    }
}

} // namespace satl
