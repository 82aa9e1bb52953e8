#include <satl/io/gene_patterns.hpp>

#include <satl/io/cell_file.hpp>
#include <satl/io/detail/text/regex.hpp>

#include <optional>
#include <set>
#include <string>

namespace satl {

SATL_INLINE Names expand_mitochondrial_genes(const Names& entries,
                                             std::span<const CellFile* const> files,
                                             const Context& context) {
    // An entry stays in the list: a file for a later prediction may have a gene of that name.
    std::set<std::string> genes(entries.begin(), entries.end());
    Names unmatched;
    for (const std::string& entry : entries) {
        std::optional<detail::Regex> regex;
        if (entry.find_first_of("^$*+?[(|\\") != std::string::npos) {
            regex.emplace(entry, "mitochondrial_genes");
        }
        const auto matches = [&](const std::string& name) {
            return name == entry || (regex && regex->search(name));
        };
        bool has_match = false;
        for (const CellFile* const file : files) {
            const Names& names = file->data.info().genes;
            for (std::size_t i = 0; i < names.size(); ++i) {
                if (matches(names[i]) ||
                    (i < file->gene_ids.size() && matches(file->gene_ids[i]))) {
                    genes.insert(names[i]);
                    has_match = true;
                }
            }
        }
        if (!has_match) {
            unmatched.push_back(entry);
        }
    }
    if (!unmatched.empty()) {
        context.note("No gene matches {} in `mitochondrial_genes`.", format_list(unmatched));
    }
    return {genes.begin(), genes.end()};
}

} // namespace satl
