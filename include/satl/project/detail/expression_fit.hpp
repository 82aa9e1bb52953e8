#pragma once

#include <satl/preprocess/log_expression.hpp>
#include <satl/project/detail/option_checks.hpp>

namespace satl::detail {

/// `LogExpression::fit`, after validating a projector's `expression` options.
[[nodiscard]] inline LogExpression
fit_expression(const Dataset& data, const ExpressionOptions& options, const Context& context) {
    require_positive("expression.total", options.total);
    require_at_least("expression.variable_genes", options.variable_genes, 1);
    require_at_least("expression.min_cells", options.min_cells, 0);
    return LogExpression::fit(data, options, context);
}

} // namespace satl::detail
