#include <satl/preprocess/value_scale.hpp>

#include <satl/core/error.hpp>
#include <satl/numeric/quantile.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <utility>
#include <vector>

namespace satl {

SATL_INLINE double ValueScale::to_count(double value) const {
    return is_log() ? std::expm1(value * std::log(log_base)) : value;
}

SATL_INLINE std::string ValueScale::description() const {
    if (!is_log()) {
        return "counts";
    }
    return log_base == std::numbers::e ? "log values"
                                       : "log" + std::to_string(std::lround(log_base)) + " values";
}

namespace detail {

SATL_INLINE void throw_negative_value_error(const Dataset& data, Index cell) {
    throw InputError("{}: cell {} has negative values, so these are neither counts nor log counts. "
                     "For scaled expression, give the counts instead; for ready features such as "
                     "principal components, set `kind` to features",
                     data.info().origin, data.cell_name(cell));
}

using SampledValues = std::vector<std::vector<double>>;

/// The positive values of the first non-empty cells after evenly spaced offsets.
inline SampledValues sample_positive_values(const Dataset& data, const Context& context) {
    constexpr Index run_count = 16;
    constexpr Index run_length = 8;
    constexpr Index max_read_rows = 256;
    const Blocks ranges{data.cell_count(), std::max(run_length, data.cell_count() / run_count)};
    const auto sample_range = [&](Index index) {
        const Index first = ranges[index].first;
        const Index end = ranges[index].end();
        SampledValues cells;
        // The row count doubles with each read, so a long range of empty rows takes few reads.
        RowRange rows{first, std::min(run_length, end - first)};
        while (rows.count > 0 && std::ssize(cells) < run_length) {
            const RowBlock block = data.read(rows);
            for (Index i = 0; i < block.rows() && std::ssize(cells) < run_length; ++i) {
                std::vector<double> values(block.row(i).values.begin(), block.row(i).values.end());
                std::erase(values, 0.0);
                if (std::ranges::any_of(values, [](double value) { return value < 0; })) {
                    throw_negative_value_error(data, rows.first + i);
                }
                if (!values.empty()) {
                    cells.push_back(std::move(values));
                }
            }
            rows = {rows.end(), std::min({2 * rows.count, max_read_rows, end - rows.end()})};
        }
        return cells;
    };
    SampledValues sample;
    parallel_fold(context.without_callbacks(), "", ranges.count(), sample_range,
                  [&](SampledValues cells) { sample.append_range(std::views::as_rvalue(cells)); });
    return sample;
}

/// The robust standard deviation of the cells' log totals. It is 0 for normalised data.
inline double compute_total_deviation(const SampledValues& cells, ValueScale scale) {
    std::vector<double> log_totals;
    for (const auto& values : cells) {
        double total = 0;
        for (const double value : values) {
            total += scale.to_count(value);
        }
        log_totals.push_back(std::log(total));
    }
    return compute_robust_spread(log_totals).deviation;
}

/// A cell's two smallest values usually represent one and two molecules. Returns the lower quartile
/// of the distance of their ratio from 2. Each cell's values must be sorted.
inline double compute_doubling_error(const SampledValues& cells, ValueScale scale) {
    std::vector<double> errors;
    for (const auto& values : cells) {
        const auto second = std::ranges::upper_bound(values, values.front());
        errors.push_back(
            second == values.end()
                ? 1
                : std::abs(scale.to_count(*second) / scale.to_count(values.front()) - 2));
    }
    return compute_quantile(errors, 0.25);
}

/// The log base (0 for counts) under which the values double or have equal totals, to within
/// `tolerance`. `default_base` wins a tie.
inline std::optional<double> find_consistent_base(SampledValues cells, double default_base,
                                                  double tolerance) {
    constexpr std::size_t min_cells_for_totals = 5;
    for (auto& values : cells) {
        std::sort(values.begin(), values.end());
    }
    for (const auto compute_error : {compute_doubling_error, compute_total_deviation}) {
        std::optional<double> best_base;
        double min_error = tolerance;
        for (const double base : {default_base, 0.0, std::numbers::e, 2.0, 10.0}) {
            if (const double error = compute_error(cells, {base}); error < min_error) {
                min_error = error;
                best_base = base;
            }
        }
        if (best_base || cells.size() < min_cells_for_totals) {
            return best_base;
        }
    }
    return std::nullopt;
}

/// The base of small fractional values that are consistent with none, from their distribution.
inline double estimate_base(const Dataset& data, const SampledValues& cells,
                            const std::vector<double>& values, Index integer_count) {
    const double deviation = compute_total_deviation(cells, {std::numbers::e});
    // Corrected counts: many remain integers, and their exponentials vary widely.
    if (5 * integer_count >= std::ssize(values) || deviation > 1.5) {
        return 0;
    }
    if (compute_quantile(values, 0.5) > 2.5 || deviation < 0.25) {
        return std::numbers::e;
    }
    throw InputError("{} holds small fractions that could be corrected counts or log values; set "
                     "`kind` to counts or log",
                     data.info().origin);
}

} // namespace detail

SATL_INLINE ValueScale detect_scale(const Dataset& data, const std::optional<ValueScale>& fitted,
                                    const Context& context) {
    constexpr double max_log_value = 25; // log2 of counts per million stays below 20.
    constexpr std::size_t small_batch_size = 20;
    const ValueKind kind = data.info().kind;
    const detail::SampledValues cells = detail::sample_positive_values(data, context);
    std::vector<double> values;
    for (const auto& cell : cells) {
        values.append_range(cell);
    }
    const bool has_large_values =
        std::ranges::any_of(values, [](double value) { return value > max_log_value; });
    const Index integer_count =
        std::ranges::count_if(values, [](double value) { return value == std::round(value); });
    const bool has_fractions = integer_count < std::ssize(values);
    if (kind == ValueKind::counts ||
        (kind != ValueKind::log && (has_large_values || !has_fractions))) {
        return {0, has_fractions};
    }

    const bool uses_fitted = fitted && (fitted->has_fractions || fitted->is_log());
    const double fitted_base = uses_fitted ? fitted->log_base : 0;
    // A few cells may be consistent with a wrong base by chance.
    const double tolerance = uses_fitted && cells.size() < small_batch_size ? 1e-5 : 0.01;
    const double base =
        has_large_values ? -1
                         : detail::find_consistent_base(cells, fitted_base, tolerance).value_or(-1);
    if (kind == ValueKind::log && base <= 0) {
        return {fitted_base > 0 ? fitted_base : std::numbers::e, has_fractions};
    }
    if (base >= 0 || uses_fitted) {
        return {base >= 0 ? base : fitted_base, has_fractions};
    }
    return {detail::estimate_base(data, cells, values, integer_count), has_fractions};
}

} // namespace satl
