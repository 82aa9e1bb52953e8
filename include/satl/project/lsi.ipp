#include <satl/project/lsi.hpp>

#include <satl/core/indices.hpp>
#include <satl/core/text.hpp>
#include <satl/numeric/products.hpp>
#include <satl/preprocess/counts.hpp>
#include <satl/project/detail/block_lanczos.hpp>
#include <satl/project/detail/option_checks.hpp>
#include <satl/project/detail/tf_idf.hpp>

#include <algorithm>
#include <atomic>
#include <vector>

namespace satl {

namespace detail {

/// The counts per cell before the logarithm of TF-IDF.
inline constexpr double tf_idf_total = 1e4;

/// Sets the peaks and their statistics, without the SVD.
inline LsiProjection select_peaks(const Dataset& data, Index min_cells, const Context& context) {
    const GeneIndex all_peaks = GeneIndex::of(data);
    // Per peak: the number of cells with a count, and the sum of the counts.
    Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, all_peaks.size());
    fold_blocks(
        as_counts(data, all_peaks), context, "counting peaks",
        [&](RowRange, const RowBlock& block) {
            Eigen::Array2Xd block_sums = Eigen::Array2Xd::Zero(2, all_peaks.size());
            for (Index i = 0; i < block.rows(); ++i) {
                const SparseRow row = block.row(i);
                for (Index k = 0; k < row.size(); ++k) {
                    block_sums.col(row.columns[k]) += Eigen::Array2d(1, row.values[k]);
                }
            }
            return block_sums;
        },
        [&](const Eigen::Array2Xd& block_sums) { sums += block_sums; });
    const Index threshold = std::max<Index>(1, std::min(min_cells, data.cell_count() / 2));
    const Indices selected = indices_where(all_peaks.size(), [&](Index peak) {
        return sums(0, peak) >= static_cast<double>(threshold);
    });
    if (selected.empty()) {
        throw InputError("{} has no peak that is detected in {}; check that it holds counts",
                         data.info().origin, format_count(threshold, "cell"));
    }
    LsiProjection fitted{all_peaks.subset(selected), RowVector(selected.size()),
                         RowVector(selected.size())};
    for (Index i = 0; i < std::ssize(selected); ++i) {
        fitted.inverse_frequencies(i) =
            static_cast<double>(data.cell_count()) / sums(0, selected[i]);
        fitted.count_fractions(i) = sums(1, selected[i]);
    }
    fitted.count_fractions /= fitted.count_fractions.sum();
    return fitted;
}

/// A cell has few copies of a locus, but any RNA data set has transcripts with many more. For RNA,
/// the scan ends at the first cells.
inline bool has_only_small_counts(const Dataset& data, const Context& context) {
    constexpr double max_count = 50;
    const auto is_small_count = [](double value) {
        return value >= 0 && value <= max_count && value == std::floor(value);
    };
    const Blocks ranges{data.cell_count(), std::max<Index>(32, data.min_block_rows())};
    std::atomic<bool> has_counts = false;
    std::atomic<bool> has_other_values = false;
    const auto scan_rows = [&](RowRange range) {
        if (has_other_values) {
            return;
        }
        const RowBlock block = data.read(range);
        if (!std::ranges::all_of(block.values, is_small_count)) {
            has_other_values = true;
        } else if (!block.values.empty()) {
            has_counts = true;
        }
    };
    if (ranges.count() > 0) {
        scan_rows(ranges[0]);
    }
    if (!has_other_values) {
        parallel_for(context, "detecting peaks", ranges, scan_rows);
    }
    return has_counts && !has_other_values;
}

inline TiledMatrix load_tf_idf(const Dataset& data, const LsiProjection& fitted,
                               const Context& context) {
    TiledMatrix matrix{get_row_blocks(data), fitted.peaks.size()};
    matrix.blocks.resize(matrix.row_ranges.count());
    const Dataset counts = as_counts(data, fitted.peaks);
    parallel_for(context, "computing TF-IDF", matrix.row_ranges.count(), [&](Index i) {
        matrix.blocks[i] = compute_tf_idf(counts.read(matrix.row_ranges[i]),
                                          fitted.inverse_frequencies, tf_idf_total);
    });
    return matrix;
}

} // namespace detail

SATL_INLINE bool has_peak_columns(const Dataset& data, const Context& context) {
    constexpr Index min_anonymous_peak_count = 10'000;
    if (data.info().is_peak_matrix) {
        return true;
    }
    const Index peak_count = std::ranges::count_if(data.info().genes, is_peak_name);
    return (peak_count > 0 && 10 * peak_count >= 9 * data.gene_count()) ||
           (data.gene_count() >= min_anonymous_peak_count &&
            detail::has_only_small_counts(data, context));
}

SATL_INLINE Dataset mark_peak_matrix(const Dataset& data, const Context& context) {
    if (data.info().is_peak_matrix || !has_peak_columns(data, context)) {
        return data;
    }
    DatasetInfo info = data.info();
    info.is_peak_matrix = true;
    return data.with_info(std::move(info));
}

SATL_INLINE Matrix LsiProjection::transform(const Dataset& data, const Context& context) const {
    const GeneMatch match = peaks.match(data);
    RowVector offset = RowVector::Zero(weights.cols());
    double missing_fraction = 0;
    for (Index peak = 0; peak < peaks.size(); ++peak) {
        if (!match.has(peak)) {
            offset += means(peak) * weights.row(peak);
            missing_fraction += count_fractions(peak);
        }
    }
    // The present peaks keep the term frequencies that they would have beside the missing ones.
    const double total = detail::tf_idf_total * std::max(0.0, 1 - missing_fraction);
    const Blocks column_ranges{weights.cols(), detail::dense_panel_width};
    std::vector<detail::nn::Tensor> panels(column_ranges.count());
    for (Index i = 0; i < column_ranges.count(); ++i) {
        panels[i] = detail::make_dense_panel(
            weights.middleCols(column_ranges[i].first, column_ranges[i].count));
    }
    Matrix features(data.cell_count(), weights.cols());
    for_each_block(
        as_counts(data, peaks), context, "projecting", [&](RowRange range, const RowBlock& block) {
            detail::TiledMatrix matrix{{range.count, range.count}, peaks.size()};
            matrix.blocks.push_back(detail::compute_tf_idf(block, inverse_frequencies, total));
            for (Index i = 0; i < column_ranges.count(); ++i) {
                const RowRange columns = column_ranges[i];
                features.block(range.first, columns.first, range.count, columns.count) =
                    matrix.multiply(panels[i], context.single_threaded())
                        .leftCols(columns.count)
                        .cast<double>();
            }
            for (Index i = 0; i < range.count; ++i) {
                if (block.row(i).size() > 0) {
                    features.row(range.first + i) += offset;
                }
            }
        });
    return features;
}

SATL_INLINE Archive LsiProjection::save() const {
    Archive archive;
    archive.put_group("peaks", peaks.save());
    archive.put("inverse_frequencies", Matrix(inverse_frequencies));
    archive.put("count_fractions", Matrix(count_fractions));
    archive.put("means", Matrix(means));
    archive.put("weights", weights);
    archive.put("variances", Matrix(variances.transpose()));
    return archive;
}

SATL_INLINE LsiProjection LsiProjection::load(const Archive& archive) {
    LsiProjection loaded{GeneIndex::load(archive.group("peaks"))};
    const auto load_statistic = [&](std::string_view name) -> RowVector {
        const Matrix& values = archive.matrix(name, 1, loaded.peaks.size());
        archive.require(values.size() > 0 && values.minCoeff() >= 0, name);
        return values;
    };
    loaded.inverse_frequencies = load_statistic("inverse_frequencies");
    loaded.count_fractions = load_statistic("count_fractions");
    loaded.means = load_statistic("means");
    loaded.weights = archive.matrix("weights", loaded.peaks.size());
    loaded.variances = archive.matrix("variances", 1, loaded.weights.cols()).transpose();
    return loaded;
}

SATL_INLINE LsiProjection Lsi::fit(const Dataset& data, const Context& context) const {
    detail::require_at_least("components", components, 1);
    detail::require_at_least("min_cells", min_cells, 0);
    detail::require_positive("tolerance", tolerance);
    LsiProjection fitted = detail::select_peaks(data, min_cells, context);
    const detail::TiledMatrix matrix = detail::load_tf_idf(data, fitted, context);
    auto [squared_values, vectors] =
        detail::BlockLanczos(matrix, context)
            .solve(std::min(components, data.cell_count()) + 1, tolerance);
    const Index feature_count = squared_values.size() - 1;
    if (feature_count < 1) {
        throw InputError(
            "{}: the cells differ in no peak apart from their depth, so types can't be told apart",
            data.info().origin);
    }
    // Aᵀ·u / σ is a right singular vector. In place of the depth component, the same product gives
    // the column means.
    const auto cell_count = static_cast<double>(data.cell_count());
    vectors *= squared_values.cwiseSqrt().cwiseInverse().asDiagonal();
    vectors.col(0).setConstant(1 / cell_count);
    Matrix products(fitted.peaks.size(), vectors.cols());
    const Blocks column_ranges{vectors.cols(), detail::dense_panel_width};
    for (Index i = 0; i < column_ranges.count(); ++i) {
        const auto [first, count] = column_ranges[i];
        products.middleCols(first, count) =
            matrix
                .multiply_transposed(detail::make_dense_panel(vectors.middleCols(first, count)),
                                     context)
                .leftCols(count)
                .cast<double>();
    }
    fitted.means = products.col(0).transpose();
    fitted.weights = products.rightCols(feature_count);
    const Vector feature_means = multiply(fitted.means, fitted.weights).transpose();
    fitted.variances =
        (squared_values.tail(feature_count) - cell_count * feature_means.cwiseAbs2()).cwiseMax(0) /
        (cell_count - 1);
    return fitted;
}

} // namespace satl
