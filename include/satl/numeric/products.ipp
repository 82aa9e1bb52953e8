#include <satl/numeric/products.hpp>

namespace satl {

SATL_INLINE Matrix multiply(const MatrixView& a, const MatrixView& b) { return a * b; }

SATL_INLINE Matrix multiply_by_transpose(const MatrixView& a, const MatrixView& b) {
    return a * b.transpose();
}

SATL_INLINE Matrix multiply_transpose_by(const MatrixView& a, const MatrixView& b) {
    return a.transpose() * b;
}

} // namespace satl
