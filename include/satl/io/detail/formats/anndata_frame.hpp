#pragma once

#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/values.hpp>

#include <cstdint>
#include <format>
#include <map>
#include <span>
#include <string>

namespace satl::detail {

[[noreturn]] inline void throw_unsupported_encoding(const h5::Node& element) {
    throw InputError("{} has the encoding '{}' {}, which satl does not read here; store it as a "
                     "plain array, or write the file with an older anndata",
                     element.format_location(), h5::read_text_attribute(element, "encoding-type"),
                     h5::read_text_attribute(element, "encoding-version"));
}

[[nodiscard]] inline Labels decode_categories(const h5::Values& codes, const Names& categories,
                                              const h5::Node& parent) {
    const Integers integers = codes.read_integers();
    Labels labels;
    labels.reserve(integers.size());
    for (const std::int64_t code : integers) {
        if (code >= std::ssize(categories)) {
            parent.throw_error("has the code {} but only {} categories", code, categories.size());
        }
        labels.emplace_back(code < 0 ? std::string_view{} : categories[code]);
    }
    return labels;
}

/// A plain or nullable array.
[[nodiscard]] inline Labels read_anndata_array(const h5::Node& array) {
    if (!array.is_group()) {
        return h5::Values(array).read_texts();
    }
    if (!h5::read_text_attribute(array, "encoding-type").starts_with("nullable-")) {
        throw_unsupported_encoding(array);
    }
    Labels labels = h5::Values(array["values"]).read_texts();
    const Integers missing = h5::Values(array["mask"]).read_integers();
    if (missing.size() != labels.size()) {
        array.throw_error("has {} values but a mask of {}", labels.size(), missing.size());
    }
    for (Index i = 0; i < std::ssize(labels); ++i) {
        if (missing[i] != 0) {
            labels[i].clear();
        }
    }
    return labels;
}

[[nodiscard]] inline Labels read_anndata_column(const h5::Node& column) {
    if (h5::read_text_attribute(column, "encoding-type") == "categorical") {
        return decode_categories(column["codes"], read_anndata_array(column["categories"]), column);
    }
    if (const auto reference = column.find_attribute("categories")) { // anndata 0.7
        return decode_categories(column, read_anndata_array(reference->dereference()), column);
    }
    return read_anndata_array(column);
}

/// The name of each entry of a dictionary, and of the HDF5 member that stores it.
[[nodiscard]] inline std::map<std::string, std::string> list_dict_entries(const h5::Node& dict) {
    const bool is_numbered =
        h5::read_text_attribute(dict, "encoding-version") == "0.2.0" && dict.find("keys");
    const Names names =
        is_numbered ? read_anndata_array(dict["keys"]) : h5::list_members_or_fields(dict);
    std::map<std::string, std::string> members;
    for (std::size_t i = 0; i < names.size(); ++i) {
        members[names[i]] = is_numbered ? std::format("item_{}", i) : names[i];
    }
    return members;
}

/// The HDF5 members of a data frame.
struct FrameLayout {
    std::string index_member{};
    Names column_names{};
    Names column_members{};
};

[[nodiscard]] inline FrameLayout read_frame_layout(const h5::Node& frame) {
    FrameLayout layout;
    if (frame.find_attribute(
            "df:index")) { // Version 0.3.0 numbers its members, the index included.
        layout.index_member = "column_" + h5::read_text_attribute(frame, "df:index");
        const Names names = read_anndata_array(frame["columns"]);
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (std::string member = std::format("column_{}", i); member != layout.index_member) {
                layout.column_names.push_back(names[i]);
                layout.column_members.push_back(std::move(member));
            }
        }
        return layout;
    }
    if (h5::read_text_attribute(frame, "encoding-version") > "0.2.0") {
        throw_unsupported_encoding(frame);
    }
    const std::string index = h5::read_text_attribute(frame, "_index");
    const auto order = frame.find_attribute("column-order");
    const Names names = order ? h5::Values(*order).read_texts() : Names{};
    return {index.empty() ? "_index" : index, names, names};
}

/// `obs` or `var`.
struct AnnDataFrame {
    Names index{};
    LazyColumns columns{};
};

/// Before anndata 0.7 a frame was one compound dataset, with its categories in `uns`.
[[nodiscard]] inline AnnDataFrame read_compound_frame(const h5::Node& records,
                                                      const h5::Node& root) {
    const Names fields = h5::list_members_or_fields(records);
    if (fields.empty()) {
        throw_unsupported_encoding(records);
    }
    AnnDataFrame frame{h5::Values(records, fields.front()).read_texts()};
    for (const std::string& name : std::span(fields).subspan(1)) {
        frame.columns[name] = [records, root, name] {
            const h5::Values values(records, name);
            const auto categories = root.find("uns/" + name + "_categories");
            return categories && values.is_integer()
                       ? decode_categories(values, read_anndata_array(*categories), *categories)
                       : values.read_texts();
        };
    }
    return frame;
}

[[nodiscard]] inline AnnDataFrame read_anndata_frame(const h5::Node& group, const h5::Node& root) {
    if (!group.is_group()) {
        return read_compound_frame(group, root);
    }
    const FrameLayout layout = read_frame_layout(group);
    AnnDataFrame frame{read_anndata_column(group[layout.index_member])};
    for (std::size_t i = 0; i < layout.column_names.size(); ++i) {
        frame.columns[layout.column_names[i]] = [group, member = layout.column_members[i]] {
            return read_anndata_column(group[member]);
        };
    }
    return frame;
}

} // namespace satl::detail
