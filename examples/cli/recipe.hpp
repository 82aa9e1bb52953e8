#pragma once

#include "arguments.hpp"

namespace satl {
class Dataset;
struct Model;
struct Recipe;
} // namespace satl

namespace satl::cli {

Names projector_names();
Names method_names();
Recipe make_recipe(const FitArguments& arguments, const Dataset& source_data,
                   const Dataset& target_data);
/// load_model, which knows every projector, compiled once.
Model read_model(const std::filesystem::path& path);

} // namespace satl::cli
