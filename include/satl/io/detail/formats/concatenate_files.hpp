#pragma once

#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/io/cell_file.hpp>
#include <satl/io/detail/formats/axis_names.hpp>
#include <satl/io/detail/formats/loaded_matrix.hpp>
#include <satl/io/detail/matrix/row_source.hpp>
#include <satl/io/limits.hpp>
#include <satl/preprocess/value_scale.hpp>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <format>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace satl::detail {

/// The annotation that says which of several files a cell came from.
inline constexpr const char* sample_column = "sample";

/// One file, with its genes chosen.
struct FilePart {
    std::filesystem::path path;
    LoadedMatrix loaded;
    Names gene_ids;
};

/// The file names without extensions, or the full paths if those are not distinct.
[[nodiscard]] inline Names make_sample_names(const std::vector<FilePart>& parts) {
    Names stems;
    Names paths;
    for (const FilePart& part : parts) {
        std::filesystem::path path = part.path.lexically_normal();
        path = path.has_filename() ? path : path.parent_path();
        paths.push_back(path.string());
        stems.push_back((path.extension() == ".gz" ? path.stem() : path).stem().string());
    }
    return std::set(stems.begin(), stems.end()).size() == parts.size() ? stems : paths;
}

inline void require_compatible_files(const std::vector<FilePart>& parts) {
    const auto describe_scale = [](const FilePart& part) -> std::string {
        const LoadedMatrix& loaded = part.loaded;
        const Dataset data(loaded.matrix, {{}, loaded.cells, loaded.kind, part.path.string()});
        return loaded.kind == ValueKind::features ? "ready features"
                                                  : detect_scale(data).description();
    };
    const FilePart& first = parts.front();
    const std::string first_scale = describe_scale(first);
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
        for (auto previous = parts.begin(); previous != part; ++previous) {
            if (std::filesystem::equivalent(part->loaded.files[0], previous->loaded.files[0])) {
                throw InputError("{} is given twice; give each file once", part->path.string());
            }
        }
        if (const std::string other = describe_scale(*part); other != first_scale) {
            throw InputError("{} holds {} and {} {}; files that are read as one must hold the same "
                             "kind of values",
                             first.path.string(), first_scale, part->path.string(), other);
        }
    }
    for (const FilePart& part : parts) {
        if (part.loaded.genes.empty()) {
            throw InputError("{} does not name its genes, so it can't be joined with other files; "
                             "give it a header",
                             part.path.string());
        }
    }
}

/// Restricts every part to the genes that all of them have, in the order of the first. A gene that
/// a file lacks was not measured there, or was filtered out, so zeros would be fabricated values.
inline void intersect_genes(std::vector<FilePart>& parts, const Context& context) {
    struct GeneOccurrences {
        Index file_count = 0;
        Index max_copy_count = 0;
        std::vector<std::int32_t> columns;
    };
    std::unordered_map<std::string, GeneOccurrences> occurrences;
    std::size_t min_gene_count = parts.front().loaded.genes.size();
    for (const FilePart& part : parts) {
        std::unordered_map<std::string_view, Index> copy_counts;
        for (const std::string& gene : part.loaded.genes) {
            GeneOccurrences& entry = occurrences[gene];
            entry.max_copy_count = std::max(entry.max_copy_count, ++copy_counts[gene]);
            entry.file_count += static_cast<Index>(copy_counts[gene] == 1);
        }
        min_gene_count = std::min(min_gene_count, copy_counts.size());
    }
    Names genes;
    Names ids;
    const FilePart& first = parts.front();
    for (std::size_t i = 0; i < first.loaded.genes.size(); ++i) {
        GeneOccurrences& entry = occurrences[first.loaded.genes[i]];
        while (entry.file_count == std::ssize(parts) &&
               std::ssize(entry.columns) < entry.max_copy_count) {
            entry.columns.push_back(static_cast<std::int32_t>(genes.size()));
            genes.push_back(first.loaded.genes[i]);
            if (!first.gene_ids.empty()) {
                ids.push_back(first.gene_ids[i]);
            }
        }
    }
    if (2 * genes.size() < min_gene_count) {
        throw InputError("the files share only {}; {} has {}, and {} has {}. Give files of one "
                         "species with the same kind of gene names",
                         format_count(genes.size(), "gene"), first.path.string(),
                         format_list(first.loaded.genes, 3), parts.back().path.string(),
                         format_list(parts.back().loaded.genes, 3));
    }
    const auto unshared_gene_count = std::ranges::count_if(
        occurrences, [](const auto& entry) { return entry.second.columns.empty(); });
    if (unshared_gene_count > 0) {
        context.note("left out {} that not all {} files have",
                     format_count(unshared_gene_count, "gene"), parts.size());
    }
    for (FilePart& part : parts) {
        std::unordered_map<std::string_view, std::size_t> copy_counts;
        std::vector<std::int32_t> new_columns;
        for (const std::string& gene : part.loaded.genes) {
            const auto& columns = occurrences[gene].columns;
            new_columns.push_back(columns.empty() ? -1 : columns[copy_counts[gene]++]);
        }
        if (part.loaded.genes != genes) {
            part.loaded.matrix = remap_columns(std::move(part.loaded.matrix),
                                               std::move(new_columns), std::ssize(genes));
        }
    }
    parts.front().loaded.genes = std::move(genes);
    parts.front().gene_ids = std::move(ids);
}

/// Names the genes of all parts by id if some part has only ids, and every other part has ids too.
inline void unify_gene_names(std::vector<FilePart>& parts) {
    const auto is_named_by_id = [](const FilePart& part) {
        return are_gene_ids(part.loaded.genes);
    };
    const auto has_ids = [&](const FilePart& part) {
        return is_named_by_id(part) || are_gene_ids(part.gene_ids);
    };
    if (std::ranges::any_of(parts, is_named_by_id) && std::ranges::all_of(parts, has_ids)) {
        for (FilePart& part : parts) {
            if (!is_named_by_id(part)) {
                std::swap(part.loaded.genes, part.gene_ids);
            }
        }
    }
}

/// An annotation that a file lacks is missing for its cells.
[[nodiscard]] inline LazyColumns concatenate_columns(std::vector<FilePart>& parts) {
    const Names samples = make_sample_names(parts);
    Names names;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        LazyColumns& columns = parts[i].loaded.cell_columns;
        if (columns.contains(sample_column)) {
            columns[std::format("{}_in_file", sample_column)] = columns[sample_column];
        }
        columns[sample_column] = [count = parts[i].loaded.cells.size(), name = samples[i]] {
            return Labels(count, name);
        };
        for (const std::string& name : get_keys(columns)) {
            if (i == 0 || !find_column(names, name)) {
                names.push_back(name);
            }
        }
    }
    LazyColumns all_columns;
    for (const std::string& name : names) {
        std::vector<std::function<Labels()>> segments;
        for (const FilePart& part : parts) {
            const Names column_names = get_keys(part.loaded.cell_columns);
            const auto index = find_column(column_names, name);
            segments.push_back(index
                                   ? part.loaded.cell_columns.at(column_names[*index])
                                   : [count = part.loaded.cells.size()] { return Labels(count); });
        }
        all_columns[name] = [segments = std::move(segments)] {
            Labels all_labels;
            for (const auto& segment : segments) {
                const Labels labels = segment();
                all_labels.append_range(labels);
            }
            return all_labels;
        };
    }
    return all_columns;
}

/// The cells of all parts, in order, as one matrix.
[[nodiscard]] inline FilePart concatenate_files(std::vector<FilePart> parts,
                                                const Context& context) {
    require_compatible_files(parts);
    unify_gene_names(parts);
    intersect_genes(parts, context);
    LazyColumns columns = concatenate_columns(parts);
    FilePart combined = std::move(parts.front());
    const auto matrix = std::make_shared<StackedRows<RowSource>>(combined.loaded.matrix.cols());
    matrix->add(std::move(combined.loaded.matrix));
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
        LoadedMatrix& next = part->loaded;
        matrix->add(std::move(next.matrix));
        combined.loaded.cells.append_range(next.cells);
        combined.loaded.files.append_range(next.files);
        if (combined.loaded.format.find(next.format) == std::string::npos) {
            combined.loaded.format += ", " + next.format;
        }
    }
    combined.path = std::format("{} and {}", combined.path.string(),
                                format_count(parts.size() - 1, "more file"));
    require_shape(combined.path.string(), matrix->rows(), matrix->cols());
    combined.loaded.matrix = make_row_source(matrix);
    combined.loaded.cell_columns = std::move(columns);
    return combined;
}

} // namespace satl::detail
