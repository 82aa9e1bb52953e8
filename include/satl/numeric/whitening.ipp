#include <satl/numeric/whitening.hpp>

#include <Eigen/Cholesky>

namespace satl {

SATL_INLINE SphereMap fit_whitening(const MatrixView& rows, std::span<const Indices> groups,
                                    double shrinkage, double lift, double between_weight) {
    constexpr Index group_limit = 300;
    const Index width = rows.cols();
    Matrix scatter = Matrix::Zero(width, width);
    Matrix centres(std::ssize(groups), width);
    Vector weights(centres.rows());
    Index count = 0;
    double row_count = 0;
    for (const Indices& group : groups) {
        Matrix members(std::min(std::ssize(group), group_limit), width);
        if (members.rows() == 0) {
            continue;
        }
        for (Index i = 0; i < members.rows(); ++i) {
            members.row(i) = rows.row(group[i * std::ssize(group) / members.rows()]);
        }
        centres.row(count) = members.colwise().mean();
        weights(count) = std::sqrt(members.rows());
        members.rowwise() -= centres.row(count);
        scatter += multiply_transpose_by(members, members) / weights(count++);
        row_count += static_cast<double>(members.rows());
    }
    centres.conservativeResize(count, Eigen::NoChange);
    weights.conservativeResize(count);
    const RowVector origin = centres.colwise().mean();
    centres.rowwise() -= RowVector(multiply_transpose_by(Matrix(weights), centres) / weights.sum());
    const Matrix total =
        scatter + between_weight * multiply_transpose_by(centres, weights.asDiagonal() * centres);

    const double covariance_weight =
        (1 - shrinkage) * row_count / (row_count + static_cast<double>(width));
    const double variance = total.trace() / static_cast<double>(width);
    Eigen::MatrixXd shrunk_covariance =
        total * (variance > 1e-20 ? covariance_weight / variance : 0);
    shrunk_covariance.diagonal().array() += 1 - covariance_weight;
    Eigen::MatrixXd axes = Eigen::MatrixXd::Identity(width, width + 1);
    const Eigen::LLT<Eigen::MatrixXd> factor(shrunk_covariance);
    factor.matrixU().solveInPlace(axes);

    SphereMap map{axes};
    map.origin = multiply(origin, map.axes);
    const double squared_radius =
        multiply(scatter, map.axes).cwiseProduct(map.axes).sum() / weights.sum();
    map.origin(width) = -lift * std::sqrt(std::max(0.0, squared_radius));
    return map;
}

} // namespace satl
