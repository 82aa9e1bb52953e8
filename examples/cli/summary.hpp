#pragma once

#include <satl/evaluate/evaluation.hpp>
#include <satl/pipeline/result.hpp>

namespace satl::cli {

void print_summary(const Prediction& prediction, const Review& review);
void print_summary(const Result& result, const Dataset& cells);
void print_summary(const Evaluation& evaluation);

/// Three decimals, or a dash for NaN.
std::string format_score(double score);

} // namespace satl::cli
