#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>
#include <satl/io/cell_file.hpp>

#include <filesystem>
#include <map>
#include <string>

namespace satl {

/// The conventional column names of each kind of annotation, in order of precedence.
[[nodiscard]] Names get_label_column_names();
[[nodiscard]] Names get_cluster_column_names();
[[nodiscard]] Names get_batch_column_names();

struct LabelRequest {
    /// An annotation of the cell file, the path of a table, or "none". If it is empty, the first
    /// of `usual_columns` that the cell file has; without one, all cells are unlabelled.
    std::string from{};
    std::string column{}; ///< The column to read. By default the first of `usual_columns`.
    Labels clusters{};    ///< One per cell. If given, the rows of a table may name clusters too.
    Names usual_columns = get_label_column_names(); ///< Case and separators are ignored.
    std::string column_option = "column";           ///< How messages refer to `column`.
};

/// One label per cell of `file`, in Unicode's composed form; empty where none is given. With other
/// `usual_columns`, it reads clusters or batches.
[[nodiscard]] Labels read_labels(const CellFile& file, const LabelRequest& request = {},
                                 const Context& context = {});

/// The first annotation among get_batch_column_names() that divides the cells into groups of at
/// least five on average. Empty if there is none.
[[nodiscard]] Labels read_default_batches(const CellFile& file, const Context& context = {});

/// The rows of a label map.
struct LabelMapping {
    std::map<std::string, std::string> renames{}; ///< Labels with one `to`, for `renamed`.
    std::map<std::string, Names> coarse_labels{}; ///< Those with several, for a Species.
};

/// A table of two columns, `from` and `to`, with or without that header. Further columns, and
/// rows with an empty `to`, are ignored.
[[nodiscard]] LabelMapping read_label_mapping(const std::filesystem::path& path);

/// The `renames` of such a table. Throws if it has a coarse label.
[[nodiscard]] std::map<std::string, std::string> read_label_map(const std::filesystem::path& path);

/// The entries of `label_map` whose key matches none of the `labels`.
[[nodiscard]] std::map<std::string, std::string>
find_unused_entries(std::map<std::string, std::string> label_map, const Labels& labels);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/read_labels.ipp>
#endif
