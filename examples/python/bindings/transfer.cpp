// The subcommands `transfer` and `predict`, on cells in memory.
#include "bindings.hpp"

#include "jobs.hpp"
#include "orthologs.hpp"
#include "outputs.hpp"
#include "recipe.hpp"
#include "summary.hpp"

#include <satl/io/annotated_matrix.hpp>
#include <satl/io/model_file.hpp>
#include <satl/pipeline/tables.hpp>
#include <satl/pipeline/transfer.hpp>
#include <satl/report/transfer_report.hpp>

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>

namespace satl::python {
namespace {

using Path = std::filesystem::path;

/// Python functions. Each call takes the GIL, and an exception from one cancels the computation.
struct Callbacks {
    std::function<void(std::string, Index, Index)> on_progress;
    std::function<void(std::string)> on_note;
};

/// A result, with what its tables and files need.
struct Run {
    Result result;
    Dataset cells;
    cli::Invocation invocation;
    cli::RunArguments run_arguments;
    cli::Paths input_files;
    std::string summary;
};

std::string render_line(std::string_view message) {
    return std::string(trim_whitespace(cli::render_message(message)));
}

Context make_context(const cli::RunArguments& arguments, const Callbacks& callbacks) {
    using Clock = std::chrono::steady_clock;
    // Taking the GIL from a busy thread costs its switch interval of 5 ms.
    constexpr std::chrono::milliseconds min_interval(100);
    Context context{.threads = arguments.threads, .seed = arguments.seed};
    context.on_progress = [&callbacks, min_interval,
                           last_call = Clock::time_point{}](const Progress& progress) mutable {
        if (Clock::now() - last_call >= min_interval) {
            callbacks.on_progress(std::string(progress.step), progress.done, progress.total);
            last_call = Clock::now();
        }
        return true;
    };
    context.on_note = [&callbacks](std::string_view note) { callbacks.on_note(render_line(note)); };
    return context;
}

/// Calls `function` as the subcommand of `invocation`, whose flags the messages then name.
template <class Function> auto call_as(const cli::Invocation& invocation, Function function) {
    cli::set_invocation(invocation);
    try {
        return function();
    } catch (const InputError& error) {
        throw InputError(render_line(error.what()));
    } catch (const OutputError& error) {
        throw OutputError(render_line(error.what()));
    }
}

std::pair<Run, NumpyMatrix<double>> run_transfer(const Names& flags, AnnotatedMatrix source,
                                                 AnnotatedMatrix target,
                                                 const Callbacks& callbacks) {
    cli::TransferArguments arguments;
    const cli::Invocation invocation = cli::parse_flags(flags, arguments);
    cli::FitArguments& fit = arguments.fit;
    fit.source.matrix = std::make_shared<const AnnotatedMatrix>(std::move(source));
    fit.target.matrix = std::make_shared<const AnnotatedMatrix>(std::move(target));
    return call_as(invocation, [&] {
        std::optional<cli::FitJob> job;
        std::string summary = cli::capture_output(
            [&] { job = cli::make_fit_job(arguments, make_context(fit.run, callbacks)); });
        job->recipe.options.keeps_source_common = true;
        const Dataset cells = job->target.species.data;
        Result result = transfer(job->source.species, std::move(job->target.species), job->recipe,
                                 job->context);
        summary += cli::capture_output([&] { cli::print_summary(result, cells); });
        auto source_common = move_to_numpy(std::move(result.source_common));
        return std::pair(Run{std::move(result), cells, invocation, fit.run, job->input_files,
                             std::move(summary)},
                         std::move(source_common));
    });
}

Run run_predict(const Names& flags, const Model& model, AnnotatedMatrix target,
                const Callbacks& callbacks) {
    cli::PredictArguments arguments;
    const cli::Invocation invocation = cli::parse_flags(flags, arguments);
    arguments.target.matrix = std::make_shared<const AnnotatedMatrix>(std::move(target));
    return call_as(invocation, [&] {
        const Context context = make_context(arguments.run, callbacks);
        cli::PredictJob job(arguments, model, context);
        Run run{{}, job.species.data, invocation, arguments.run, job.input_files, {}};
        run.result = std::move(job).predict(context);
        run.summary =
            cli::capture_output([&] { cli::print_summary(run.result, run.result.review); });
        return run;
    });
}

void save_run(const Run& run, const Path& directory, const Callbacks& callbacks) {
    call_as(run.invocation, [&] {
        const Context context = make_context(run.run_arguments, callbacks);
        const Result& result = run.result;
        const ResultMatrices matrices = make_result_matrices(result.model, result);
        recover_output_directory(directory);
        if (run.invocation.command == "transfer") {
            cli::ResultFiles files = cli::open_transfer_files(directory, run.input_files, context);
            cli::write_transfer_files(files, directory, result, matrices, run.cells, context);
        } else {
            cli::ResultFiles files(directory, run.input_files, cli::get_label_file_names(),
                                   context);
            cli::add_labels(files, result, matrices, run.cells, context);
            cli::write_files(files, directory, cli::get_review_file_names(), context);
        }
    });
}

void write_report(const Run& run, const Path& path, const Callbacks& callbacks) {
    call_as(run.invocation, [&] {
        const Context context = make_context(run.run_arguments, callbacks);
        write_file(path, transfer_report(run.result, run.cells, context, run.invocation.settings));
    });
}

auto compute_common(const Run& run) {
    return move_to_numpy(run.result.model.alignment.target.map_nonzero_rows(
        run.result.features, {.threads = run.run_arguments.threads}));
}

/// In blocks of rows, so that there is never a copy in double precision.
NumpyMatrix<float> compute_probabilities(const Run& run) {
    const Result& result = run.result;
    RowMajorMatrix<float> probabilities(result.size(), std::ssize(result.model.types));
    const Context context{.threads = run.run_arguments.threads};
    parallel_for(context, "", Blocks{result.size()}, [&](RowRange range) {
        probabilities.middleRows(range.first, range.count) =
            result.model.compute_probability_rows(result, range).cast<float>();
    });
    return move_to_numpy(std::move(probabilities));
}

template <class Value> nb::object convert_column(const std::vector<Value>& values) {
    return nb::cast(values);
}

/// A list in which equal texts are one object.
nb::object convert_column(const Categories& values) {
    const nb::object names = nb::cast(values.names);
    const nb::object missing = nb::str("");
    nb::list texts;
    for (const Code code : values.codes) {
        texts.append(code == no_code ? missing : nb::object(names[code]));
    }
    return texts;
}

/// `name` is that of the command's file, without ".csv".
nb::dict make_table(const Run& run, const std::string& name) {
    const Result& result = run.result;
    const std::map<std::string, std::function<Table()>> builders{
        {"labels",
         [&] { return label_table(result, run.cells, {.threads = run.run_arguments.threads}); }},
        {"types", [&] { return population_table(result.review, run.cells); }},
        {"clusters", [&] { return cluster_table(result.clusters); }},
        {"next_labels", [&] { return next_label_table(result, run.cells); }},
        {"disputed", [&] { return disputed_table(result, run.cells); }},
        {"self_check", [&] { return self_check_table(result); }},
        {"label_map_draft", [&] { return label_map_draft(result); }}};
    nb::dict columns;
    for (const Table::Column& column : builders.at(name)().columns) {
        columns[column.name.c_str()] =
            std::visit([](const auto& values) { return convert_column(values); }, column.values);
    }
    return columns;
}

Model open_model(const Path& path) {
    return call_as({}, [&] {
        recover_output_directory((Path(".") / path).parent_path());
        return cli::read_model(path);
    });
}

} // namespace

void bind_transfer(nb::module_& module) {
    nb::class_<Callbacks>(module, "Callbacks")
        .def(nb::init<decltype(Callbacks::on_progress), decltype(Callbacks::on_note)>());
    nb::class_<Model>(module, "Model",
                      "A fitted transfer, which labels cells of the target species.")
        .def_ro("types", &Model::types, "The source's types, then the target's own.")
        .def_ro("settings", &Model::settings, "How the model was fitted, as text.")
        .def_ro("min_confidence", &Model::min_confidence, "Below it, a cell's label is missing.")
        .def("save", &save_model, nb::arg("path"), ReleaseGil(), "Write the model file.");
    nb::class_<Run>(module, "Run")
        .def_prop_ro("model", [](const Run& run) { return run.result.model; })
        .def_ro("summary", &Run::summary)
        .def_prop_rw(
            "settings", [](const Run& run) { return run.invocation.settings; },
            [](Run& run, std::map<std::string, std::string> settings) {
                run.invocation.settings = std::move(settings);
            })
        .def("compute_common", &compute_common, ReleaseGil())
        .def("compute_probabilities", &compute_probabilities, ReleaseGil())
        .def("make_table", &make_table)
        .def("save", &save_run, ReleaseGil())
        .def("write_report", &write_report, ReleaseGil());
    module.def("list_flags", &cli::list_flags);
    module.def("run_transfer", &run_transfer, ReleaseGil());
    module.def("run_predict", &run_predict, ReleaseGil());
    module.def("load_model", &open_model, nb::arg("path"), ReleaseGil(),
               "Read a model file, as written by `Model.save` or by `satl transfer`.");
}

} // namespace satl::python
