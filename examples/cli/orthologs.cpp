#include "orthologs.hpp"

#include "console.hpp"

#include <satl/io/orthologs.hpp>

namespace satl::cli {
namespace {

GeneNames get_gene_names(const Input& input) {
    const auto& counts = input.species.counts;
    return counts ? GeneNames{counts->info().genes}
                  : GeneNames{input.file.data.info().genes, input.file.gene_ids};
}

} // namespace

std::optional<Orthologs> read_gene_pairs(const FitArguments& arguments, const Input& source,
                                         const Input& target, const Context& context) {
    if (arguments.orthologs.empty()) {
        return std::nullopt;
    }
    if (arguments.method != "discover") {
        context.note(
            "With --method {}, orthologs serve only to infer anchors where labels are too few.",
            arguments.method);
    }
    Orthologs orthologs = arguments.orthologs == "names"
                              ? pair_names(get_gene_names(source), get_gene_names(target))
                              : pair_genes(read_orthologs(arguments.orthologs),
                                           get_gene_names(source), get_gene_names(target));
    print_line(format_ortholog_summary(orthologs));
    return orthologs;
}

} // namespace satl::cli
