#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/log_expression.hpp>
#include <satl/preprocess/regression.hpp>
#include <satl/project/linear_axes.hpp>
#include <satl/project/projector.hpp>

#include <string_view>

namespace satl {

/// Principal components of scaled residuals. A missing gene is imputed with its training mean.
struct SeuratProjection {
    static constexpr std::string_view tag = "seurat";
    static constexpr int version = 1;

    LogExpression expression{};
    ScaledResiduals residuals{};
    LinearAxes axes{};

    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context = {}) const;

    [[nodiscard]] GeneIndex genes() const { return expression.get_selected_genes(); }
    [[nodiscard]] Loadings loadings() const {
        return {genes().names, axes.weights, axes.variances};
    }

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static SeuratProjection load(const Archive& archive);
};

/// The paper's preprocessing: counts per million, variable genes, regression, scaling and PCA.
struct Seurat {
    static constexpr bool reads_counts = true;

    Index components = 50;
    ExpressionOptions expression{.total = 1e6};
    RegressionOptions regression{};

    [[nodiscard]] SeuratProjection fit(const Dataset& data, const Context& context = {}) const;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/seurat.ipp>
#endif
