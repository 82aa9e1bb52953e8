#include "recipe.hpp"

#include <satl/io/model_file.hpp>
#include <satl/label/discover_and_match.hpp>
#include <satl/label/no_pseudo_labels.hpp>
#include <satl/label/two_step.hpp>
#include <satl/pipeline/recipe.hpp>
#include <satl/project/dca.hpp>
#include <satl/project/lpp.hpp>
#include <satl/project/lsi.hpp>
#include <satl/project/pca.hpp>
#include <satl/project/sc_etm.hpp>
#include <satl/project/seurat.hpp>

#include <map>
#include <string>

namespace satl::cli {
namespace {

std::map<std::string, AnyProjector> make_projectors(const FitArguments& arguments) {
    const auto apply_sizes = [&](auto projector) {
        projector.components = arguments.components;
        projector.expression.variable_genes = arguments.variable_genes;
        return projector;
    };
    ScEtm sc_etm{.topics = arguments.components};
    sc_etm.expression.variable_genes = arguments.variable_genes;
    Dca dca = apply_sizes(Dca{arguments.dca_noise == "nb" ? DcaNoise::nb : DcaNoise::zinb,
                              arguments.dca_features == "bottleneck" ? DcaFeatures::bottleneck
                                                                     : DcaFeatures::denoised});
    if (arguments.training_steps > 0) {
        sc_etm.training.max_steps = dca.training.max_steps = arguments.training_steps;
    }
    return {{"pca", apply_sizes(Pca{})},
            {"seurat", apply_sizes(Seurat{})},
            {"lpp", apply_sizes(Lpp{.rank = 2 * arguments.components})},
            {"lsi", Lsi{.components = arguments.components}},
            {"scetm", sc_etm},
            {"dca", dca}};
}

std::map<std::string, AnyLabeler> make_labelers() {
    return {
        {"discover", DiscoverAndMatch{}}, {"paper", TwoStep{}}, {"supervised", NoPseudoLabels{}}};
}

template <std::copyable Part> Names list_keys(const std::map<std::string, Part>& parts) {
    Names names;
    for (const auto& entry : parts) {
        names.push_back(entry.first);
    }
    return names;
}

} // namespace

Names projector_names() { return list_keys(make_projectors({})); }
Names method_names() { return list_keys(make_labelers()); }

Model read_model(const std::filesystem::path& path) { return load_model(path); }

Recipe make_recipe(const FitArguments& arguments, const Dataset& source_data,
                   const Dataset& target_data) {
    const auto resolve_name = [&](const std::string& name, const Dataset& data) -> std::string {
        const std::string& requested = name.empty() ? arguments.projector : name;
        if (!requested.empty()) {
            return requested;
        }
        return data.info().is_peak_matrix ? "lsi" : "pca";
    };
    const std::string source = resolve_name(arguments.source_projector, source_data);
    const std::string target = resolve_name(arguments.target_projector, target_data);
    const auto projectors = make_projectors(arguments);
    return {projectors.at(source),
            projectors.at(target),
            make_labelers().at(arguments.method),
            {.quality = arguments.quality,
             .alpha = arguments.alpha == "auto" ? std::nullopt
                                                : std::optional(std::stod(arguments.alpha)),
             .axes = arguments.axes,
             .balance = arguments.balance,
             .settings = {{"method", arguments.method},
                          {"source_projector", source},
                          {"target_projector", target},
                          {"version", SATL_VERSION}},
             .min_confidence = arguments.min_confidence.value_or(default_min_confidence)}};
}

} // namespace satl::cli
