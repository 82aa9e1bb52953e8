#include <satl/project/linear_axes.hpp>

#include <satl/core/indices.hpp>
#include <satl/numeric/eigensolver.hpp>
#include <satl/project/detail/option_checks.hpp>

#include <algorithm>
#include <utility>

namespace satl {

SATL_INLINE Archive LinearAxes::save() const {
    Archive archive;
    archive.put("mean", Matrix(mean));
    archive.put("weights", weights);
    archive.put("variances", Matrix(variances.transpose()));
    return archive;
}

SATL_INLINE LinearAxes LinearAxes::load(const Archive& archive, Index input_count) {
    const Matrix& weights = archive.matrix("weights", input_count);
    return {archive.matrix("mean", 1, input_count), weights,
            archive.matrix("variances", 1, weights.cols()).transpose()};
}

SATL_INLINE LinearAxes compute_principal_axes(const Moments& moments, Index cell_count,
                                              Index component_count, const Context& context) {
    detail::require_at_least("components", component_count, 1);
    RowVector mean = moments.mean();
    constexpr double relative_noise = 1e-5; // Of a single-precision covariance.
    const Index count =
        std::min({component_count, std::max<Index>(1, cell_count - 1), mean.size()});
    const Moments::Covariance covariance = moments.compute_covariance(context);
    const Eigenpairs pairs = select_positive_eigenpairs(
        approximate_top_eigenpairs(covariance.lower, count, context), relative_noise);
    return {std::move(mean), take_rows(Matrix(pairs.vectors), covariance.ranks), pairs.values};
}

} // namespace satl
