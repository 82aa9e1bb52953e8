#pragma once

#include "inputs.hpp"

#include <satl/pipeline/recipe.hpp>
#include <satl/pipeline/result.hpp>

// From arguments to the inputs of the library, for the command and the Python module alike.
namespace satl::cli {

/// What `transfer` and `evaluate` both start from.
struct FitJob {
    Context context;
    InputReader reader;
    Input source;
    Input target;
    Recipe recipe;
    Paths input_files{};
};

/// Reads both species at once.
[[nodiscard]] FitJob make_fit_job(const FitArguments& fit, const Context& context);
[[nodiscard]] FitJob make_fit_job(const TransferArguments& arguments, const Context& context);

/// What `predict` starts from.
struct PredictJob {
    Model model;
    Paths input_files;
    Species species;

    PredictJob(const PredictArguments& arguments, Model fitted_model, const Context& context);

    /// The result has the model, the prediction without `common`, and its reviews.
    [[nodiscard]] Result predict(const Context& context) &&;
};

} // namespace satl::cli
