#pragma once

#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/formats/name_columns.hpp>
#include <satl/io/detail/formats/stored_layers.hpp>
#include <satl/io/detail/hdf5/stored_matrix.hpp>

#include <array>
#include <charconv>
#include <cstdint>
#include <cwchar>

#include <locale>
#include <string>
#include <string_view>

namespace satl::detail {

/// Loom before version 3 writes a non-ASCII character as an XML reference, such as "&#239;".
[[nodiscard]] inline std::string decode_xml_references(std::string text) {
    for (auto position = text.find("&#"); position != std::string::npos;
         position = text.find("&#", position + 1)) {
        std::uint32_t number = 0;
        const char* const end =
            std::from_chars(text.data() + position + 2, text.data() + text.size(), number).ptr;
        const char32_t character = number;
        const char32_t* replacement = nullptr;
        std::array<char8_t, 4> bytes{};
        char8_t* written = nullptr;
        std::mbstate_t state{};
        if (*end == ';' && number != 0 &&
            std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic())
                    .out(state, &character, &character + 1, replacement, bytes.begin(), bytes.end(),
                         written) == std::codecvt_base::ok) {
            text.replace(position, end + 1 - (text.data() + position),
                         std::string(bytes.data(), written));
        }
    }
    return text;
}

[[nodiscard]] inline LazyColumns list_loom_attributes(const h5::Node& group) {
    LazyColumns columns;
    for (const std::string& name : group.members()) {
        const h5::Node attribute = group[name];
        // SCope stores embeddings and regulons as compound datasets.
        if (!attribute.is_group() && attribute.shape().size() == 1 &&
            h5::list_members_or_fields(attribute).empty()) {
            columns[name] = [attribute] {
                Labels texts = h5::Values(attribute).read_texts();
                for (std::string& text : texts) {
                    text = decode_xml_references(std::move(text));
                }
                return texts;
            };
        }
    }
    return columns;
}

[[nodiscard]] inline LoadedMatrix load_loom(const h5::Node& root, const ReadRequest& request) {
    StoredLayers layers;
    const auto add = [&](const std::string& name, const h5::Node& matrix) {
        layers[name] = [matrix] { return StoredLayer{h5::open_dense_matrix(matrix), true}; };
    };
    const auto group = root.find("layers");
    for (const std::string& name : group ? group->members() : Names{}) {
        add(name, (*group)[name]);
    }
    add(main_layer, root["matrix"]);
    LoadedMatrix loaded{.format = "loom",
                        .cell_columns = list_loom_attributes(root["col_attrs"]),
                        .gene_columns = list_loom_attributes(root["row_attrs"]),
                        .layers = list_other_layers(layers)};
    // Loom has no index. anndata writes its own as an attribute of any name.
    loaded.cells = read_first_column(loaded.cell_columns, cell_name_columns, are_mostly_distinct);
    if (loaded.cells.empty() || are_row_numbers(loaded.cells)) {
        if (Names names = read_first_distinct_column(loaded.cell_columns); !names.empty()) {
            loaded.cells = std::move(names);
        }
    }
    loaded.genes = read_first_column(loaded.gene_columns, gene_symbol_columns);
    if (loaded.genes.empty()) {
        loaded.genes = read_first_column(loaded.gene_columns, gene_id_columns);
    }
    if (loaded.genes.empty()) {
        loaded.genes = read_first_distinct_column(loaded.gene_columns);
    }
    const StoredLayer layer = layers.at(choose_layer(layers, request).value_or(main_layer))();
    require_shape(request.origin(), layer.cell_count(), layer.gene_count());
    if (loaded.cells.empty()) {
        h5::require_plausible_size(root, static_cast<double>(layer.cell_count()));
        loaded.cells.resize(layer.cell_count());
    }
    layer.load_into(loaded, request);
    return loaded;
}

} // namespace satl::detail
