#include <satl/align/align.hpp>

#include <satl/numeric/detail/kernels.hpp>

namespace satl {

SATL_INLINE NearestCentres AlignmentFit::find_nearest_centres(RowRange cells) const {
    const Matrix similarity = multiply(
        alignment.centres, target_points.block(0, cells.first, target_points.rows(), cells.count));
    NearestCentres nearest{Codes(cells.count), std::vector<double>(cells.count, -2)};
    for (Code type = 0; type < similarity.rows(); ++type) {
        for (Index cell = 0; cell < cells.count; ++cell) {
            const bool is_closer = similarity(type, cell) > nearest.similarities[cell];
            nearest.types[cell] = is_closer ? type : nearest.types[cell];
            nearest.similarities[cell] =
                std::max(similarity(type, cell), nearest.similarities[cell]);
        }
    }
    return nearest;
}

namespace detail {

/// `points` is axes × cells.
inline void add_class_sums(const Matrix& points, const Codes& types, Matrix& sums) {
    for (Index first = 0, end = 0; first < points.cols(); first = end) {
        while (end < points.cols() && types[end] == types[first]) {
            ++end;
        }
        for (Index axis = 0; types[first] != no_code && axis < points.rows(); ++axis) {
            const double* const values = get_row(points, axis) + first;
            sums(types[first], axis) +=
                end - first == 1 ? *values : Eigen::Map<const Vector>(values, end - first).sum();
        }
    }
}

inline void validate_projections(const Projections& projections, Index source_width,
                                 Index target_width) {
    const auto& [source, target, eigenvalues] = projections;
    const Index axis_count = eigenvalues.size();
    if (axis_count < 1) {
        throw InputError("the solver must return at least 1 eigenvalue, one per axis, got 0");
    }
    if (source.rows() != source_width || source.cols() != axis_count ||
        target.rows() != target_width || target.cols() != axis_count) {
        throw InputError("the solver must return projections of {} x {} (source) and {} x {} "
                         "(target), with one column per eigenvalue, got {} x {} and {} x {}",
                         source_width, axis_count, target_width, axis_count, source.rows(),
                         source.cols(), target.rows(), target.cols());
    }
    if (!all_finite(source) || !all_finite(target) ||
        !are_bounded(std::span(eigenvalues.data(), axis_count),
                     std::numeric_limits<double>::max())) {
        throw InputError("the solver must return finite projections and eigenvalues, got NaN or "
                         "infinity");
    }
}

/// The mean of the projected labelled rows of both species.
inline RowVector compute_origin(const ClassMoments& source, const ClassMoments& target,
                                const Alignment& alignment) {
    const Matrix source_sums = multiply(source.sums, alignment.source.axes);
    const Matrix target_sums = multiply(target.sums, alignment.target.axes);
    RowVector origin = RowVector::Zero(source_sums.cols());
    double row_count = 0;
    for (Code type = 0; type < source.classes(); ++type) {
        add_scaled(1, get_row(source_sums, type), origin.data(), origin.size());
        add_scaled(1, get_row(target_sums, type), origin.data(), origin.size());
        row_count += source.counts(type) + target.counts(type);
    }
    scale_values(1 / row_count, origin.data(), origin.size());
    return origin;
}

} // namespace detail

SATL_INLINE AlignmentFit align(const TrainingSet& source, const TrainingSet& target,
                               const Aligner& aligner) {
    aligner.validate();
    const ClassMoments& source_moments = source.moments();
    const ClassMoments& target_moments = target.moments();
    if (find_shared_types(source_moments, target_moments).empty()) {
        throw InputError("no type is labelled in both species, so nothing aligns them");
    }
    const Projections projections =
        aligner.solver ? aligner.solver(source_moments, target_moments, aligner.alpha)
                       : CdsppSolver::solve(source_moments, target_moments, aligner.alpha);
    detail::validate_projections(projections, source_moments.width(), target_moments.width());
    const Index rank = projections.eigenvalues.size();
    const Index axis_count = aligner.axes > 0 ? std::min(aligner.axes, rank) : rank;

    Alignment alignment{
        .source = {projections.source.block(0, 0, source_moments.width(), axis_count)},
        .target = {projections.target.block(0, 0, target_moments.width(), axis_count)},
        .eigenvalues = Vector(axis_count)};
    std::copy_n(projections.eigenvalues.data(), axis_count, alignment.eigenvalues.data());
    alignment.source.origin = detail::compute_origin(source_moments, target_moments, alignment);
    alignment.target.origin = alignment.source.origin;

    Matrix sums = Matrix::Zero(source_moments.classes(), axis_count);
    detail::add_class_sums(source.project(alignment.source), source.types(), sums);
    Matrix target_points = target.project(alignment.target);
    detail::add_class_sums(target_points, target.types(), sums);
    alignment.centres = normalize_rows(std::move(sums));
    return {std::move(alignment), std::move(target_points)};
}

} // namespace satl
