#pragma once

#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/diagnostics/markers.hpp>
#include <satl/explain/side.hpp>
#include <satl/numeric/quantile.hpp>
#include <satl/report/detail/page.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace satl::detail {

/// Per group its top markers, each with its mean and detection in every group, in hundredths.
inline Json serialize_markers(const Side& side, const Context& context) {
    // Each marker has a value in every group, so the page grows with the squared group count.
    constexpr Index max_value_count = 100'000;
    const GeneProfile& profile = side.profile();
    const Index group_count = std::ssize(profile.cells);
    const Index marker_count =
        std::min<Index>(12, max_value_count / std::max<Index>(1, group_count * group_count));
    const auto to_hundredths = [](const Vector& values) {
        const Eigen::VectorXi integers = (100 * values).array().round().cast<int>();
        return std::vector(integers.begin(), integers.end());
    };
    std::vector<Json> markers(marker_count > 0 ? group_count : 0, Json::array());
    parallel_for(context, "finding markers", std::ssize(markers), [&](Index group) {
        for (const Marker& marker :
             find_markers(profile, side.types, static_cast<Code>(group), marker_count)) {
            markers[group].push_back(
                {{"gene", profile.genes[marker.gene]},
                 {"mean", to_hundredths(profile.means.col(marker.gene))},
                 {"detection", to_hundredths(profile.detection.col(marker.gene))}});
        }
    });
    return markers;
}

/// Per cell statistic and group, the five quantiles of a box plot.
inline Json serialize_quality_quantiles(const Side& side) {
    const CellSample& sample = side.record.sample;
    const auto members = group_indices(sample.groups, static_cast<Code>(side.types.size()));
    Json statistics = Json::array();
    for (Index column = 0; column < sample.statistics.cols(); ++column) {
        const Numbers values(sample.statistics.col(column).begin(),
                             sample.statistics.col(column).end());
        for (const Indices& cells : members) {
            Numbers quantiles;
            for (const double level : {0.05, 0.25, 0.5, 0.75, 0.95}) {
                quantiles.push_back(compute_quantile(gather(values, cells), level));
            }
            statistics[column].push_back(quantiles);
        }
    }
    return statistics;
}

inline Json serialize_species(const Side& side, const Context& context) {
    const SpeciesRecord& record = side.record;
    Json flag_counts = Json::object();
    for (std::size_t i = 0; i < record.flagged.size(); ++i) {
        flag_counts[std::string(quality_flag::names.at(i))] = record.flagged[i];
    }
    return {{"name", record.name},
            {"cells", record.cells},
            {"genes", record.profile.genes.size()},
            {"features", side.to_common.axes.rows()},
            {"screened", record.space.quality.has_value()},
            {"types", side.types},
            {"sizes", record.group_sizes},
            {"flagged", flag_counts},
            {"limits",
             {{"few_genes", record.limits.min_genes},
              {"many_genes", record.limits.max_genes},
              {"mitochondrial", record.limits.max_mitochondrial},
              {"empty_droplet", record.limits.droplet_genes}}},
            {"quality", serialize_quality_quantiles(side)},
            {"markers", serialize_markers(side, context)}};
}

} // namespace satl::detail
