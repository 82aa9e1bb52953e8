#pragma once

#include "console.hpp"

#include <satl/core/types.hpp>
#include <satl/io/cell_file.hpp>
#include <satl/preprocess/quality.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace satl {
struct AnnotatedMatrix;
} // namespace satl

namespace satl::cli {

using Paths = std::vector<std::filesystem::path>;

/// One data set. Unset reading options are inherited from FitArguments::all.
struct InputArguments {
    std::string role{}; ///< "source", "target" or "external", as in the flags.
    Paths files{};
    std::shared_ptr<const AnnotatedMatrix> matrix{}; ///< If set, it is read instead of `files`.
    ReadOptions read{};
    std::string labels{};
    std::string label_column{};
    std::string clusters{};
    std::string cluster_column{};
    std::string batch{};
    std::string batch_column{};
    std::string embedding{};
};

struct FitArguments {
    InputArguments source{.role = "source"};
    InputArguments target{.role = "target"};
    InputArguments all{};
    std::filesystem::path label_map{};
    std::string orthologs{}; ///< A file, or "names".
    std::string projector{}; ///< If empty, lsi for peaks and otherwise pca.
    std::string source_projector{};
    std::string target_projector{};
    std::string method = "discover";
    std::string alpha = "1";
    Index axes = 0;
    Index balance = 300;
    Index components = 50;
    Index variable_genes = 2000;
    Index training_steps = 0; ///< 0 keeps each network's default.
    std::string dca_noise = "zinb";
    std::string dca_features = "denoised";
    QualityOptions quality{};
    std::optional<double> min_confidence{};
    std::filesystem::path out{};
    bool report = false;
    RunArguments run{};
};

struct TransferArguments {
    FitArguments fit{};
    bool self_check = false;
};

struct EvaluateArguments {
    FitArguments fit{};
    InputArguments external{.role = "external"};
    Index mask = 2;
    Index absent = 0;
    Index novel = 0;
    Index splits = 200;
    std::optional<bool> all_types{};
    std::optional<Index> labelled_types{};
};

struct PredictArguments {
    std::filesystem::path model{};
    std::optional<double> min_confidence{};
    InputArguments target{.role = "target"};
    std::filesystem::path out{};
    RunArguments run{};
};

struct InspectArguments {
    InputArguments input{};
    RunArguments run{};
};

struct DemoArguments {
    std::filesystem::path out{};
    RunArguments run{};
};

/// For a host other than the command line: parses `flags`, such as "--seed=1", as the subcommand
/// does. Throws InputError for an invalid one.
Invocation parse_flags(const Names& flags, TransferArguments& arguments);
Invocation parse_flags(const Names& flags, PredictArguments& arguments);
/// The flags that the subcommand "transfer" or "predict" accepts.
std::set<std::string> list_flags(const std::string& command_name);

void run(const TransferArguments& arguments);
void run(const EvaluateArguments& arguments);
void run(const PredictArguments& arguments);
void run(const InspectArguments& arguments);
void run(const DemoArguments& arguments);

} // namespace satl::cli
