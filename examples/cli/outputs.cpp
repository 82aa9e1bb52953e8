#include "outputs.hpp"

#include "console.hpp"

#include <satl/io/write_h5ad.hpp>
#include <satl/pipeline/tables.hpp>

#include <algorithm>
#include <format>
#include <memory>
#include <system_error>
#include <utility>

namespace satl::cli {

ResultFiles::ResultFiles(const Path& directory, std::vector<Path> inputs,
                         const Names& required_names, const Context& context)
    : OutputDirectory(directory, get_invocation().command, std::move(inputs), required_names,
                      context) {
    const bool writes_only_labels = std::ranges::contains(required_names, "labels.csv") &&
                                    !std::ranges::contains(required_names, "model.h5");
    if (writes_only_labels && exists(directory / "model.h5") && !is_input("model.h5")) {
        throw OutputError("{} is not the model of this run; choose another output directory",
                          (directory / "model.h5").string());
    }
}

Names get_label_file_names() { return {"labels.csv", "types.csv", "result.h5ad"}; }

Names get_review_file_names() {
    return {"clusters.csv",    "disputed.csv",   "label_map_draft.csv",
            "next_labels.csv", "self_check.csv", "report.html"};
}

void add_labels(ResultFiles& files, const Result& result, ResultMatrices matrices,
                const Dataset& cells, const Context& context) {
    const auto table = std::make_shared<const Table>(label_table(result, cells, context));
    files.add("labels.csv",
              [table](const std::filesystem::path& path) { write_csv(path, *table); });
    files.add("result.h5ad",
              [table, obsm = std::move(matrices),
               settings = get_invocation().settings](const std::filesystem::path& path) {
                  write_h5ad(path, *table, {}, settings, obsm);
              });
    files.add("types.csv", population_table(result.review, cells));
    if (!result.clusters.empty()) {
        files.add("clusters.csv", cluster_table(result.clusters));
    }
}

std::string write_files(const ResultFiles& files, const std::filesystem::path& directory,
                        const Names& related_names, const Context& context) {
    defer_interrupts();
    const Names written_files = files.commit(context);
    Names kept = related_names;
    std::erase_if(kept, [&](const std::string& name) {
        std::error_code ignored_error;
        return !exists(directory / name, ignored_error) ||
               std::ranges::contains(written_files, name) || files.is_input(name);
    });
    if (!kept.empty()) {
        context.note("These files in {} are not from this run, and may be outdated: {}.",
                     directory.string(), format_list(kept, kept.size()));
    }
    return std::format("Wrote {} to {}", format_list(written_files, written_files.size()),
                       directory.string());
}

} // namespace satl::cli
