#pragma once

#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/stored_layers.hpp>
#include <satl/io/detail/hdf5/stored_matrix.hpp>

#include <format>
#include <string>

namespace satl::detail {

/// The root groups that hold a Cell Ranger matrix: `matrix`, or before version 3 one per genome.
[[nodiscard]] inline Names list_tenx_matrices(const h5::Node& root) {
    Names names = root.members();
    std::erase_if(names, [&](const std::string& name) { return !root.find(name + "/barcodes"); });
    return names;
}

[[nodiscard]] inline LoadedMatrix load_tenx_h5(const h5::Node& root, const ReadRequest& request) {
    const Names genomes = list_tenx_matrices(root);
    const bool is_version_3 = root.find("matrix/features").has_value();
    const std::string& requested = request.options.genome;
    if (!is_version_3 && requested.empty() && genomes.size() > 1) {
        request.throw_error(" holds several genomes; choose one with `genome`, from {}",
                            format_list(genomes));
    }
    const h5::Node group =
        root[is_version_3        ? "matrix"
             : requested.empty() ? genomes.front()
                                 : request.resolve_name(genomes, requested, "genome")];
    LoadedMatrix loaded{
        .format = is_version_3 ? "10x .h5 (version 3)" : "10x .h5 (version 2)",
        .cells = h5::Values(group["barcodes"]).read_texts(),
        .genes = h5::Values(group[is_version_3 ? "features/name" : "gene_names"]).read_texts()};
    loaded.requires_one_genome = true;
    const auto add = [&](const std::string& name, const std::string& path) {
        if (const auto column = group.find(path)) {
            loaded.gene_columns[name] = [column] { return h5::Values(*column).read_texts(); };
        }
    };
    for (const char* const name : {"id", "name", "feature_type", "genome", "gene_id"}) {
        add(name, std::format("features/{}", name));
    }
    add("id", "genes");
    add("name", "gene_names");
    if (!is_version_3) {
        loaded.gene_columns["genome"] = make_lazy_column(Labels(loaded.genes.size(), group.path()));
    }
    if (const auto probe_gene_names = group.find("features/gene_name")) {
        loaded.genes = h5::Values(*probe_gene_names).read_texts();
    }
    const Integers shape = h5::Values(group["shape"]).read_integers();
    if (shape.size() != 2) {
        group.throw_error("does not have two dimensions");
    }
    require_shape(group.format_location(), shape[1], shape[0]);
    StoredLayer{h5::open_sparse_matrix(group, shape[1], shape[0])}.load_into(loaded, request);
    return loaded;
}

} // namespace satl::detail
