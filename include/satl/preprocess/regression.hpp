#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/numeric/products.hpp>
#include <satl/preprocess/quality.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace satl {

struct RegressionOptions {
    bool total_counts = true;
    bool mitochondrial_share = false;
    double clip = 10; ///< The upper limit of scaled values.
};

inline constexpr Index covariate_count = 3;

/// Per cell: 1, the total counts of `genes`, and the mitochondrial share.
[[nodiscard]] Matrix compute_cell_covariates(const Dataset& data, const GeneIndex& genes,
                                             const Context& context = {});

/// Each gene's least-squares residuals against the covariates, at unit variance and clipped.
struct ScaledResiduals {
    Matrix coefficients{}; ///< Covariates × genes.
    Matrix bounds{};       ///< The covariates' range: other protocols are not extrapolated to.
    RowVector scales{};
    double clip = 0;

    [[nodiscard]] static ScaledResiduals fit(const Dataset& values, const Matrix& covariates,
                                             const RegressionOptions& options,
                                             const Context& context = {});

    [[nodiscard]] Matrix operator()(const RowBlock& block, const MatrixView& covariates) const;

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static ScaledResiduals load(const Archive& archive, Index genes);

private:
    /// Gram–Schmidt. A covariate that is disabled, or nearly constant (the totals of normalised
    /// input), gets a column of zeros.
    static Matrix compute_basis_transform(const Matrix& covariates,
                                          const RegressionOptions& options);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/regression.ipp>
#endif
