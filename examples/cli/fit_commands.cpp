#include "inputs.hpp"
#include "jobs.hpp"
#include "orthologs.hpp"
#include "outputs.hpp"
#include "recipe.hpp"
#include "summary.hpp"

#include <satl/evaluate/evaluate.hpp>
#include <satl/evaluate/simulate.hpp>
#include <satl/io/archive_file.hpp>
#include <satl/pipeline/model_archive.hpp>
#include <satl/pipeline/tables.hpp>
#include <satl/pipeline/transfer.hpp>

#include <format>
#include <optional>

namespace satl::cli {
namespace {

Names concatenate_names(Names names, const Names& suffix) {
    names.append_range(suffix);
    return names;
}

/// The layout that `transfer` reads without options.
Table make_count_table(const Species& species) {
    const Matrix counts = to_dense(species.data);
    Table table;
    table.add("cell", species.data.info().cells);
    table.add("label", species.labels);
    for (Index gene = 0; gene < counts.cols(); ++gene) {
        table.add(species.data.gene_name(gene),
                  Numbers(counts.col(gene).begin(), counts.col(gene).end()));
    }
    return table;
}

} // namespace

ResultFiles open_transfer_files(const std::filesystem::path& directory, Paths inputs,
                                const Context& context) {
    return {directory, std::move(inputs), concatenate_names(get_label_file_names(), {"model.h5"}),
            context};
}

std::string write_transfer_files(ResultFiles& files, const std::filesystem::path& directory,
                                 const Result& result, ResultMatrices matrices,
                                 const Dataset& cells, const Context& context) {
    add_labels(files, result, std::move(matrices), cells, context);
    files.add("model.h5", [&](const std::filesystem::path& path) {
        write_archive(path, to_archive(result.model));
    });
    if (!result.next_labels.empty()) {
        files.add("next_labels.csv", [&](const std::filesystem::path& path) {
            write_csv(path, next_label_table(result, cells));
        });
    }
    if (!result.disputed.empty()) {
        files.add("disputed.csv", disputed_table(result, cells));
    }
    if (!result.synonyms.empty() && !files.is_input("label_map_draft.csv")) {
        files.add("label_map_draft.csv", label_map_draft(result));
    }
    if (!result.self_check.empty()) {
        files.add("self_check.csv", self_check_table(result));
    }
    return write_files(files, directory,
                       concatenate_names(get_review_file_names(), get_explanation_file_names()),
                       context);
}

void run(const TransferArguments& arguments) {
    const FitArguments& fit = arguments.fit;
    FitJob job = make_fit_job(arguments, make_context(fit.run));
    ResultFiles files = open_transfer_files(fit.out, job.input_files, job.context);
    // For a million cells, each annotation takes tens of megabytes, so none outlives its use.
    job.target.file.columns.clear();

    const Dataset cells = job.target.species.data;
    Result result =
        transfer(job.source.species, std::move(job.target.species), job.recipe, job.context);
    if (fit.report) {
        add_report(files, result, cells, job.context);
    }
    const std::string file_list = write_transfer_files(
        files, fit.out, result, extract_result_matrices(result.model, result, job.context), cells,
        job.context);
    print_summary(result, cells);
    print_line(file_list);
}

void run(const EvaluateArguments& arguments) {
    const FitArguments& fit = arguments.fit;
    auto [context, reader, source, target, recipe, input_files] =
        make_fit_job(fit, make_context(fit.run));
    EvaluateOptions options{.mask = arguments.mask,
                            .absent = arguments.absent,
                            .novel = arguments.novel,
                            .max_splits = arguments.splits,
                            .all_types = arguments.all_types,
                            .split = InputReader::read_optional_column(target.file, "split"),
                            .labelled_types = arguments.labelled_types};
    if (!arguments.external.files.empty()) {
        Input external = reader.read_labelled_input(arguments.external, context);
        input_files.append_range(external.paths);
        options.external = std::move(external.species);
    }
    std::optional<ResultFiles> files;
    if (!fit.out.empty()) {
        files.emplace(fit.out, input_files, Names{"splits.csv", "type_scores.csv"}, context);
    }

    const Evaluation evaluation =
        evaluate(source.species, target.species, recipe, options, context);

    std::string file_list;
    if (files) {
        files->add("splits.csv", make_split_table(evaluation));
        files->add("type_scores.csv", make_type_score_table(evaluation));
        if (fit.report) {
            add_report(*files, evaluation);
        }
        file_list = write_files(*files, fit.out, {"report.html"}, context);
    }
    print_summary(evaluation);
    if (files) {
        print_line(file_list);
    }
}

void run(const DemoArguments& arguments) {
    const Context context = make_context(arguments.run);
    const Tissue tissue = Tissue::random(8, context.seed);
    const Species mouse =
        simulate(tissue, {.species = "mouse", .genes = 1000, .seed = context.seed});
    Species human = simulate(tissue, {.species = "human", .genes = 1200, .seed = context.seed});
    const Labels truth = human.labels;
    const Names hidden{tissue.types[1], tissue.types[5]};
    human.labels = masked(truth, hidden);
    const Indices unlabelled = indices_where(
        std::ssize(truth), [&](Index cell) { return cell % 2 == 1 || human.labels[cell].empty(); });
    for (const Index cell : unlabelled) {
        human.labels[cell].clear();
    }

    print_line(std::format("Simulated: a mouse with {} genes and a human with {} other genes, both "
                           "with {} cell types.",
                           mouse.data.gene_count(), human.data.gene_count(), tissue.types.size()));
    print_line(std::format("No human cell is labelled {} or {}; of the other types, half are.",
                           hidden[0], hidden[1]));
    print_line();
    std::vector<Names> rows{{"method", "seen types", "hidden types", "harmonic mean"}};
    for (const std::string method : {"discover", "paper"}) {
        const Result result =
            transfer(mouse, human, make_recipe({.method = method}, mouse.data, human.data),
                     context.without_callbacks());
        if (rows.size() == 1) {
            print_summary(result, result.review);
        }
        const Scores method_scores =
            scores(gather(truth, unlabelled), gather(result.labels, unlabelled), hidden);
        rows.push_back({method, format_score(method_scores.seen),
                        format_score(method_scores.unseen), format_score(method_scores.h)});
    }
    print_line("Mean recall of the unlabelled cells:");
    print_rows(rows);
    if (!arguments.out.empty()) {
        ResultFiles files(arguments.out, {}, {}, context);
        files.add("mouse.csv", make_count_table(mouse));
        files.add("human.csv", make_count_table(human));
        files.add("human_truth.csv", Table{{{"cell", human.data.info().cells}, {"label", truth}}});
        print_line(write_files(files, arguments.out, {}, context));
    }
}

} // namespace satl::cli
