#include <satl/preprocess/quality.hpp>

#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>
#include <satl/numeric/quantile.hpp>
#include <satl/preprocess/detail/empty_droplets.hpp>
#include <satl/preprocess/detail/statistics_recorder.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace satl {

SATL_INLINE void QualityOptions::validate() const {
    if (min_genes && *min_genes < 0) {
        throw InputError("`min_genes` must be in [0, inf), got {}", *min_genes);
    }
    const Index lower_bound = std::max<Index>(1, min_genes.value_or(1));
    if (max_genes && *max_genes < lower_bound) {
        throw InputError("`max_genes` must be in [{}, inf), got {}", lower_bound, *max_genes);
    }
    if (max_mitochondrial &&
        (is_nan(*max_mitochondrial) || *max_mitochondrial < 0 || *max_mitochondrial > 1)) {
        throw InputError("`max_mitochondrial` must be in [0, 1], got {}", *max_mitochondrial);
    }
}

SATL_INLINE Archive QualityOptions::save() const {
    Archive archive;
    archive.put_integer("min_genes", min_genes.value_or(-1));
    archive.put_integer("max_genes", max_genes.value_or(-1));
    archive.put_number("max_mitochondrial", max_mitochondrial.value_or(-1));
    archive.put("mitochondrial_genes", mitochondrial_genes);
    archive.put_integer("detects_empty_droplets", detects_empty_droplets ? 1 : 0);
    return archive;
}

SATL_INLINE QualityOptions QualityOptions::load(const Archive& archive) {
    const auto to_limit = [](auto value) {
        return value < 0 ? std::nullopt : std::optional(value);
    };
    return {to_limit(archive.integer("min_genes")), to_limit(archive.integer("max_genes")),
            to_limit(archive.number("max_mitochondrial")),
            archive.get<Names>("mitochondrial_genes"),
            archive.contains("detects_empty_droplets") &&
                archive.integer("detects_empty_droplets") != 0};
}

SATL_INLINE std::string describe_flags(QualityFlags flags) {
    std::string text;
    for (std::size_t bit = 0; bit < quality_flag::names.size(); ++bit) {
        if (((flags >> bit) & 1U) != 0) {
            text.append(text.empty() ? "" : "+").append(quality_flag::names.at(bit));
        }
    }
    return text;
}

SATL_INLINE bool is_mitochondrial(std::string_view gene) {
    const std::string prefix = to_lower_case(gene.substr(0, 3));
    return prefix == "mt-" || prefix == "mt:";
}

SATL_INLINE CellStatistics compute_cell_statistics(const Dataset& counts,
                                                   const Names& mitochondrial_genes,
                                                   const Context& context) {
    return detail::StatisticsRecorder(counts, mitochondrial_genes).finish(context);
}

SATL_INLINE QualityLimits compute_quality_limits(const CellStatistics& cells,
                                                 const QualityOptions& options,
                                                 const Context& context) {
    constexpr double default_min_genes = 200;
    const auto get_min_genes = [&](double typical) {
        return options.min_genes ? static_cast<double>(*options.min_genes)
                                 : std::min(default_min_genes, std::floor(typical / 3));
    };
    const std::vector<double> frequencies = detail::count_frequencies(cells.detected);
    QualityLimits limits;
    if (options.detects_empty_droplets) {
        const double typical = detail::compute_typical_gene_count(frequencies, 0);
        limits.droplet_genes =
            detail::find_droplet_limit(frequencies, typical, get_min_genes(typical));
    }
    limits.min_genes =
        get_min_genes(detail::compute_typical_gene_count(frequencies, limits.droplet_genes));

    const double min_detected = std::max({limits.min_genes, limits.droplet_genes, 1.0});
    std::array<RobustSpread, 2> spreads;
    parallel_for(context.without_callbacks(), "", 2, [&](Index task) {
        std::vector<double> values;
        values.reserve(cells.detected.size());
        for (std::size_t cell = 0; cell < cells.detected.size(); ++cell) {
            if (cells.detected[cell] >= min_detected) {
                values.push_back(task == 0 ? std::log(cells.detected[cell])
                                           : cells.mitochondrial_shares[cell]);
            }
        }
        spreads.at(task) = compute_robust_spread(std::move(values));
    });
    const auto& [genes, share] = spreads;
    const double cap = std::exp(genes.median) * std::max(2.5, std::exp(3 * genes.deviation));
    limits.max_genes = options.max_genes ? static_cast<double>(*options.max_genes)
                                         : std::max(std::floor(cap), limits.min_genes);
    limits.max_mitochondrial =
        options.max_mitochondrial.value_or(std::max(0.1, share.median + 3 * share.deviation));
    return limits;
}

SATL_INLINE std::vector<QualityFlags> QualityLimits::flag_cells(const CellStatistics& cells) const {
    std::vector<QualityFlags> flags(cells.detected.size());
    for (std::size_t cell = 0; cell < flags.size(); ++cell) {
        const double genes = cells.detected[cell];
        if (genes == 0 || genes < droplet_genes) {
            flags[cell] = genes == 0 ? quality_flag::no_values : quality_flag::empty_droplet;
            continue;
        }
        flags[cell] |= genes < min_genes ? quality_flag::few_genes : 0;
        flags[cell] |= genes > max_genes ? quality_flag::many_genes : 0;
        flags[cell] |=
            cells.mitochondrial_shares[cell] > max_mitochondrial ? quality_flag::mitochondrial : 0;
    }
    return flags;
}

} // namespace satl
