#pragma once

#include <satl/core/types.hpp>

#include <Eigen/Core>

#include <algorithm>

namespace satl::detail::nn {

/// The number of floats in the widest vector register that the compiler may use.
inline constexpr Index simd_width = std::max<Index>(4, EIGEN_MAX_ALIGN_BYTES / sizeof(float));

/// `Count` floats in one vector register. Each operation on the fixed-size array is evaluated at
/// once, so a loop computes several results in one pass over memory.
template <Index Count> class SimdVector {
    using Array = Eigen::Array<float, Count, 1>;

public:
    static constexpr Index size = Count;

    // NOLINTNEXTLINE(google-explicit-constructor)
    EIGEN_ALWAYS_INLINE SimdVector(float value = 0) : values_(Array::Constant(value)) {}

    EIGEN_ALWAYS_INLINE static SimdVector load(const float* source) {
        return SimdVector(Array::Map(source));
    }
    EIGEN_ALWAYS_INLINE void store(float* destination) const { Array::Map(destination) = values_; }
    [[nodiscard]] float sum() const { return values_.sum(); }

    EIGEN_ALWAYS_INLINE friend SimdVector operator+(const SimdVector& a, const SimdVector& b) {
        return SimdVector(a.values_ + b.values_);
    }
    EIGEN_ALWAYS_INLINE friend SimdVector operator-(const SimdVector& a, const SimdVector& b) {
        return SimdVector(a.values_ - b.values_);
    }
    EIGEN_ALWAYS_INLINE friend SimdVector operator*(const SimdVector& a, const SimdVector& b) {
        return SimdVector(a.values_ * b.values_);
    }
    EIGEN_ALWAYS_INLINE friend SimdVector operator/(const SimdVector& a, const SimdVector& b) {
        return SimdVector(a.values_ / b.values_);
    }
    EIGEN_ALWAYS_INLINE friend SimdVector multiply_add(const SimdVector& a, const SimdVector& b,
                                                       const SimdVector& c) {
        return SimdVector(a.values_ * b.values_ + c.values_);
    }
    EIGEN_ALWAYS_INLINE friend SimdVector max(const SimdVector& a, const SimdVector& b) {
        return SimdVector(a.values_.max(b.values_));
    }
    EIGEN_ALWAYS_INLINE friend SimdVector clamp(const SimdVector& a, const SimdVector& low,
                                                const SimdVector& high) {
        return SimdVector(a.values_.max(low.values_).min(high.values_));
    }
    EIGEN_ALWAYS_INLINE friend SimdVector sqrt(const SimdVector& a) {
        return SimdVector(a.values_.sqrt());
    }
    EIGEN_ALWAYS_INLINE friend SimdVector exp(const SimdVector& a) {
        return SimdVector(a.values_.exp());
    }
    EIGEN_ALWAYS_INLINE friend SimdVector log(const SimdVector& a) {
        return SimdVector(a.values_.log());
    }

    /// `if_true` where a equals b, and `if_false` elsewhere. Eigen 3.4 does not vectorise `select`.
    EIGEN_ALWAYS_INLINE friend SimdVector select_if_equal(const SimdVector& a, const SimdVector& b,
                                                          const SimdVector& if_true,
                                                          const SimdVector& if_false) {
        SimdVector result;
#pragma GCC unroll 1
        for (Index i = 0; i < Count; ++i) {
            const float true_value = if_true.values_[i];
            const float false_value = if_false.values_[i];
            result.values_[i] = a.values_[i] == b.values_[i] ? true_value : false_value;
        }
        return result;
    }

private:
    template <class Expression>
    [[gnu::flatten]] EIGEN_ALWAYS_INLINE explicit SimdVector(
        const Eigen::ArrayBase<Expression>& values)
        : values_(values) {}

    Array values_;
};

using Simd = SimdVector<simd_width>;

/// The smallest multiple of `simd_width` that is at least `count`.
[[nodiscard]] constexpr Index pad_to_simd_width(Index count) {
    return (count + simd_width - 1) / simd_width * simd_width;
}

/// A panel of adjacent columns that occupies `Count` registers.
template <class Lanes, Index Count> struct Panel {
    using Register = Lanes;
    static constexpr Index register_count = Count;
    static constexpr Index width = Count * Lanes::size;
};

/// Covers `count` columns with calls of visit(Panel, first column), the widest panels first.
template <Index MaxRegisters, class Visit> void for_each_panel(Index count, Visit visit) {
    Index first = 0;
    const auto visit_panels = [&]<class P>(P panel) {
        for (; first + P::width <= count; first += P::width) {
            visit(panel, first);
        }
    };
    if constexpr (MaxRegisters > 4) {
        visit_panels(Panel<Simd, MaxRegisters>{});
    }
    if constexpr (MaxRegisters > 2) {
        visit_panels(Panel<Simd, 4>{});
    }
    if constexpr (MaxRegisters > 1) {
        visit_panels(Panel<Simd, 2>{});
    }
    visit_panels(Panel<Simd, 1>{});
    visit_panels(Panel<SimdVector<1>, 1>{});
}

} // namespace satl::detail::nn
