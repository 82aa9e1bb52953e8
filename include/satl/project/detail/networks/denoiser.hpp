#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/parallel.hpp>
#include <satl/numeric/moments.hpp>
#include <satl/preprocess/variable_genes.hpp>
#include <satl/project/detail/networks/count_limits.hpp>
#include <satl/project/detail/networks/encoder.hpp>
#include <satl/project/detail/neural/affine.hpp>
#include <satl/project/linear_axes.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace satl::detail::nn {

/// Principal components of DCA's denoised counts: scaled to 10,000 per cell, log(1 + ·), variable
/// genes, standardised and clipped at +10. It starts from the last hidden layer before its ReLU.
class DenoisedComponents {
public:
    [[nodiscard]] static DenoisedComponents fit(const Affine& mean_layer, const Tensor& codes,
                                                Index components, const Context& context) {
        DenoisedComponents fitted;
        fitted.means_ = mean_layer;
        const Indices selected =
            select_genes(compute_moments(codes, context,
                                         [&](const Tensor& chunk) {
                                             return fitted.compute_normalized_counts(chunk);
                                         }),
                         4 * components);
        fitted.move_to_front(selected);

        const GeneMoments log_moments = compute_moments(codes, context, [&](const Tensor& chunk) {
            return fitted.compute_log_counts(chunk, std::ssize(selected));
        });
        fitted.scale_ =
            log_moments.variances.array().max(1e-8).sqrt().inverse().cast<float>().transpose();
        fitted.shift_ = -fitted.scale_ * log_moments.means.array().cast<float>().transpose();

        Moments moments(std::ssize(selected));
        const Blocks blocks{codes.rows()};
        for (Index i = 0; i < blocks.count(); ++i) {
            context.report({"principal components", i, blocks.count()});
            Matrix rows(blocks[i].count, selected.size());
            parallel_for(context.without_callbacks(), "", Blocks{rows.rows(), chunk_cell_count},
                         [&](RowRange chunk) {
                             rows.middleRows(chunk.first, chunk.count) =
                                 to_matrix(fitted.compute_standardized_values(
                                     codes.middleRows(blocks[i].first + chunk.first, chunk.count)));
                         });
            moments.add(rows, context);
        }
        const LinearAxes axes = compute_principal_axes(moments, codes.rows(), components, context);
        fitted.axes_ = {axes.weights.cast<float>().array(),
                        RowVector(-axes.mean * axes.weights).cast<float>().array()};
        return fitted;
    }

    [[nodiscard]] Index feature_count() const { return axes_.weights.cols(); }

    [[nodiscard]] Tensor operator()(const Tensor& codes) const {
        Tensor features(codes.rows(), feature_count());
        const Blocks chunks{codes.rows(), chunk_cell_count};
        for (Index i = 0; i < chunks.count(); ++i) {
            features.middleRows(chunks[i].first, chunks[i].count) = axes_(
                compute_standardized_values(codes.middleRows(chunks[i].first, chunks[i].count)));
        }
        return features;
    }

    [[nodiscard]] Archive save() const {
        Archive archive;
        archive.put_group("means", save_layer(means_));
        archive.put("scale", to_matrix(scale_));
        archive.put("shift", to_matrix(shift_));
        archive.put_group("axes", save_layer(axes_));
        return archive;
    }

    [[nodiscard]] static DenoisedComponents load(const Archive& archive, const Encoder& encoder) {
        DenoisedComponents loaded;
        loaded.means_ =
            load_layer(archive.group("means"), encoder.code_size(), encoder.expression.width());
        loaded.scale_ = load_tensor(archive, "scale", 1);
        archive.require(loaded.scale_.size() <= encoder.expression.width(), "scale");
        loaded.shift_ = load_tensor(archive, "shift", 1, loaded.scale_.size());
        loaded.axes_ = load_layer(archive.group("axes"), loaded.scale_.size());
        return loaded;
    }

private:
    /// The number of cells whose dense denoised counts fit in cache.
    static constexpr Index chunk_cell_count = 48;

    static GeneMoments compute_moments(const Tensor& codes, const Context& context,
                                       const std::function<Tensor(const Tensor&)>& compute_values) {
        // Shifting by the first cell's values avoids cancellation for genes of low variance.
        const Row origin = compute_values(codes.topRows(1));

        Matrix totals = Matrix::Zero(2, origin.size());
        const Blocks chunks{codes.rows(), chunk_cell_count};
        parallel_fold(
            context, "denoising", chunks.count(),
            [&](Index i) {
                Tensor values = compute_values(codes.middleRows(chunks[i].first, chunks[i].count));
                values.rowwise() -= origin;
                Tensor chunk(2, origin.size());
                chunk << sum_columns(values), sum_columns(values.square());
                return chunk;
            },
            [&](const Tensor& chunk) { totals += to_matrix(chunk); });
        const auto cell_count = static_cast<double>(codes.rows());
        const Eigen::ArrayXd offsets = totals.row(0).transpose() / cell_count;
        const Eigen::ArrayXd squares = totals.row(1).transpose();
        return {offsets + origin.transpose().cast<double>(),
                (squares - cell_count * offsets.square()).max(0) / (cell_count - 1)};
    }

    /// Seurat's thresholds on mean and dispersion, unless fewer than `min_count` genes pass them.
    static Indices select_genes(const GeneMoments& moments, Index min_count) {
        const Indices candidates = variable_genes(moments, 2000);
        const Vector scores = compute_standardized_dispersions(moments);
        Indices passing = candidates;
        std::erase_if(passing, [&](Index gene) {
            const double log_mean = std::log1p(moments.means(gene));
            return log_mean <= 0.0125 || log_mean >= 3 || scores(gene) <= 0.5;
        });
        if (candidates.empty()) {
            throw InputError(
                "the denoised counts of DCA have no variable gene; use the projector pca");
        }
        return std::ssize(passing) < min_count ? candidates : passing;
    }

    /// `selected` is ascending, so no swap moves a gene that is selected later.
    void move_to_front(const Indices& selected) {
        for (Index i = 0; i < std::ssize(selected); ++i) {
            means_.weights.col(i).swap(means_.weights.col(selected[i]));
            std::swap(means_.bias(i), means_.bias(selected[i]));
        }
    }

    [[nodiscard]] Tensor compute_normalized_counts(const Tensor& codes) const {
        Tensor counts = means_(codes.max(0));
        for (Index cell = 0; cell < counts.rows(); ++cell) {
            // An aligned copy makes the summation order independent of the row's address.
            const Row row = counts.row(cell).max(min_log_mean).min(max_log_mean);
            const Row means = row.exp();
            counts.row(cell) = means * (1e4F / means.sum());
        }
        return counts;
    }

    [[nodiscard]] Tensor compute_log_counts(const Tensor& codes, Index gene_count) const {
        const Tensor counts = compute_normalized_counts(codes);
        Tensor values(codes.rows(), gene_count);
        for (Index cell = 0; cell < counts.rows(); ++cell) {
            values.row(cell) = Row((counts.row(cell).head(gene_count) + 1).log());
        }
        return values;
    }

    [[nodiscard]] Tensor compute_standardized_values(const Tensor& codes) const {
        Tensor values = compute_log_counts(codes, scale_.size());
        scale_and_shift(values, scale_, shift_);
        return values.min(10);
    }

    Affine means_; ///< The variable genes come first.
    Row scale_;
    Row shift_;
    Affine axes_;
};

} // namespace satl::detail::nn
