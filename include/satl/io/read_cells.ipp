#include <satl/io/read_cells.hpp>

#include <satl/io/detail/column_names.hpp>
#include <satl/io/detail/formats/annotated_matrix.hpp>
#include <satl/io/detail/formats/concatenate_files.hpp>
#include <satl/io/detail/formats/gene_selection.hpp>
#include <satl/io/detail/formats/load_matrix.hpp>
#include <satl/io/name_index.hpp>

namespace satl {

namespace detail {

/// Replaces a numeric index by an annotation of names, and empty names by their position.
inline void assign_cell_names(LoadedMatrix& loaded, const ReadRequest& request) {
    if (are_integers(loaded.cells)) {
        if (Names names =
                read_first_column(loaded.cell_columns, cell_name_columns, are_distinct_names);
            names.size() == loaded.cells.size()) {
            loaded.cells = std::move(names);
        }
    }
    for (std::size_t i = 0; i < loaded.cells.size(); ++i) {
        if (loaded.cells[i].empty()) {
            loaded.cells[i] = std::to_string(i + 1);
        }
    }
    const Names duplicate_names = gather(loaded.cells, NameIndex(loaded.cells).find_duplicates());
    if (!duplicate_names.empty()) {
        request.note("{} ({}); all cells are kept, in their order",
                     format_count(duplicate_names.size(), "repeated cell name"),
                     format_list(duplicate_names, 3));
    }
}

[[nodiscard]] inline FilePart make_file_part(LoadedMatrix loaded, const ReadRequest& request) {
    const ReadOptions& options = request.options;
    // Only .h5ad and loom have these, and an option is never ignored.
    if (!options.obsm.empty()) {
        static_cast<void>(request.resolve_name(loaded.embeddings, options.obsm, "obsm entry"));
    } else if (!options.layer.empty() &&
               make_column_key(options.layer) != make_column_key(main_layer)) {
        static_cast<void>(request.resolve_name(loaded.layers, options.layer, "layer"));
    }
    loaded.kind = loaded.kind == ValueKind::automatic ? options.kind : loaded.kind;
    if (loaded.files.empty()) {
        loaded.files = {request.path};
    }
    Names gene_ids = GeneSelection(loaded, request).apply();
    const Index cell_count = loaded.matrix.rows();
    require_shape(request.origin(), cell_count, loaded.matrix.cols());
    if (!options.as_stored && (cell_count == 0 || loaded.matrix.cols() == 0)) {
        request.throw_error(" has no {}; give a file with both",
                            cell_count == 0 ? "cells" : "genes");
    }
    assign_cell_names(loaded, request);
    for (auto& [name, read] : loaded.cell_columns) {
        read = [read_unchecked = std::move(read), cell_count,
                location = std::format("{}: {}", request.origin(), name)] {
            Labels labels = read_unchecked();
            if (std::ssize(labels) != cell_count) {
                throw InputError("{} has {} for {}; the file is damaged", location,
                                 format_count(labels.size(), "value"),
                                 format_count(cell_count, "cell"));
            }
            return labels;
        };
    }
    return {request.path, std::move(loaded), std::move(gene_ids)};
}

/// Reads the annotations that are requested or conventional, and all others of a small file.
inline void read_columns(CellFile& file, const ReadOptions& options) {
    constexpr Index max_eager_value_count = 500'000;
    const bool is_small =
        file.data.cell_count() * std::ssize(file.deferred_columns) <= max_eager_value_count;
    for (const std::string& name : get_keys(file.deferred_columns)) {
        if (is_small || is_listed_column_name(" label celltype split sample ", name) ||
            find_column(options.annotation_columns, name)) {
            try {
                file.columns.emplace(name, file.deferred_columns.at(name)());
                file.deferred_columns.erase(name);
            } catch (const InputError&) { // NOLINT(bugprone-empty-catch)
                // It stays deferred, and is an error only for a caller who needs it.
            }
        }
    }
}

[[nodiscard]] inline CellFile make_cell_file(FilePart part, const ReadOptions& options) {
    auto& [path, loaded, gene_ids] = part;
    DatasetInfo info{std::move(loaded.genes), std::move(loaded.cells), loaded.kind, path.string(),
                     loaded.is_peak_matrix};
    CellFile file{.data = Dataset(std::move(loaded.matrix), std::move(info)),
                  .deferred_columns = std::move(loaded.cell_columns),
                  .gene_ids = std::move(gene_ids),
                  .format = std::move(loaded.format),
                  .embeddings = std::move(loaded.embeddings),
                  .layers = std::move(loaded.layers),
                  .files = std::move(loaded.files)};
    read_columns(file, options);
    return file;
}

} // namespace detail

SATL_INLINE CellFile read_cells(const std::vector<std::filesystem::path>& paths,
                                ReadOptions options, const Context& context) {
    if (paths.empty()) {
        throw InputError("no file of cells was given");
    }
    options.cache_limit /= std::ssize(paths);
    std::vector<detail::FilePart> parts;
    parts.reserve(paths.size());
    for (const std::filesystem::path& path : paths) {
        const detail::ReadRequest request{path, options, context};
        parts.push_back(detail::make_file_part(detail::load_matrix(request), request));
    }
    return detail::make_cell_file(parts.size() == 1
                                      ? std::move(parts.front())
                                      : detail::concatenate_files(std::move(parts), context),
                                  options);
}

SATL_INLINE CellFile read_annotated_matrix(const AnnotatedMatrix& matrix,
                                           const ReadOptions& options, const Context& context) {
    const std::filesystem::path origin = matrix.origin;
    const detail::ReadRequest request{origin, options, context};
    detail::FilePart part =
        detail::make_file_part(detail::load_annotated_matrix(matrix, request), request);
    CellFile file = detail::make_cell_file(std::move(part), options);
    file.files.clear();
    return file;
}

} // namespace satl
