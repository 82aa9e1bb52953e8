#pragma once

#include <satl/core/cell_matrix.hpp>
#include <satl/core/indices.hpp>
#include <satl/io/detail/formats/anndata_frame.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/stored_layers.hpp>
#include <satl/io/detail/hdf5/stored_matrix.hpp>

#include <algorithm>
#include <format>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace satl::detail {

[[nodiscard]] inline StoredLayer open_anndata_matrix(const h5::Node& element) {
    if (!element.is_group()) {
        return {h5::open_dense_matrix(element)};
    }
    const std::string old_format = h5::read_text_attribute(element, "h5sparse_format");
    const std::string format = old_format.empty()
                                   ? h5::read_text_attribute(element, "encoding-type")
                                   : old_format + "_matrix";
    if (format != "csr_matrix" && format != "csc_matrix") {
        throw_unsupported_encoding(element);
    }
    const Integers shape =
        h5::Values(element.attribute(old_format.empty() ? "shape" : "h5sparse_shape"))
            .read_integers();
    if (shape.size() != 2) {
        element.throw_error("does not have two dimensions");
    }
    require_shape(element.format_location(), shape[0], shape[1]);
    const bool is_gene_major = format == "csc_matrix";
    return {
        h5::open_sparse_matrix(element, shape[is_gene_major ? 1 : 0], shape[is_gene_major ? 0 : 1]),
        is_gene_major};
}

/// anndata 0.12 writes an absent element as a dataset without values.
[[nodiscard]] inline std::optional<h5::Node> find_element(const h5::Node& root,
                                                          const std::string& name) {
    std::optional<h5::Node> element = root.find(name);
    return element && h5::read_text_attribute(*element, "encoding-type") != "null" ? element
                                                                                   : std::nullopt;
}

[[nodiscard]] inline StoredLayers list_anndata_layers(const h5::Node& root) {
    StoredLayers layers;
    const auto add = [&](const std::string& name, const std::string& path) {
        if (const auto element = find_element(root, path)) {
            // Opening reads all offsets, and the chosen layer is opened for a test and for its use.
            layers[name] = [element, layer = std::optional<StoredLayer>{}]() mutable {
                if (!layer) {
                    layer = open_anndata_matrix(*element);
                }
                return *layer;
            };
        }
    };
    const std::optional<h5::Node> group = root.find("layers");
    add("raw", "raw/X");
    add("raw", "raw.X");
    add(main_layer, "X");
    if (group) {
        for (const auto& [name, member] : list_dict_entries(*group)) {
            add(layers.contains(name) ? "layers/" + name : name, "layers/" + member);
        }
    }
    return layers;
}

/// An entry of obsm: a matrix, a data frame, or before anndata 0.7 a field of one dataset.
[[nodiscard]] inline StoredLayer open_embedding(const h5::Node& obsm, const std::string& name) {
    Matrix features;
    if (!obsm.is_group()) {
        const h5::Values values(obsm, name);
        const std::vector<double> numbers = values.read_numbers<double>();
        const Index rows = values.shape().empty() ? 1 : std::max<Index>(1, values.shape().front());
        features = Eigen::Map<const Matrix>(numbers.data(), rows, std::ssize(numbers) / rows);
    } else if (obsm[name].find_attribute("column-order") || obsm[name].find_attribute("df:index")) {
        for (const std::string& column : read_frame_layout(obsm[name]).column_members) {
            const h5::Node element = obsm[name][column];
            if (element.is_group() || element.find_attribute("categories")) {
                throw InputError("{} is not plain numbers; choose another entry",
                                 element.format_location());
            }
            const std::vector<double> numbers = h5::Values(element).read_numbers<double>();
            if (features.cols() > 0 && features.rows() != std::ssize(numbers)) {
                element.throw_error("has another length than the columns before it");
            }
            features.conservativeResize(std::ssize(numbers), features.cols() + 1);
            std::copy(numbers.begin(), numbers.end(), features.col(features.cols() - 1).begin());
        }
    } else {
        return open_anndata_matrix(obsm[name]);
    }
    return {{features.rows(), features.cols(),
             [features](RowRange range, RowBlock& block) { read_rows(features, range, block); }}};
}

/// CELLxGENE sets the genes that it marks as `feature_is_filtered` to zero in X.
[[nodiscard]] inline Indices find_zeroed_genes(const AnnDataFrame& var) {
    const auto column = var.columns.find("feature_is_filtered");
    const Labels flags = column != var.columns.end() ? column->second() : Labels{};
    return indices_where(std::ssize(flags), [&](Index gene) {
        return flags[gene] == "1" || to_lower_case(flags[gene]) == "true";
    });
}

/// The elements of an AnnData object, in a file or in memory.
struct AnnDataElements {
    AnnDataFrame obs{};
    std::function<AnnDataFrame()> read_var{};
    std::function<AnnDataFrame()> read_raw_var{}; ///< Empty if there is no such frame.
    StoredLayers layers{};
    StoredLayers embeddings{};
};

/// Sets the genes of `loaded`, and returns the layer that has them.
[[nodiscard]] inline std::optional<std::string>
select_layer_and_genes(const AnnDataElements& elements, LoadedMatrix& loaded,
                       const ReadRequest& request) {
    const StoredLayers& layers = elements.layers;
    std::optional<std::string> layer = choose_layer(layers, request);
    const auto& raw_var = elements.read_raw_var;
    AnnDataFrame var = layer == "raw" && raw_var ? raw_var() : elements.read_var();
    if (layer == main_layer) {
        loaded.zeroed_genes = find_zeroed_genes(var);
    }
    const ReadOptions& options = request.options;
    if (!loaded.zeroed_genes.empty() && options.layer.empty() && raw_var &&
        layers.contains("raw") &&
        (options.kind == ValueKind::automatic || options.kind == ValueKind::counts)) {
        request.note("feature_is_filtered marks {} as zeroed in X, so 'raw' is read; `layer` "
                     "chooses another",
                     format_count(std::exchange(loaded.zeroed_genes, {}).size(), "gene"));
        layer = "raw";
        var = raw_var();
    }
    loaded.genes = std::move(var.index);
    loaded.gene_columns = std::move(var.columns);
    return layer;
}

[[nodiscard]] inline LoadedMatrix load_anndata(AnnDataElements elements,
                                               const ReadRequest& request) {
    const StoredLayers& layers = elements.layers;
    LoadedMatrix loaded{.format = "AnnData .h5ad",
                        .cells = std::move(elements.obs.index),
                        .cell_columns = std::move(elements.obs.columns),
                        .embeddings = get_keys(elements.embeddings),
                        .layers = list_other_layers(layers)};
    if (!request.options.obsm.empty()) {
        const std::string name =
            request.resolve_name(loaded.embeddings, request.options.obsm, "obsm entry");
        elements.embeddings.at(name)().load_into(loaded, request);
        for (Index i = 1; i <= loaded.matrix.cols(); ++i) {
            loaded.genes.push_back(std::format("{}_{}", name, i));
        }
        loaded.kind = ValueKind::features;
        return loaded;
    }
    if (const auto layer = select_layer_and_genes(elements, loaded, request)) {
        layers.at (*layer)().load_into(loaded, request);
    } else {
        loaded.matrix = {std::ssize(loaded.cells), std::ssize(loaded.genes),
                         [](RowRange range, RowBlock& block) {
                             block.offsets.insert(block.offsets.end(), range.count,
                                                  std::ssize(block.values));
                         }};
    }
    return loaded;
}

[[nodiscard]] inline LoadedMatrix load_h5ad(const h5::Node& root, const ReadRequest& request) {
    AnnDataElements elements{.obs = read_anndata_frame(root["obs"], root),
                             .read_var = [&] { return read_anndata_frame(root["var"], root); },
                             .layers = list_anndata_layers(root)};
    if (const auto raw_var = root.find(root.find("raw.var") ? "raw.var" : "raw/var")) {
        elements.read_raw_var = [&root, raw_var] { return read_anndata_frame(*raw_var, root); };
    }
    if (const auto obsm = root.find("obsm")) {
        for (const auto& [name, member] : list_dict_entries(*obsm)) {
            elements.embeddings[name] = [obsm, member] { return open_embedding(*obsm, member); };
        }
    }
    return load_anndata(std::move(elements), request);
}

} // namespace satl::detail
