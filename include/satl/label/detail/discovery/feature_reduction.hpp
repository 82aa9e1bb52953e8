#pragma once

#include <satl/core/parallel.hpp>
#include <satl/core/random.hpp>
#include <satl/label/shared_rows.hpp>
#include <satl/project/linear_axes.hpp>

#include <algorithm>

// The labeller fits a dozen metrics, each in a time that is cubic in the number of features, and on
// fewer cells than a wide embedding has features. So it works on their principal components.
namespace satl::detail::discovery {

/// Replaces `rows` by their products with their leading principal axes, if they have more than
/// twice as many features as it needs for `type_count` types. Returns the axes, or else an empty
/// matrix. The rows are not normalised again, so that the classifier stays affine in the original
/// ones.
inline Matrix reduce_features(SharedRows& rows, Index type_count, const Context& context) {
    constexpr Index max_sample_size = 10'000;
    const Index component_count = std::max<Index>(64, type_count);
    if (rows.cols() <= 2 * component_count) {
        return {};
    }
    const Indices sample = Random(context.seed, "feature reduction")
                               .sample(make_index_range(rows.rows()), max_sample_size);
    // Single precision would lose the variation of an embedding that lies far from the origin.
    const RowVector mean = rows.colwise().mean();
    const Blocks batches{std::ssize(sample), 1024};
    Moments moments(rows.cols());
    for (Index i = 0; i < batches.count(); ++i) {
        Matrix batch = take_rows(rows, gather(sample, make_index_range(batches[i])));
        batch.rowwise() -= mean;
        moments.add(batch, context);
    }
    Matrix axes = compute_principal_axes(moments, batches.rows, component_count, context).weights;
    Matrix reduced(rows.rows(), axes.cols());
    parallel_for(context, "reducing features", Blocks{rows.rows()}, [&](RowRange range) {
        reduced.middleRows(range.first, range.count) =
            multiply(rows.middleRows(range.first, range.count), axes);
    });
    rows = std::move(reduced);
    return axes;
}

} // namespace satl::detail::discovery
