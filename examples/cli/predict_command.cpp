#include "jobs.hpp"
#include "outputs.hpp"
#include "recipe.hpp"
#include "summary.hpp"

#include <satl/pipeline/result.hpp>

#include <format>
#include <string>
#include <string_view>
#include <utility>

namespace satl::cli {
namespace {

/// Notes on quality control name its options, which the model has fixed: predict has no such flags.
Context make_prediction_context(const RunArguments& arguments) {
    Context context = make_context(arguments);
    if (context.on_note) {
        context.on_note = [print_note = context.on_note](std::string_view note) {
            std::string text(note);
            for (const auto& [option, flag] : {std::pair{"`mitochondrial_genes`", "--mito-genes"},
                                               {"`min_genes`", "--min-genes"}}) {
                if (const auto index = text.find(option); index != std::string::npos) {
                    text.replace(index, std::string_view(option).size(),
                                 std::format("{} of satl transfer", flag));
                }
            }
            print_note(text);
        };
    }
    return context;
}

} // namespace

void run(const PredictArguments& arguments) {
    const Context context = make_prediction_context(arguments.run);
    PredictJob job(arguments, read_model(arguments.model), context);
    ResultFiles files(arguments.out, job.input_files, get_label_file_names(), context);
    const Dataset cells = job.species.data;
    Result result = std::move(job).predict(context);

    add_labels(files, result, extract_result_matrices(result.model, result, context), cells,
               context);
    const std::string file_list =
        write_files(files, arguments.out, get_review_file_names(), context);
    print_summary(result, result.review);
    print_line(file_list);
}

} // namespace satl::cli
