#include <satl/io/gene_sets.hpp>

#include <satl/io/detail/gene_sets/gaf.hpp>
#include <satl/io/detail/gene_sets/gmt.hpp>
#include <satl/io/detail/gene_sets/obo.hpp>
#include <satl/io/detail/text/text_source.hpp>

namespace satl {

SATL_INLINE Ontology read_obo(const std::filesystem::path& path) { return detail::parse_obo(path); }

SATL_INLINE GeneSets read_gene_sets(const std::filesystem::path& path,
                                    const std::optional<Ontology>& ontology,
                                    std::string_view aspect, const Context& context) {
    detail::TextSource source(path);
    const std::string_view start = trim_whitespace(source.peek(detail::TextSource::prefix_bytes));
    if (start.starts_with("format-version:") || start.starts_with("[Term]")) {
        throw InputError("{} is an ontology, which names no genes; give it as `ontology`, and a "
                         "GAF file as the gene sets",
                         path.string());
    }
    // Every GAF row names a taxon in a field of its own.
    if (!start.starts_with('!') && start.find("\ttaxon:") == std::string_view::npos &&
        start.find("\t\"taxon:") == std::string_view::npos) {
        return detail::read_gmt(path);
    }
    if (!ontology) {
        throw InputError("{} is a GAF file, which needs its ontology; give an OBO file, such as "
                         "go-basic.obo, as `ontology`",
                         path.string());
    }
    return detail::read_gaf(path, *ontology, aspect, context);
}

} // namespace satl
