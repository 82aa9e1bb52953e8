#include <satl/preprocess/variable_genes.hpp>

namespace satl {

SATL_INLINE GeneMoments compute_gene_moments(const Dataset& counts, double total,
                                             const Context& context) {
    using Sums = Eigen::Array<double, 2, Eigen::Dynamic>;
    const Sums sums =
        sum_over_cells(counts, context, "choosing variable genes",
                       Sums::Zero(2, counts.gene_count()).eval(), [&](Sums& part, SparseRow row) {
                           double* const data = part.data();
                           const double scale = total / total_of(row);
                           for (Index k = 0; k < row.size(); ++k) {
                               const double value = row.values[k] * scale;
                               Eigen::Array2d::Map(data + 2 * Index{row.columns[k]}) +=
                                   Eigen::Array2d(value, value * value);
                           }
                       });
    const auto cells = static_cast<double>(counts.cell_count());
    const Eigen::ArrayXd means = sums.row(0).transpose() / cells;
    const Eigen::ArrayXd squares = sums.row(1).transpose() - cells * means.square();
    // A constant gene's sum of squares is rounding error.
    return {means, (squares > 1e-12 * cells * means.square()).select(squares, 0) /
                       std::max(1.0, cells - 1)};
}

SATL_INLINE Vector compute_standardized_dispersions(const GeneMoments& moments) {
    constexpr Index bin_count = 20;
    const Eigen::ArrayXd levels = moments.means.array().log1p();
    const double min_level = levels.minCoeff();
    const double width = std::max(1e-12, levels.maxCoeff() - min_level) / bin_count;
    std::array<Indices, bin_count> bins;
    for (Index gene = 0; gene < levels.size(); ++gene) {
        const auto bin = static_cast<Index>(std::ceil((levels(gene) - min_level) / width)) - 1;
        if (moments.variances(gene) > 0) {
            bins.at(std::clamp<Index>(bin, 0, bin_count - 1)).push_back(gene);
        }
    }
    Vector scores = Vector::Constant(levels.size(), std::nan(""));
    for (const Indices& genes : bins) {
        Eigen::ArrayXd values(genes.size());
        for (Index i = 0; i < values.size(); ++i) {
            values(i) = std::log(moments.variances(genes[i]) / moments.means(genes[i]));
        }
        const auto size = static_cast<double>(genes.size());
        values -= values.sum() / size;
        const double deviation = std::sqrt(values.square().sum() / (size - 1));
        for (Index i = 0; i < values.size(); ++i) {
            scores(genes[i]) = deviation > 0 ? values(i) / deviation : 1;
        }
    }
    return scores;
}

SATL_INLINE Indices variable_genes(const GeneMoments& moments, Index count) {
    const Vector scores = compute_standardized_dispersions(moments);
    Indices genes = argsort_by(
        indices_where(scores.size(), [&](Index g) { return !is_nan(scores(g)); }),
        [&](Index gene) { return -scores(gene); }, count);
    std::sort(genes.begin(), genes.end());
    return genes;
}

} // namespace satl
