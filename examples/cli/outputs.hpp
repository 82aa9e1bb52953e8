#pragma once

#include "arguments.hpp"

#include <satl/evaluate/evaluation.hpp>
#include <satl/io/output_directory.hpp>
#include <satl/io/result_matrices.hpp>
#include <satl/io/write_csv.hpp>
#include <satl/io/write_file.hpp>
#include <satl/pipeline/result.hpp>

#include <filesystem>

namespace satl::cli {

/// The output directory of the running command.
class ResultFiles : public OutputDirectory {
public:
    /// Also throws if the labels would lie beside a model that did not produce them.
    ResultFiles(const Path& directory, std::vector<Path> inputs, const Names& required_names,
                const Context& context);
};

/// The files that `transfer` and `predict` always write.
Names get_label_file_names();
/// The files that they may write.
Names get_review_file_names();
/// The files that `explain` may write.
Names get_explanation_file_names();

void add_labels(ResultFiles& files, const Result& result, ResultMatrices matrices,
                const Dataset& cells, const Context& context);
void add_report(ResultFiles& files, const Result& result, const Dataset& cells,
                const Context& context);
void add_report(ResultFiles& files, const Evaluation& evaluation);

/// Commits the files, and returns a summary line. A note lists those of the `related_names` that
/// this run leaves in `directory`, since they may contradict it.
std::string write_files(const ResultFiles& files, const std::filesystem::path& directory,
                        const Names& related_names, const Context& context);

/// The two halves of the output of `transfer`: the checks before the fit, and the files after it.
ResultFiles open_transfer_files(const std::filesystem::path& directory, Paths inputs,
                                const Context& context);
std::string write_transfer_files(ResultFiles& files, const std::filesystem::path& directory,
                                 const Result& result, ResultMatrices matrices,
                                 const Dataset& cells, const Context& context);

} // namespace satl::cli
