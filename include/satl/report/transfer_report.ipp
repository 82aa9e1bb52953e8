#include <satl/report/transfer_report.hpp>

#include <satl/core/parallel.hpp>
#include <satl/pipeline/tables.hpp>
#include <satl/report/detail/map_data.hpp>
#include <satl/report/detail/page.hpp>
#include <satl/report/detail/population_data.hpp>
#include <satl/report/detail/species_data.hpp>

namespace satl {

SATL_INLINE std::string transfer_report(const Result& result, const Dataset& target,
                                        const Context& context,
                                        const std::map<std::string, std::string>& run_options) {
    namespace assets = report_assets;
    const Model& model = result.model;
    const auto sides = get_sides(model);
    const Integers has_empty_label = detail::find_empty_labels(result, target);
    // Each map has serial steps, so they are drawn concurrently.
    std::array<detail::Json, 2> maps;
    const Context silent_context = context.without_callbacks();
    parallel_for(context, "drawing the maps", std::ssize(maps), [&](Index index) {
        maps.at(index) =
            index == 0
                ? detail::serialize_target_map(model.target.sample, has_empty_label, silent_context)
                : detail::serialize_common_map(model, has_empty_label, silent_context);
    });
    const detail::Json data{{"types", model.types},
                            {"sourceTypes", model.source_type_count},
                            {"given", model.given},
                            {"axes", model.alignment.target.axes.cols()},
                            {"settings", model.settings},
                            {"options", run_options},
                            {"sure", high_confidence},
                            {"minConfidence", model.can_abstain ? model.min_confidence : 0},
                            {"orthologs", result.orthologs.has_value()},
                            {"weighed", result.review.has_probabilities},
                            {"labelCounts", detail::serialize_label_counts(result)},
                            {"populations", detail::serialize_populations(result, target)},
                            {"nextLabels", detail::serialize_next_labels(result, target)},
                            {"notFound", result.review.not_found},
                            {"disputed", result.disputed.size()},
                            {"mixedClusters", list_mixed_clusters(result.clusters)},
                            {"synonyms", detail::to_json_rows(label_map_draft(result))},
                            {"selfCheck", detail::to_json_rows(self_check_table(result))},
                            {"source", detail::serialize_species(sides[0], context)},
                            {"target", detail::serialize_species(sides[1], context)},
                            {"ownMap", std::move(maps[0])},
                            {"commonMap", std::move(maps[1])}};
    return detail::render_page(
        data, {assets::naming_js, assets::label_counts_js, assets::quality_flags_js,
               assets::findings_js, assets::answer_js, assets::next_labels_js, assets::maps_js,
               assets::map_input_js, assets::cell_map_js, assets::marker_views_js,
               assets::markers_js, assets::checks_js, assets::methods_js, assets::transfer_js});
}

} // namespace satl
