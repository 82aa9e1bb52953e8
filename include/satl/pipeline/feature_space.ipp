#include <satl/pipeline/feature_space.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/sampling.hpp>
#include <satl/preprocess/detail/statistics_recorder.hpp>
#include <satl/preprocess/resolve_input.hpp>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

namespace satl {

namespace detail {

/// Scales usable rows to unit length, and zeroes the others.
inline Features normalize_features(Features features, const Dataset& data, const Context& context) {
    Identity::require_feature_count(features.rows.cols(), data);
    features.quality.flags.resize(data.cell_count());
    parallel_for(context.without_callbacks(), "", Blocks{data.cell_count()}, [&](RowRange range) {
        // The copy is aligned alike for every block, so a row's rounding does not depend on its
        // index.
        RowVector row(features.rows.cols());
        for (Index cell = range.first; cell < range.end(); ++cell) {
            row = features.rows.row(cell);
            const double length = row.norm();
            if (length == 0 && features.is_usable(cell)) {
                features.quality.flags[cell] = quality_flag::no_values;
            }
            if (features.is_usable(cell)) {
                features.rows.row(cell) *= 1 / length;
            } else {
                features.rows.row(cell).setZero();
            }
        }
    });
    return features;
}

inline void note_input(const ResolvedInput& input, const QualityControlResult& quality,
                       const Context& context) {
    const std::string& origin = input.counts.info().origin;
    const CellStatistics& statistics = quality.statistics;
    context.note("{} is read as {}{}", origin, input.scale.description(),
                 statistics.mitochondrial_genes > 0
                     ? "."
                     : ". No gene is known as mitochondrial, so that check is off "
                       "(`mitochondrial_genes`).");
    if (statistics.duplicate_columns > 0) {
        context.note("{} has {}; the counts of one name are summed.", origin,
                     format_count(statistics.duplicate_columns, "repeated gene name"));
    }
    if (const auto count = std::ranges::count(quality.flags, quality_flag::empty_droplet);
        count > 0) {
        context.note("{} has {} with under {} detected genes; these get no label, unless "
                     "`min_genes` is 0.",
                     origin, format_count(count, "empty droplet"),
                     static_cast<Index>(std::ceil(quality.limits.droplet_genes)));
    }
}

/// Unless `quality` is known already, it is computed from the rows that the projector reads.
inline Features project_counts(const AnyFittedProjector& projector, const ResolvedInput& input,
                               const QualityOptions& options,
                               std::optional<QualityControlResult> quality,
                               const Context& context) {
    // The caller has the cell names, of which a copy would be a large part of the memory.
    const DatasetInfo& info = input.counts.info();
    Features features{.counts = input.counts.with_info({.genes = info.genes,
                                                        .kind = info.kind,
                                                        .origin = info.origin,
                                                        .is_peak_matrix = info.is_peak_matrix})};
    if (quality) {
        features.rows = projector.transform(input.counts, context);
        features.quality = std::move(*quality);
    } else {
        const auto recorder =
            std::make_shared<StatisticsRecorder>(input.counts, options.mitochondrial_genes);
        features.rows =
            projector.transform(StatisticsRecorder::make_recording_view(recorder), context);
        features.quality = apply_quality_limits(recorder->finish(context), options, context);
    }
    note_input(input, features.quality, context);
    return normalize_features(std::move(features), input.counts, context);
}

struct FitSample {
    Dataset counts;                                ///< The sampled cells that pass quality control.
    std::optional<QualityControlResult> quality{}; ///< Of all cells, if they had to be read.
};

/// Samples before it reads all cells, except from an unfiltered matrix: there, the sample is drawn
/// from the non-empty barcodes, and so equals that of the filtered matrix.
inline FitSample draw_fit_sample(const Dataset& counts, const FeatureOptions& options,
                                 const Context& context) {
    const auto check_cells = [&](const Dataset& cells) {
        return run_quality_control(cells, options.quality, context);
    };
    const auto is_empty = [](QualityFlags flags) { return (flags & quality_flag::unusable) != 0; };
    if (counts.cell_count() <= options.max_fit_cells) {
        QualityControlResult quality = check_cells(counts);
        Dataset passing = counts.select_cells(find_passing_cells(quality, counts));
        return {std::move(passing), std::move(quality)};
    }
    {
        const Dataset sample = sample_dataset(counts, make_index_range(counts.cell_count()),
                                              options.max_fit_cells, context);
        const QualityControlResult quality = check_cells(sample);
        if (std::ranges::none_of(quality.flags, is_empty)) {
            return {sample.select_cells(find_passing_cells(quality, sample))};
        }
    }
    QualityControlResult quality = check_cells(counts);
    const Dataset sample = sample_dataset(
        counts,
        indices_where(counts.cell_count(), [&](Index i) { return !is_empty(quality.flags[i]); }),
        options.max_fit_cells, context);
    return {sample.select_cells(find_passing_cells(check_cells(sample), sample)),
            std::move(quality)};
}

} // namespace detail

SATL_INLINE Features FeatureSpace::transform(const Dataset& data, const Context& context) const {
    if (quality && data.info().kind == ValueKind::features) {
        throw InputError("{} holds ready features, but the model was fitted on gene "
                         "expression; give counts or log values",
                         data.info().origin);
    }
    const auto& genes = projector.matched_genes();
    if (genes) {
        require_overlap(*genes, data, context);
    }
    const Dataset ordered_data = genes ? data : columns.reorder_columns(data);
    if (!quality) {
        return detail::normalize_features({projector.transform(ordered_data, context)}, data,
                                          context);
    }
    const ResolvedInput input = resolve_input(ordered_data, scale, context);
    if (scale) {
        return detail::project_counts(projector, input, *quality, std::nullopt, context);
    }
    // The projector of a format-1 model was fitted on the values as they were given.
    Features features{projector.transform(ordered_data, context),
                      run_quality_control(input.counts, *quality, context), input.counts};
    detail::note_input(input, features.quality, context);
    return detail::normalize_features(std::move(features), data, context);
}

SATL_INLINE Archive FeatureSpace::save() const {
    Archive archive;
    archive.put_group("projector", projector.save());
    archive.put("column_names", columns.names);
    archive.put_integer("column_count", columns.count);
    if (quality) {
        archive.put_group("quality_options", quality->save());
    }
    if (scale) {
        archive.put_number("value_scale/log_base", scale->log_base);
        archive.put_integer("value_scale/has_fractions", scale->has_fractions ? 1 : 0);
    }
    return archive;
}

SATL_INLINE FeatureSpace FeatureSpace::load(const Archive& archive, AnyFittedProjector projector) {
    FeatureSpace space{std::move(projector),
                       {archive.get<Names>("column_names"), archive.integer("column_count")}};
    if (const Archive options = archive.group("quality_options"); !options.entries().empty()) {
        space.quality = QualityOptions::load(options);
    }
    if (const Archive saved = archive.group("value_scale"); !saved.entries().empty()) {
        const double log_base = saved.number("log_base");
        saved.require(log_base == 0 || (log_base >= 2 && log_base <= 10), "log_base");
        space.scale = ValueScale{log_base, saved.integer("has_fractions") != 0};
    }
    return space;
}

SATL_INLINE void FeatureOptions::validate() const {
    quality.validate();
    if (max_fit_cells < 2) {
        throw InputError("max_fit_cells must be in [2, inf), got {}", max_fit_cells);
    }
}

SATL_INLINE FittedFeatures extract_features(const Dataset& data, const AnyProjector& projector,
                                            const FeatureOptions& options, const Context& context) {
    options.validate();
    FittedFeatures fitted;
    FeatureSpace& space = fitted.space;
    if (projector.needs_counts() && data.info().kind != ValueKind::features) {
        const ResolvedInput input = resolve_input(data, {}, context);
        std::optional<QualityControlResult> quality;
        { // The sample is freed before the features are allocated.
            detail::FitSample sample = detail::draw_fit_sample(input.counts, options, context);
            space.projector = projector.fit(sample.counts, context);
            quality = std::move(sample.quality);
        }
        space.quality = options.quality;
        space.scale = input.scale;
        fitted.features = detail::project_counts(space.projector, input, options.quality,
                                                 std::move(quality), context);
    } else {
        space.projector = projector.needs_counts() ? AnyFittedProjector(Identity::fit(data))
                                                   : projector.fit(data, context);
        fitted.features =
            detail::normalize_features({space.projector.transform(data, context)}, data, context);
    }
    if (!space.projector.matched_genes()) {
        space.columns = {data.info().genes, data.gene_count()};
    }
    return fitted;
}

} // namespace satl
