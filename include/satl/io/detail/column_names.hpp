#pragma once

#include <satl/core/labels.hpp>
#include <satl/core/text.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/unicode.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace satl::detail {

/// Column names with equal keys differ only in case, spaces, hyphens, dots or underscores.
[[nodiscard]] inline std::string make_column_key(std::string_view name) {
    // make_label_key also folds Unicode's spaces and dashes, but is too slow for every gene name.
    std::string key = is_ascii(name) ? to_lower_case(name) : make_label_key(name);
    std::erase_if(key, [](char character) {
        return character == ' ' || character == '.' || character == '-' || character == '_' ||
               character == '\t' || character == '\r' || character == '\n';
    });
    return key;
}

/// `keys` has a space before and after each key.
[[nodiscard]] inline bool is_listed_column_name(std::string_view keys, std::string_view name) {
    const std::string key = make_column_key(name);
    for (auto index = keys.find(key, 1); !key.empty() && index != std::string_view::npos;
         index = keys.find(key, index + 1)) {
        if (keys[index - 1] == ' ' && keys[index + key.size()] == ' ') {
            return true;
        }
    }
    return false;
}

[[nodiscard]] inline bool is_cell_id_header(std::string_view name) {
    return is_listed_column_name(
        " cell cells cellid cellids cellname cellnames obsnames barcode barcodes "
        "cellbarcode cellbarcodes ",
        name);
}

[[nodiscard]] inline bool is_gene_id_header(std::string_view name) {
    return is_listed_column_name(
        " gene genes geneid geneids genename genenames varnames symbol genesymbol "
        "genesymbols feature features featureid featurename ensembl ensemblid "
        "ensemblgeneid accession ",
        name);
}

/// A generic header of an index column, which identifies neither cells nor genes.
[[nodiscard]] inline bool is_index_header(std::string_view name) {
    return make_column_key(name).empty() ||
           is_listed_column_name(" id name names index rownames unnamed:0 ", name);
}

[[nodiscard]] inline bool is_cluster_header(std::string_view name) {
    return is_listed_column_name(" cluster clusters clusterid leiden louvain seuratclusters ",
                                 name);
}

/// Conventional cell annotations, which are not genes even if their values are numeric.
[[nodiscard]] inline bool is_cell_annotation_header(std::string_view name) {
    return is_cluster_header(name) ||
           is_listed_column_name(
               " label labels celltype celltypes celllabel annotation assignedcluster split "
               "batch donor sample patient individual subject replicate condition plate "
               "batchid donorid sampleid samplename patientid subjectid biosampleid libraryid "
               "origident ngenes ncounts numi ncountrna nfeaturerna percentmt percentmito "
               "totalcounts ngenesbycounts pctcountsmt ",
               name);
}

/// Conventional gene annotations, as featureCounts and RSEM write them.
[[nodiscard]] inline bool is_gene_annotation_header(std::string_view name) {
    return is_gene_id_header(name) ||
           is_listed_column_name(" chr chromosome start end strand length effectivelength "
                                 "genelength entrez entrezid ",
                                 name);
}

/// The feature type or modality of gene expression.
[[nodiscard]] inline bool is_rna_modality(std::string_view name) {
    return is_listed_column_name(" geneexpression gex rna ", name);
}

/// False for a biotype such as "lncRNA", and for an unknown name.
[[nodiscard]] inline bool is_non_rna_modality(std::string_view name) {
    return is_listed_column_name(
        " peaks atac antibodycapture adt cite prot protein hto airr tcr bcr "
        "crisprguidecapture grna multiplexingcapture antigencapture motifs ",
        name);
}

/// The index of `name` in `names`, else that of the only entry with the same column key.
[[nodiscard]] inline std::optional<Index> find_column(std::span<const std::string> names,
                                                      std::string_view name) {
    auto match = std::ranges::find(names, name);
    const auto has_same_key = [key = make_column_key(name)](const std::string& candidate) {
        return make_column_key(candidate) == key;
    };
    if (match == names.end() && std::ranges::count_if(names, has_same_key) == 1) {
        match = std::ranges::find_if(names, has_same_key);
    }
    return match != names.end() ? std::optional(match - names.begin()) : std::nullopt;
}

} // namespace satl::detail
