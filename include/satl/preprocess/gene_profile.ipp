#include <satl/preprocess/gene_profile.hpp>

namespace satl {

namespace detail {
/// The axes are padded to a multiple of its size, so that no loop over them has a remainder.
using AxisGroup = Eigen::Array<double, 8, 1>;
} // namespace detail

SATL_INLINE GeneProfile GeneProfile::of(const Dataset& data, const Codes& groups, Code group_count,
                                        const Matrix& coordinates, const Context& context) {
    const GeneIndex index = GeneIndex::of(data);
    const Dataset values = log_normalize(data, index, make_index_range(index.size()), total);
    const Matrix zeros = Matrix::Zero(group_count, index.size());
    const Blocks axis_groups{coordinates.cols(), detail::AxisGroup::SizeAtCompileTime};
    Matrix centred = Matrix::Zero(coordinates.rows(), axis_groups.count() * axis_groups.size);
    centred.leftCols(coordinates.cols()) = coordinates.rowwise() - coordinates.colwise().mean();
    GeneProfile profile{index.names, Integers(group_count),
                        zeros,       zeros,
                        zeros,       Matrix::Zero(index.size(), centred.cols())};
    for (const Code group : groups) {
        ++profile.cells[group];
    }
    // Each task owns a range of genes, so there are no partial sums to merge.
    const Blocks stripes{index.size(), index.size() / 8 + 1};
    for_each_batch(values, context, "profiling genes", 512,
                   [&](RowRange batch, std::span<const RowBlock> blocks) {
                       parallel_for(context.without_callbacks(), "", stripes, [&](RowRange stripe) {
                           Index cell = batch.first;
                           for (const RowBlock& block : blocks) {
                               for (Index i = 0; i < block.rows(); ++i, ++cell) {
                                   profile.add_row(block.row(i), stripe, groups[cell],
                                                   centred.data() + cell * centred.cols());
                               }
                           }
                       });
                   });
    profile.normalize_sums(centred);
    profile.correlation.conservativeResize(Eigen::NoChange, coordinates.cols());
    return profile;
}

SATL_INLINE Archive GeneProfile::save() const {
    Archive archive;
    archive.put("genes", genes);
    archive.put("cells", cells);
    archive.put("means", means);
    archive.put("variances", variances);
    archive.put("detection", detection);
    archive.put("correlation", correlation);
    return archive;
}

SATL_INLINE GeneProfile GeneProfile::load(const Archive& archive) {
    const auto& genes = archive.get<Names>("genes");
    const auto& cells = archive.get<Integers>("cells");
    const auto by_group = [&](std::string_view name) {
        return archive.matrix(name, std::ssize(cells), std::ssize(genes));
    };
    return {genes,
            cells,
            by_group("means"),
            by_group("variances"),
            by_group("detection"),
            archive.matrix("correlation", std::ssize(genes))};
}

SATL_INLINE void GeneProfile::add_row(SparseRow row, RowRange stripe, Code group,
                                      const double* position) {
    const auto find_entry = [&](Index gene) {
        return std::ranges::lower_bound(row.columns, gene) - row.columns.begin();
    };
    const Index first = find_entry(stripe.first);
    const Index end = find_entry(stripe.end());
    double* const sums = &means(group, 0);
    double* const squares = &variances(group, 0);
    double* const counts = &detection(group, 0);
    for (Index k = first; k < end; ++k) {
        const double value = row.values[k];
        sums[row.columns[k]] += value;
        squares[row.columns[k]] += value * value;
        counts[row.columns[k]] += 1;
    }
    const Index width = correlation.cols();
    for (Index axis = 0; axis < width; axis += detail::AxisGroup::SizeAtCompileTime) {
        const detail::AxisGroup coordinates = detail::AxisGroup::Map(position + axis);
        double* const products = correlation.data() + axis;
        for (Index k = first; k < end; ++k) {
            detail::AxisGroup::Map(products + row.columns[k] * width) +=
                row.values[k] * coordinates;
        }
    }
}

SATL_INLINE void GeneProfile::normalize_sums(const Matrix& centred) {
    const auto count = static_cast<double>(std::max<Index>(1, centred.rows()));
    const RowVector lengths = centred.colwise().norm().cwiseMax(1e-12);
    const RowVector sums = means.colwise().sum();
    const RowVector squares = variances.colwise().sum();
    for (Index gene = 0; gene < correlation.rows(); ++gene) {
        const double spread = squares(gene) - sums(gene) * sums(gene) / count;
        const double scale = spread > 1e-12 * squares(gene) ? 1 / std::sqrt(spread) : 0;
        correlation.row(gene) = scale * correlation.row(gene).cwiseQuotient(lengths);
    }
    for (Index group = 0; group < means.rows(); ++group) {
        const auto size = static_cast<double>(std::max<Index>(1, cells[group]));
        means.row(group) /= size;
        detection.row(group) /= size;
        variances.row(group) =
            (variances.row(group) / size - means.row(group).cwiseAbs2()).cwiseMax(0);
    }
}

} // namespace satl
