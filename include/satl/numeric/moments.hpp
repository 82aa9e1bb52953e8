#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>

#include <span>
#include <vector>

namespace satl {

/// The sums from which the mean and covariance of rows follow, accumulated batch by batch in single
/// precision. Threads partition one matrix of products, so there are no copies of it to merge.
class Moments {
public:
    /// The rows of a block for which `add` is fastest.
    static constexpr Index block_height = 112;

    explicit Moments(Index width);

    void add(const MatrixView& rows, const Context& context = {});

    /// A row must not repeat a column.
    void add(std::span<const RowBlock> blocks, const Context& context = {});

    [[nodiscard]] RowVector mean() const;

    /// A covariance matrix whose columns are permuted.
    struct Covariance {
        Eigen::MatrixXf lower{}; ///< The entries above the diagonal are not initialised.
        Indices ranks{};         ///< Per column of the rows, its index in `lower`.
    };

    [[nodiscard]] Covariance compute_covariance(const Context& context = {}) const;

private:
    double count_ = 0;
    /// Per column, its index in the other members. Columns with many nonzeros in the first batch
    /// come last, since a column is multiplied with all later ones.
    Indices ranks_;
    RowVector sums_;
    /// Σ xxᵀ in panels of a few rows, each in column-major order and ending at the diagonal.
    std::vector<std::vector<float>> panels_;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/moments.ipp>
#endif
