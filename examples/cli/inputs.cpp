#include "inputs.hpp"

#include <satl/core/task_pair.hpp>
#include <satl/io/read_cells.hpp>
#include <satl/preprocess/value_scale.hpp>
#include <satl/project/lsi.hpp>

#include <optional>
#include <ranges>
#include <utility>

namespace satl::cli {
namespace {

CellFile read_input(const InputArguments& arguments, const ReadOptions& options,
                    const Context& context) {
    return arguments.matrix ? read_annotated_matrix(*arguments.matrix, options, context)
                            : read_cells(arguments.files, options, context);
}

/// The expression values of files that are read through an obsm entry, if they are usable.
std::optional<Dataset> read_expression_values(const InputArguments& arguments, ReadOptions options,
                                              const Context& context) {
    options.obsm.clear();
    options.kind = options.kind == ValueKind::features ? ValueKind::automatic : options.kind;
    try {
        Dataset counts = read_input(arguments, options, context).data;
        static_cast<void>(detect_scale(counts));
        return counts;
    } catch (const InputError& error) {
        context.note("There will be no marker genes: {}.", error.what());
        return std::nullopt;
    }
}

Labels read_clusters(const CellFile& file, const InputArguments& arguments,
                     const Context& context) {
    if (arguments.clusters == "none" ||
        (arguments.clusters.empty() && arguments.cluster_column.empty())) {
        return {};
    }
    return read_labels(file,
                       {.from = arguments.clusters,
                        .column = arguments.cluster_column,
                        .usual_columns = get_cluster_column_names(),
                        .column_option = "cluster_column"},
                       context);
}

Labels read_batches(const CellFile& file, const InputArguments& arguments, const Context& context) {
    if (arguments.batch == "none") {
        return {};
    }
    if (!arguments.batch.empty() || !arguments.batch_column.empty()) {
        return read_labels(file,
                           {.from = arguments.batch,
                            .column = arguments.batch_column,
                            .usual_columns = get_batch_column_names(),
                            .column_option = "batch_column"},
                           context);
    }
    if (arguments.files.size() > 1) {
        return read_labels(file, {.from = "sample"}, context);
    }
    return arguments.role == "target" ? read_default_batches(file, context) : Labels{};
}

} // namespace

InputReader::InputReader(const FitArguments& arguments) : defaults_(arguments.all.read) {
    if (!arguments.label_map.empty()) {
        label_mapping_ = read_label_mapping(arguments.label_map);
        label_map_rows_ = label_mapping_.renames;
        for (const auto& [label, types] : label_mapping_.coarse_labels) {
            label_map_rows_[label] = types.front();
        }
    }
}

ReadOptions InputReader::resolve_read_options(const InputArguments& arguments) const {
    ReadOptions options = arguments.read;
    const auto copy_defaults = [&](auto... members) {
        ((options.*members =
              options.*members == ReadOptions{}.*members ? defaults_.*members : options.*members),
         ...);
    };
    copy_defaults(&ReadOptions::kind, &ReadOptions::layer, &ReadOptions::obsm, &ReadOptions::genome,
                  &ReadOptions::gene_column, &ReadOptions::exclude_genes,
                  &ReadOptions::orientation);
    for (const std::string& name :
         {arguments.labels, arguments.label_column, arguments.clusters, arguments.cluster_column,
          arguments.batch, arguments.batch_column}) {
        if (!name.empty()) {
            options.annotation_columns.push_back(name);
        }
    }
    return options;
}

Input InputReader::open_input(const InputArguments& arguments, const Context& context) const {
    CellFile file = read_input(arguments, resolve_read_options(arguments), context);
    Species species{file.data};
    Input input{std::move(file), std::move(species)};
    input.species.clusters = read_clusters(input.file, arguments, context);
    input.paths = input.file.files;
    input.paths.append_range(Paths{arguments.labels, arguments.clusters, arguments.batch});
    return input;
}

Input InputReader::read_cells(const InputArguments& arguments, const Context& context) const {
    Input input = open_input(arguments, context);
    input.species.batches = read_batches(input.file, arguments, context);
    return input;
}

Input InputReader::read_labelled_input(const InputArguments& arguments,
                                       const Context& context) const {
    Input input = open_input(arguments, context);
    Species& species = input.species;
    const ContextTask read_batches_and_peaks = [&](const Context& task_context) {
        species.batches = read_batches(input.file, arguments, task_context);
        species.data = mark_peak_matrix(species.data, task_context);
    };
    const ContextTask read_types = [&](const Context& task_context) {
        species.labels = read_labels(input.file,
                                     {.from = arguments.labels,
                                      .column = arguments.label_column,
                                      .clusters = species.clusters,
                                      .column_option = arguments.role + "_label_column"},
                                     task_context);
    };
    run_task_pair({read_batches_and_peaks, read_types}, 1, context);
    input.unused_label_map_rows = find_unused_entries(label_map_rows_, species.labels);
    species.coarse_labels = label_mapping_.coarse_labels;
    species.labels = renamed(std::move(species.labels), label_mapping_.renames);
    if (const ReadOptions options = resolve_read_options(arguments); !options.obsm.empty()) {
        species.counts = read_expression_values(arguments, options, context);
    }
    if (!arguments.embedding.empty()) {
        species.embedding = to_dense(
            read_input(arguments, {.obsm = arguments.embedding}, context.without_callbacks()).data);
    }
    return input;
}

Labels InputReader::read_optional_column(const CellFile& file, std::string_view name) {
    for (const std::string& column : file.column_names()) {
        if (to_lower_case(column) == name) {
            return file.column(column);
        }
    }
    return {};
}

void note_unused_label_map_rows(const Input& source, const Input& target, const Context& context) {
    Names labels(std::from_range, std::views::keys(source.unused_label_map_rows));
    std::erase_if(labels, [&](const std::string& label) {
        return !target.unused_label_map_rows.contains(label);
    });
    if (!labels.empty()) {
        context.note("No label of the source or the target matches these rows of `label_map`: {}.",
                     format_list(labels, 20));
    }
}

} // namespace satl::cli
