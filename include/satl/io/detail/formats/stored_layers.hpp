#pragma once

#include <satl/core/dataset.hpp>
#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/matrix/block_cache.hpp>
#include <satl/io/detail/matrix/csr_builder.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace satl::detail {

/// A matrix in an HDF5 file, opened but not read.
struct StoredLayer {
    RowSource source{};
    bool is_gene_major = false; ///< Whether the rows of `source` are genes.

    [[nodiscard]] Index cell_count() const { return is_gene_major ? source.cols() : source.rows(); }
    [[nodiscard]] Index gene_count() const { return is_gene_major ? source.rows() : source.cols(); }

    /// Tests the first nonzeros: about half of all scaled values are negative.
    [[nodiscard]] bool has_negative_values() const {
        constexpr Index sample_size = 20'000;
        const Index rows = source.rows();
        RowBlock block;
        while (block.rows() < rows && std::ssize(block.values) < sample_size) {
            source.read_rows(
                {block.rows(), std::min({block.rows() + 16, Index{1024}, rows - block.rows()})},
                block);
        }
        return std::ranges::any_of(block.values, [](double value) { return value < 0; });
    }

    /// Sets the matrix of `loaded`, whose `cells` and `genes` must be set.
    void load_into(LoadedMatrix& loaded, const ReadRequest& request) const {
        require_shape(request.origin(), cell_count(), gene_count());
        if (cell_count() != std::ssize(loaded.cells) ||
            (gene_count() != std::ssize(loaded.genes) && !loaded.genes.empty())) {
            request.throw_error(
                " has a matrix of {} and {}, but names {} and {}; the file is damaged, so "
                "write it again",
                format_count(cell_count(), "cell"), format_count(gene_count(), "gene"),
                loaded.cells.size(), loaded.genes.size());
        }
        const ReadOptions& options = request.options;
        // Ready features are read in one pass.
        const bool holds_features = options.kind == ValueKind::features || !options.obsm.empty();
        loaded.matrix = is_gene_major
                            ? transpose_in_memory(source, {request.origin(), options.memory_limit},
                                                  request.context)
                            : cache_if_compressed(source, holds_features ? 0 : options.cache_limit);
    }
};

/// By the names that ReadOptions::layer takes.
using StoredLayers = std::map<std::string, std::function<StoredLayer()>>;

inline constexpr const char* main_layer = "X";

/// The best substitute for an X that is scaled or absent.
[[nodiscard]] inline std::optional<std::string> find_unscaled_layer(const StoredLayers& layers,
                                                                    ValueKind kind) {
    const auto get_rank = [kind](const std::string& name) {
        const std::string key = make_column_key(name);
        const auto key_contains = [&](const char* part) { return key.contains(part); };
        if (key_contains("log") || key == "data") {
            return kind == ValueKind::counts ? 0 : 1;
        }
        if (name == "raw") {
            return 2;
        }
        const bool is_counts =
            !key_contains("scale") &&
            (key_contains("count") || key_contains("umi") || key_contains("raw"));
        return !is_counts || kind == ValueKind::log ? 0 : 3 + static_cast<int>(key == "counts");
    };
    Names names = get_keys(layers);
    std::ranges::stable_sort(
        names, [&](const auto& a, const auto& b) { return get_rank(a) > get_rank(b); });
    for (const std::string& name : names) {
        if (get_rank(name) > 0 && !layers.at(name)().has_negative_values()) {
            return name;
        }
    }
    return std::nullopt;
}

/// The layer to read. Empty only for a file without a matrix that is read as stored.
[[nodiscard]] inline std::optional<std::string> choose_layer(const StoredLayers& layers,
                                                             const ReadRequest& request) {
    const ReadOptions& options = request.options;
    if (!options.layer.empty()) {
        return request.resolve_name(get_keys(layers), options.layer, "layer");
    }
    const bool has_x = layers.contains(main_layer);
    if (has_x &&
        (options.kind == ValueKind::features || !layers.at(main_layer)().has_negative_values())) {
        return main_layer;
    }
    const char* const reason = has_x ? "X is scaled (it has negative values)" : "there is no X";
    std::optional<std::string> substitute = find_unscaled_layer(layers, options.kind);
    if (substitute && has_x && options.as_stored) {
        request.note("{}, so a transfer would read '{}'", reason, *substitute);
        return main_layer;
    }
    if (substitute) {
        request.note("{}, so '{}' is read; `layer` chooses another", reason, *substitute);
        return substitute;
    }
    if (options.as_stored) {
        request.note("{}, and no layer is known to hold counts", reason);
        return has_x ? std::optional<std::string>(main_layer) : std::nullopt;
    }
    if (layers.size() > static_cast<std::size_t>(has_x)) {
        request.throw_error(": {}; choose the counts with `layer`, from {}", reason,
                            format_list(get_keys(layers)));
    }
    if (has_x) {
        request.throw_scaled_values_error();
    }
    request.throw_error(
        " has no X and no layers; give a file with counts, or choose ready features with `obsm`");
}

/// The names besides X.
[[nodiscard]] inline Names list_other_layers(const StoredLayers& layers) {
    Names names = get_keys(layers);
    std::erase(names, main_layer);
    return names;
}

} // namespace satl::detail
