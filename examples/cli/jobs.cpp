#include "jobs.hpp"

#include "orthologs.hpp"
#include "recipe.hpp"

#include <satl/core/task_pair.hpp>
#include <satl/io/gene_patterns.hpp>

#include <array>
#include <optional>
#include <utility>

namespace satl::cli {
namespace {

/// If a file has both gene symbols and ids, selects those that match more of the model's genes.
Dataset select_gene_names(const CellFile& file, const Model& model) {
    const auto& genes = model.target.space.projector.matched_genes();
    if (!genes || file.gene_ids.empty()) {
        return file.data;
    }
    DatasetInfo info = file.data.info();
    info.genes = file.gene_ids;
    const Dataset by_id = file.data.with_info(info);
    return genes->match(by_id).found() > genes->match(file.data).found() ? by_id : file.data;
}

/// Appends the paths that it reads to `input_files`.
Species read_target(InputArguments target, const Model& model, Paths& input_files,
                    const Context& context) {
    if (!model.target.space.quality && target.read.kind == ValueKind::automatic) {
        target.read.kind = ValueKind::features;
    }
    Input input = InputReader().read_cells(target, context);
    input.species.validate();
    input.species.data = select_gene_names(input.file, model);
    input_files.append_range(input.paths);
    return std::move(input.species);
}

} // namespace

FitJob make_fit_job(const FitArguments& fit, const Context& context) {
    const InputReader reader(fit);
    std::optional<Input> source;
    std::optional<Input> target;
    run_task_pair({[&](const Context& task_context) {
                       source = reader.read_labelled_input(fit.source, task_context);
                   },
                   [&](const Context& task_context) {
                       target = reader.read_labelled_input(fit.target, task_context);
                   }},
                  1, context);
    note_unused_label_map_rows(*source, *target, context);
    Recipe recipe = make_recipe(fit, source->species.data, target->species.data);
    FitJob job{context, reader, std::move(*source), std::move(*target), std::move(recipe)};

    job.recipe.options.orthologs = read_gene_pairs(fit, job.source, job.target, context);
    job.recipe.options.quality.mitochondrial_genes = expand_mitochondrial_genes(
        fit.quality.mitochondrial_genes, std::array{&job.source.file, &job.target.file}, context);
    job.input_files = {fit.label_map, fit.orthologs};
    job.input_files.append_range(job.source.paths);
    job.input_files.append_range(job.target.paths);
    return job;
}

FitJob make_fit_job(const TransferArguments& arguments, const Context& context) {
    FitJob job = make_fit_job(arguments.fit, context);
    job.recipe.options.keeps_common = false;
    job.recipe.options.self_check = arguments.self_check || arguments.fit.report;
    return job;
}

PredictJob::PredictJob(const PredictArguments& arguments, Model fitted_model,
                       const Context& context)
    : model(std::move(fitted_model)), input_files{arguments.model},
      species(read_target(arguments.target, model, input_files, context)) {
    model.min_confidence = arguments.min_confidence.value_or(model.min_confidence);
}

Result PredictJob::predict(const Context& context) && {
    Result result{
        model.predict_features(model.target.space.transform(species.data, context), context)};
    result.review = review_populations(model, result, species.batches);
    result.clusters = review_clusters(model, result, species.clusters);
    result.model = std::move(model);
    return result;
}

} // namespace satl::cli
