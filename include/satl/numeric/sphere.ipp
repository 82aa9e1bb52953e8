#include <satl/numeric/sphere.hpp>

#include <satl/core/parallel.hpp>
#include <satl/numeric/detail/kernels.hpp>

#include <cmath>

namespace satl {

SATL_INLINE Matrix normalize_rows(Matrix rows) {
    for (Index i = 0; i < rows.rows(); ++i) {
        double* const row = detail::get_row(rows, i);
        if (const double norm = std::sqrt(detail::compute_dot_product(row, row, rows.cols()));
            norm > 0) {
            detail::scale_values(1 / norm, row, rows.cols());
        }
    }
    return rows;
}

SATL_INLINE Matrix SphereMap::operator()(const MatrixView& unit_features) const {
    Matrix points = multiply(unit_features, axes);
    for (Index i = 0; i < points.rows(); ++i) {
        detail::add_scaled(-1, origin.data(), detail::get_row(points, i), origin.size());
    }
    return normalize_rows(std::move(points));
}

SATL_INLINE Matrix SphereMap::map_nonzero_rows(const MatrixView& unit_features,
                                               const Context& context) const {
    const Index width = unit_features.cols();
    Matrix points(unit_features.rows(), axes.cols());
    parallel_for(context.without_callbacks(), "", Blocks{points.rows()}, [&](RowRange range) {
        const Matrix block = (*this)(unit_features.block(range.first, 0, range.count, width));
        std::copy_n(block.data(), block.size(), detail::get_row(points, range.first));
        for (Index row = range.first; row < range.end(); ++row) {
            if (detail::is_zero_row(unit_features, row)) {
                std::fill_n(detail::get_row(points, row), points.cols(), 0.0);
            }
        }
    });
    return points;
}

} // namespace satl
