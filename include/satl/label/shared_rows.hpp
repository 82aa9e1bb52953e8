#pragma once

#include <satl/core/types.hpp>

#include <memory>
#include <utility>

namespace satl {

/// A read-only matrix that is cheap to copy and can be reassigned. It borrows a named Matrix, which
/// must outlive it, and takes ownership of a temporary one.
class SharedRows : public Eigen::Map<const Matrix> {
public:
    using Map = Eigen::Map<const Matrix>;

    SharedRows() : Map(nullptr, 0, 0) {}
    /// Borrows the first `row_count` rows.
    SharedRows(const Matrix& matrix, Index row_count)
        : Map(matrix.data(), row_count, matrix.cols()) {}
    // NOLINTBEGIN(google-explicit-constructor)
    SharedRows(const Matrix& matrix) : SharedRows(matrix, matrix.rows()) {}
    SharedRows(Matrix&& matrix) : SharedRows(std::make_shared<const Matrix>(std::move(matrix))) {}
    SharedRows(const Matrix&& matrix) : SharedRows(Matrix(matrix)) {}
    // NOLINTEND(google-explicit-constructor)
    SharedRows(const SharedRows&) = default;
    ~SharedRows() = default;

    SharedRows& operator=(const SharedRows& other) {
        if (this != &other) {
            // Eigen's assignment would copy the coefficients, so the map is constructed anew.
            const SharedRows copy = other; // NOLINT(performance-unnecessary-copy-initialization)
            std::destroy_at(this);
            std::construct_at(this, copy);
        }
        return *this;
    }

private:
    explicit SharedRows(std::shared_ptr<const Matrix> owner)
        : Map(owner->data(), owner->rows(), owner->cols()), owner_(std::move(owner)) {}

    std::shared_ptr<const Matrix> owner_;
};

} // namespace satl
