#pragma once

#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/anndata_frame.hpp>
#include <satl/io/detail/formats/h5ad.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

namespace satl::detail {

/// The modality that is named as RNA, else the only one that is not named as something else.
[[nodiscard]] inline std::string find_rna_modality(const Names& modalities,
                                                   const ReadRequest& request) {
    if (const auto match = std::ranges::find_if(modalities, is_rna_modality);
        match != modalities.end()) {
        return *match;
    }
    Names matches = modalities;
    std::erase_if(matches, is_non_rna_modality);
    const auto mentions_rna = [](const std::string& name) {
        const std::string key = make_column_key(name);
        return key.contains("rna") && !key.contains("grna");
    };
    if (std::ranges::any_of(matches, mentions_rna)) {
        std::erase_if(matches, std::not_fn(mentions_rna));
    }
    if (matches.size() != 1) {
        request.throw_error(
            " has no modality named rna, only {}; write the gene expression in Python with "
            "mudata.read_h5mu(FILE)[MODALITY].write_h5ad(\"cells.h5ad\")",
            format_list(modalities));
    }
    request.note("the modality {} is read as RNA", matches.front());
    return matches.front();
}

/// The RNA modality of a MuData file, with the annotations of the container added to its own.
[[nodiscard]] inline LoadedMatrix load_h5mu(const h5::Node& root, const ReadRequest& request) {
    const std::string modality = find_rna_modality(root["mod"].members(), request);
    LoadedMatrix loaded = load_h5ad(root["mod"][modality], request);
    loaded.format = "MuData .h5mu, modality " + modality;
    const auto obs = root.find("obs");
    const auto map = root.find("obsmap/" + modality);
    if (!obs || !map) {
        return loaded;
    }
    for (auto& [name, read] : read_anndata_frame(*obs, root).columns) {
        loaded.cell_columns.try_emplace(
            name, [read_global = std::move(read), map = *map, count = std::ssize(loaded.cells)] {
                Labels values = read_global();
                // For each cell of the container, its one-based row in the modality, or 0.
                const Integers rows = h5::Values(map).read_integers();
                Labels labels(count);
                for (std::size_t i = 0; i < rows.size(); ++i) {
                    if (rows[i] > count || i >= values.size()) {
                        map.throw_error("refers to a cell that does not exist");
                    }
                    if (rows[i] > 0) {
                        labels[rows[i] - 1] = std::move(values[i]);
                    }
                }
                return labels;
            });
    }
    return loaded;
}

} // namespace satl::detail
