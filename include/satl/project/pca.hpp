#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/log_expression.hpp>
#include <satl/project/linear_axes.hpp>
#include <satl/project/projector.hpp>

#include <string_view>

namespace satl {

/// A linear map of log expression. A missing gene is imputed with its training mean.
struct LinearProjection {
    static constexpr std::string_view tag = "linear";
    static constexpr int version = 1;

    LogExpression expression{};
    LinearAxes axes{};

    [[nodiscard]] Matrix transform(const Dataset& data, const Context& context = {}) const;

    [[nodiscard]] GeneIndex genes() const { return expression.get_selected_genes(); }
    [[nodiscard]] Loadings loadings() const {
        return {genes().names, axes.weights, axes.variances};
    }

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static LinearProjection load(const Archive& archive);
};

/// Principal components of the variable genes' log expression, which stays sparse throughout.
struct Pca {
    static constexpr bool reads_counts = true;

    Index components = 50;
    ExpressionOptions expression{};

    [[nodiscard]] LinearProjection fit(const Dataset& data, const Context& context = {}) const;
};

template <> inline constexpr bool detail::is_reentrant_projector<Pca> = true;

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/project/pca.ipp>
#endif
