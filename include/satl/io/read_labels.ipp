#include <satl/io/read_labels.hpp>

#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/labels/label_list.hpp>
#include <satl/io/detail/labels/label_table.hpp>
#include <satl/io/detail/labels/table_join.hpp>
#include <satl/io/detail/unicode.hpp>
#include <satl/io/text_table.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>

namespace satl {

namespace detail {

/// The composed form (NFC), with plain spaces for no-break spaces.
[[nodiscard]] inline std::string normalize_label(std::string_view label, std::string_view origin) {
    std::optional<std::string> normalized = normalize_unicode(label);
    if (!normalized) {
        throw InputError("{}: the value {:?} is not valid UTF-8; save the file with that encoding",
                         origin, label);
    }
    constexpr std::string_view no_break_space = "\xc2\xa0";
    for (auto index = normalized->find(no_break_space); index != std::string::npos;
         index = normalized->find(no_break_space, index)) {
        normalized->replace(index, no_break_space.size(), " ");
    }
    return std::move(*normalized);
}

[[nodiscard]] inline Labels normalize_labels(Labels labels, std::string_view origin) {
    for (std::string& label : labels) {
        if (!is_ascii(label)) {
            label = normalize_label(label, origin);
        }
    }
    return labels;
}

[[nodiscard]] inline Labels read_file_column(const CellFile& file, const std::string& name) {
    return normalize_labels(file.column(name),
                            std::format("{}, column {}", file.data.info().origin, name));
}

/// For a table without a requested or conventional column name: its only non-key column.
[[nodiscard]] inline Index find_only_value_column(const LabelTable& table, const TableJoin& join,
                                                  const LabelRequest& request) {
    const Names& header = table.header();
    if (!request.column.empty() && !header.empty()) {
        table.throw_error(" has no column '{}'; it has {}", request.column,
                          format_list(header, 20));
    }
    Indices columns;
    for (Index column = 0; column < table.width(); ++column) {
        if (!join.is_key_column(column) && !table.is_empty_column(column)) {
            columns.push_back(column);
        }
    }
    // An index column is the value column only in a table such as Loupe's barcode,id.
    const bool has_choice = columns.size() > 1;
    std::erase_if(columns, [&](Index column) {
        const std::string_view name = table.get_column_name(column);
        return !header.empty() && is_index_header(name) && (has_choice || column == 0);
    });
    if (columns.size() != 1) {
        table.throw_error("{}{}; name the one to use '{}', or select it with `{}`",
                          columns.empty() ? " has no column of values" : " has several columns",
                          header.empty() ? "" : " (" + format_list(header, 20) + ")",
                          request.usual_columns.empty() ? "label" : request.usual_columns.front(),
                          request.column_option);
    }
    return columns.front();
}

[[nodiscard]] inline Labels read_label_table(const CellFile& file, const LabelRequest& request,
                                             const Context& context) {
    TextTable text = read_text_table(request.from);
    if (text.rows.empty()) {
        throw InputError("{} is empty; give a table of cell and label", request.from);
    }
    const Names value_names =
        request.column.empty() ? request.usual_columns : Names{request.column};
    Names header_names = request.usual_columns;
    header_names.append_range(request.column.empty() ? Names{} : value_names);
    const auto has_one_value = [](const TextRow& row) {
        return std::all_of(row.fields.begin() + 1, row.fields.end(),
                           std::mem_fn(&std::string::empty));
    };
    if (text.width == 1 || std::ranges::all_of(text.rows, has_one_value)) {
        return read_label_list(text, request.from, header_names, file.data);
    }
    // A list of labels that contain spaces looks like a space-separated table, without keys.
    const bool is_space_separated = text.separator == ' ';
    const auto read_as_list = [&] {
        return read_label_list(read_text_table(request.from, "\t"), request.from, header_names,
                               file.data);
    };
    if (is_space_separated && request.clusters.empty() && !has_distinct_column(text)) {
        return read_as_list();
    }
    LabelTable table(std::move(text), request.from, header_names);
    if (table.rows().empty()) {
        table.throw_error(" has a header but no rows; give a table of cell and label");
    }
    TableJoin join(table, table.find_named_column(value_names), file, request.clusters);
    if (is_space_separated && !join.has_matches()) {
        return read_as_list();
    }
    const std::optional<Index> named_column = table.find_named_column(value_names);
    if (named_column && request.column.empty() && table.header().size() > 2) {
        context.note("{}: reading the column {}.", request.from, table.header()[*named_column]);
    }
    return join.read_values(
        named_column ? *named_column : find_only_value_column(table, join, request), context);
}

[[nodiscard]] inline Labels read_default_column(const CellFile& file, const Names& default_names,
                                                const Context& context) {
    const Names names = file.column_names();
    const std::string& origin = file.data.info().origin;
    for (const std::string& name : default_names) {
        if (const auto column = find_column(names, name)) {
            if (name != default_names.front()) {
                context.note("{}: the labels are its column {}.", origin, names[*column]);
            }
            return read_file_column(file, names[*column]);
        }
    }
    if (!names.empty() && !default_names.empty()) {
        context.note("{} has no column such as {}; its columns are {}.", origin,
                     default_names.front(), format_list(names, 20));
    }
    return Labels(file.data.cell_count());
}

} // namespace detail

SATL_INLINE Names get_label_column_names() {
    // Where the Single Cell Portal has cell_type__ontology_label, cell_type holds ontology ids.
    return {"label",      "cell_type__ontology_label", "cell_type",  "cell_ontology_class",
            "cell_types", "cell_type__custom",         "cell_label", "labels",
            "annotation", "seurat_annotations"};
}

SATL_INLINE Names get_cluster_column_names() {
    return {"cluster", "clusters", "cluster_id", "seurat_clusters",
            "leiden",  "louvain",  "graph-based"};
}

SATL_INLINE Names get_batch_column_names() {
    return {"batch",      "batch_id",    "donor",        "donor_id",   "patient",
            "patient_id", "individual",  "subject",      "subject_id", "sample",
            "sample_id",  "sample_name", "biosample_id", "orig.ident", "library_id"};
}

SATL_INLINE Labels read_labels(const CellFile& file, const LabelRequest& request,
                               const Context& context) {
    const std::string& from = request.from.empty() ? request.column : request.from;
    if (from.empty()) {
        return detail::read_default_column(file, request.usual_columns, context);
    }
    if (from == "none") {
        return Labels(file.data.cell_count());
    }
    const Names names = file.column_names();
    if (const auto column = detail::find_column(names, from)) {
        return detail::read_file_column(file, names[*column]);
    }
    if (std::error_code ignored_error; !std::filesystem::exists(request.from, ignored_error)) {
        throw InputError("'{}' is neither a file nor a column of {}, which has {}", from,
                         file.data.info().origin,
                         names.empty() ? "no annotations" : format_list(names, 20));
    }
    if (!request.clusters.empty() && std::ssize(request.clusters) != file.data.cell_count()) {
        throw InputError("`clusters` must have one value for each of {}, got {}",
                         format_count(file.data.cell_count(), "cell"), request.clusters.size());
    }
    return detail::normalize_labels(detail::read_label_table(file, request, context), from);
}

SATL_INLINE Labels read_default_batches(const CellFile& file, const Context& context) {
    constexpr Index min_mean_batch_size = 5;
    const Names names = file.column_names();
    for (const std::string& name : get_batch_column_names()) {
        const auto column = detail::find_column(names, name);
        if (!column) {
            continue;
        }
        Labels batches = detail::read_file_column(file, names[*column]);
        const Index count = encode_categories(batches).count();
        if (count >= 2 && count * min_mean_batch_size <= file.data.cell_count()) {
            context.note("{}: its column {} gives {} batches; set `batch` to another column, or to "
                         "none.",
                         file.data.info().origin, names[*column], count);
            return batches;
        }
    }
    return {};
}

SATL_INLINE LabelMapping read_label_mapping(const std::filesystem::path& path) {
    detail::LabelTable table(read_text_table(path, "\t;,|"), path.string(), {"from", "to"});
    if (table.width() < 2) {
        table.throw_error(" does not have two columns; a label map has the header 'from,to' and "
                          "rows such as 'PP,gamma'");
    }
    const Index from_column = table.find_named_column({"from"}).value_or(0);
    const Index to_column = table.find_named_column({"to"}).value_or(from_column == 1 ? 0 : 1);
    std::map<std::string, Names> types_by_label;
    for (const TextRow& row : table.rows()) {
        const std::string from = detail::normalize_label(row[from_column], table.origin());
        const std::string to = detail::normalize_label(row[to_column], table.origin());
        if (from.empty() || to.empty()) {
            continue;
        }
        Names& types = types_by_label[from];
        if (!std::ranges::contains(types, make_label_key(to), make_label_key)) {
            types.push_back(to);
        }
    }
    LabelMapping mapping;
    for (const auto& [label, types] : types_by_label) {
        if (types.size() == 1) {
            mapping.renames[label] = types.front();
        } else {
            mapping.coarse_labels[label] = types;
        }
    }
    return mapping;
}

SATL_INLINE std::map<std::string, std::string> read_label_map(const std::filesystem::path& path) {
    LabelMapping mapping = read_label_mapping(path);
    if (!mapping.coarse_labels.empty()) {
        const auto& [label, types] = *mapping.coarse_labels.begin();
        throw InputError("{}: '{}' is mapped to several types ({}); keep one of the rows, or call "
                         "read_label_mapping for coarse labels",
                         path.string(), label, format_list(types));
    }
    return std::move(mapping.renames);
}

SATL_INLINE std::map<std::string, std::string>
find_unused_entries(std::map<std::string, std::string> label_map, const Labels& labels) {
    if (label_map.empty()) {
        return label_map;
    }
    std::set<std::string> keys;
    for (const auto label : std::unordered_set<std::string_view>(labels.begin(), labels.end())) {
        keys.insert(make_label_key(label));
    }
    std::erase_if(label_map,
                  [&](const auto& entry) { return keys.contains(make_label_key(entry.first)); });
    return label_map;
}

} // namespace satl
