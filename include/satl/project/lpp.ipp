#include <satl/project/lpp.hpp>

#include <satl/core/indices.hpp>
#include <satl/numeric/eigensolver.hpp>
#include <satl/numeric/neighbours.hpp>
#include <satl/project/detail/option_checks.hpp>

#include <algorithm>

namespace satl {

SATL_INLINE Matrix compute_lpp_axes(const Matrix& points, Index neighbours, Index count,
                                    const Context& context) {
    const auto nearest = find_neighbours_within(points, neighbours, context).indices;
    Matrix neighbour_sums = points;
    Vector degrees = Vector::Ones(points.rows());
    const auto add_edge = [&](Index from, Index to) {
        neighbour_sums.row(from) += points.row(to);
        degrees(from) += 1;
    };
    for (Index point = 0; point < points.rows(); ++point) {
        for (const Index neighbour : nearest.row(point)) {
            add_edge(point, neighbour);
            if (!(nearest.row(neighbour).array() == point).any()) {
                add_edge(neighbour, point);
            }
        }
    }
    const double total = degrees.sum();
    const Matrix weighted = degrees.asDiagonal() * points;
    const Eigen::MatrixXd degree_form = points.transpose() * weighted / total;
    const Eigenpairs range =
        select_positive_eigenpairs(compute_top_eigenpairs(degree_form, points.cols()));
    const Eigen::MatrixXd whitening =
        range.vectors * range.values.cwiseSqrt().cwiseInverse().asDiagonal();
    // L = D − W, so the smallest λ belong to the largest eigenvalues of the whitened XᵀWX.
    const Eigen::MatrixXd adjacency_form = points.transpose() * neighbour_sums / total;
    const Eigen::MatrixXd whitened = whitening.transpose() * adjacency_form * whitening;
    const Matrix axes =
        whitening * compute_top_eigenpairs(whitened, std::min(count, whitened.rows())).vectors;
    return axes.colwise().normalized();
}

SATL_INLINE LinearProjection Lpp::fit(const Dataset& data, const Context& context) const {
    detail::require_at_least("components", components, 1);
    detail::require_at_least("rank", rank, components);
    detail::require_at_least("neighbours", neighbours, 1);
    LinearProjection fitted = Pca{rank, expression}.fit(data, context);
    const Matrix projected = fitted.transform(data, context);
    const Matrix points = take_rows(projected, indices_where(projected.rows(), [&](Index cell) {
                                        return !projected.row(cell).isZero(0);
                                    }));
    const Matrix axes = compute_lpp_axes(points, neighbours, components, context);
    fitted.axes.weights = Matrix(fitted.axes.weights * axes);
    fitted.axes.variances = axes.cwiseAbs2().transpose() * fitted.axes.variances;
    return fitted;
}

} // namespace satl
