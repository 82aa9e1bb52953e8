#include <satl/align/class_moments.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/numeric/detail/kernels.hpp>
#include <satl/numeric/products.hpp>

#include <algorithm>

namespace satl {
namespace detail {

/// Adds weight·rowsᵀrows to a lower triangle that is packed row by row.
inline void add_packed_gram(const MatrixView& rows, double weight, double* triangle) {
    constexpr Index panel_width = 128;
    for (Index first = 0; first < rows.cols() && rows.rows() > 0; first += panel_width) {
        const Index end = std::min(rows.cols(), first + panel_width);
        const Matrix panel = multiply_transpose_by(rows.block(0, first, rows.rows(), end - first),
                                                   rows.block(0, 0, rows.rows(), end));
        for (Index i = first; i < end; ++i) {
            add_scaled(weight, get_row(panel, i - first), triangle + i * (i + 1) / 2, i + 1);
        }
    }
}

inline Eigen::Map<const Matrix> view_as_rows(const std::vector<double>& values, Index width) {
    return {values.data(), std::ssize(values) / width, width};
}

} // namespace detail

SATL_INLINE ClassMoments::ClassMoments(Code class_count, Index feature_count) {
    if (class_count < 0 || feature_count < 1) {
        throw InputError("class_count must be at least 0 and feature_count at least 1, got {} "
                         "and {}",
                         class_count, feature_count);
    }
    counts.setZero(class_count);
    sums.setZero(class_count, feature_count);
    second_moments_.resize(class_count);
}

SATL_INLINE void ClassMoments::add(Code type, const Matrix& rows) {
    update_sums(type, rows, 1);
    std::vector<double>& stored_rows = second_moments_[type].rows;
    const bool keeps_rows =
        classes() * get_triangle_size() * Index{sizeof(double)} > max_triangle_bytes &&
        second_moments_[type].triangle.empty();
    if (keeps_rows && std::ssize(stored_rows) + rows.size() <= get_triangle_size()) {
        stored_rows.insert(stored_rows.end(), rows.data(), rows.data() + rows.size());
    } else {
        update_triangle(type, rows, 1);
    }
}

SATL_INLINE void ClassMoments::remove(Code type, const Matrix& rows) {
    update_sums(type, rows, -1);
    if (counts(type) == 0) {
        // Rounding would leave a nonzero sum, and with it a spurious axis.
        std::fill_n(detail::get_row(sums, type), width(), 0.0);
        second_moments_[type] = {};
        return;
    }
    Index first = 0;
    while (first < rows.rows() && erase_row(type, detail::get_row(rows, first))) {
        ++first;
    }
    update_triangle(type, rows.block(first, 0, rows.rows() - first, rows.cols()), -1);
}

SATL_INLINE Matrix ClassMoments::sum_second_moments(const Vector& weights) const {
    if (weights.size() != std::ssize(second_moments_)) {
        throw InputError("weights must have {} elements, one per class, got {}",
                         second_moments_.size(), weights.size());
    }
    std::vector<double> total(get_triangle_size());
    for (Index type = 0; type < weights.size(); ++type) {
        const auto& [triangle, rows] = second_moments_[type];
        detail::add_scaled(weights(type), triangle.data(), total.data(), std::ssize(triangle));
        detail::add_packed_gram(detail::view_as_rows(rows, width()), weights(type), total.data());
    }
    Matrix sum(width(), width());
    for (Index i = 0, entry = 0; i < width(); ++i) {
        for (Index j = 0; j <= i; ++j, ++entry) {
            sum(i, j) = sum(j, i) = total[entry];
        }
    }
    return sum;
}

SATL_INLINE Index ClassMoments::count_bytes() const {
    std::size_t value_count = 0;
    for (const auto& [triangle, rows] : second_moments_) {
        value_count += triangle.capacity() + rows.capacity();
    }
    return static_cast<Index>(value_count * sizeof(double));
}

SATL_INLINE void ClassMoments::update_sums(Code type, const Matrix& rows, double sign) {
    if (type < 0 || type >= classes()) {
        throw InputError("type must be in [0, {}), got {}", classes(), type);
    }
    if (rows.rows() > 0 && rows.cols() != width()) {
        throw InputError("rows must have {} columns, got {}", width(), rows.cols());
    }
    const double count = counts(type) + sign * static_cast<double>(rows.rows());
    if (count < 0) {
        throw InputError("cannot remove {} rows from class {}, which has {}", rows.rows(), type,
                         counts(type));
    }
    counts(type) = count;
    for (Index i = 0; i < rows.rows(); ++i) {
        detail::add_scaled(sign, detail::get_row(rows, i), detail::get_row(sums, type), width());
    }
}

SATL_INLINE void ClassMoments::update_triangle(Code type, const MatrixView& rows, double sign) {
    if (rows.rows() == 0) {
        return;
    }
    auto& [triangle, stored_rows] = second_moments_[type];
    triangle.resize(get_triangle_size());
    detail::add_packed_gram(detail::view_as_rows(stored_rows, width()), 1, triangle.data());
    stored_rows = std::vector<double>();
    detail::add_packed_gram(rows, sign, triangle.data());
}

SATL_INLINE bool ClassMoments::erase_row(Code type, const double* row) {
    std::vector<double>& rows = second_moments_[type].rows;
    for (auto stored = rows.begin(); stored != rows.end(); stored += width()) {
        if (std::equal(row, row + width(), stored)) {
            std::copy(rows.end() - width(), rows.end(), stored);
            rows.resize(rows.size() - width());
            return true;
        }
    }
    return false;
}

SATL_INLINE Indices find_shared_types(const ClassMoments& source, const ClassMoments& target) {
    if (source.classes() != target.classes()) {
        throw InputError("the source and target moments must have the same number of classes, got "
                         "{} and {}",
                         source.classes(), target.classes());
    }
    return indices_where(source.classes(), [&](Index type) {
        return source.counts(type) > 0 && target.counts(type) > 0;
    });
}

} // namespace satl
