#pragma once

#include "cases.hpp"

#include <satl/io/orthologs.hpp>
#include <satl/label/no_pseudo_labels.hpp>
#include <satl/project/lsi.hpp>

#include <fstream>
#include <ranges>

namespace accuracy {

inline Task make_task(std::string name, const Species& source, const Species& target) {
    const Recipe recipe{Pca{},
                        has_peak_columns(target.data) ? AnyProjector(Lsi{}) : AnyProjector(Pca{}),
                        NoPseudoLabels{}};
    Task task{.name = std::move(name),
              .inputs = std::make_shared<PreparedInputs>(prepare_inputs(source, target, recipe))};
    task.tissue = task.name.substr(0, task.name.find('_'));
    task.problem = make_label_problem(*task.inputs);
    return task;
}

/// The rows of tissues/tasks.csv whose `kind` is "species" or "modality".
inline std::vector<Task> read_count_tasks(const std::filesystem::path& data_directory,
                                          std::string_view kind) {
    const std::filesystem::path directory = data_directory / "tissues";
    std::vector<Task> tasks;
    std::ifstream table(directory / "tasks.csv");
    for (std::string line; std::getline(table, line);) {
        // task, kind, source, target, label_column, label_map, homologs
        const auto fields = line | std::views::split(',') | std::ranges::to<Names>();
        if (fields.at(1) != kind) {
            continue;
        }
        const LabelMap map =
            fields.at(5).empty() ? LabelMap{} : read_label_map(directory / fields[5]);
        const auto make_species = [&](const CellFile& file) {
            const bool has_donors = std::ranges::contains(file.column_names(), "donor");
            return Species{.data = file.data,
                           .labels = renamed(file.column(fields[4]), map),
                           .batches = has_donors ? file.column("donor") : Labels{}};
        };
        const CellFile source = read_cells(directory / fields[2]);
        const CellFile target = read_cells(directory / fields[3]);
        Task& task =
            tasks.emplace_back(make_task(fields[0], make_species(source), make_species(target)));
        if (!fields.at(6).empty()) {
            const Orthologs pairs = pair_genes(read_orthologs(directory / fields[6]),
                                               {source.data.info().genes, source.gene_ids},
                                               {target.data.info().genes, target.gene_ids});
            task.homology = make_ortholog_prior(pairs, task.problem).evidence;
        }
    }
    return tasks;
}

/// The directories of features/, whose cell names start with the donor.
inline std::vector<Task> read_feature_tasks(const std::filesystem::path& data_directory) {
    std::vector<std::filesystem::path> directories{
        std::filesystem::directory_iterator(data_directory / "features"), {}};
    std::ranges::sort(directories);
    std::vector<Task> tasks;
    for (const std::filesystem::path& directory : directories) {
        const CellFile source =
            read_cells(directory / "source.csv.gz", {.kind = ValueKind::features});
        const CellFile target =
            read_cells(directory / "target.csv.gz", {.kind = ValueKind::features});
        Task task = make_task(directory.filename().string(), {source.data, source.column("label")},
                              {target.data, target.column("label")});
        const Labels splits = target.column("split");
        Labels donors;
        for (const Index cell : task.inputs->target.fit_cells) {
            const std::string name = target.data.cell_name(cell);
            task.is_test.push_back(splits[cell] == "test");
            donors.push_back(name.substr(0, name.find('_')));
        }
        task.donors = encode_categories(donors).codes;
        tasks.push_back(std::move(task));
    }
    return tasks;
}

} // namespace accuracy
