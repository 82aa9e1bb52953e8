#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <vector>

namespace satl {

/// The sufficient statistics of CDSPP for one species: per class, the count, the sum and the
/// second moment Σ xxᵀ of its rows.
class ClassMoments {
public:
    Vector counts;
    Matrix sums; ///< Classes × features.

    ClassMoments(Code class_count, Index feature_count);

    [[nodiscard]] Code classes() const { return static_cast<Code>(counts.size()); }
    [[nodiscard]] Index width() const { return sums.cols(); }

    /// Adds `rows` to the class `type`, which must be in [0, classes()).
    void add(Code type, const Matrix& rows);

    /// Removes rows that were added to the class `type`.
    void remove(Code type, const Matrix& rows);

    /// Σ weights(c)·Qc, where Qc is the second moment of class c: features × features.
    [[nodiscard]] Matrix sum_second_moments(const Vector& weights) const;

    /// The memory that the second moments take.
    [[nodiscard]] Index count_bytes() const;

private:
    /// `triangle` plus the second moment of `rows`. A class keeps rows only where the triangles of
    /// all classes would exceed `max_triangle_bytes`, and only while they are smaller than its own.
    struct SecondMoment {
        std::vector<double> triangle{}; ///< The lower triangle, row by row; empty is zero.
        std::vector<double> rows{};
    };

    static constexpr Index max_triangle_bytes = Index{256} << 20U;

    [[nodiscard]] Index get_triangle_size() const { return width() * (width() + 1) / 2; }
    void update_sums(Code type, const Matrix& rows, double sign);
    void update_triangle(Code type, const MatrixView& rows, double sign);
    [[nodiscard]] bool erase_row(Code type, const double* row);

    std::vector<SecondMoment> second_moments_;
};

/// The classes with rows in both species. Throws if the numbers of classes differ.
[[nodiscard]] Indices find_shared_types(const ClassMoments& source, const ClassMoments& target);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/class_moments.ipp>
#endif
