#pragma once

#include <satl/core/config.hpp>
#include <satl/evaluate/evaluation.hpp>

#include <map>
#include <string>

namespace satl {

/// A self-contained HTML page: S, U and H per type and split, and the confusion matrices. It lists
/// `run_options`, and opens with the entries `source`, `target`, `method` and `version`.
[[nodiscard]] std::string
evaluation_report(const Evaluation& evaluation,
                  const std::map<std::string, std::string>& run_options = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/report/evaluation_report.ipp>
#endif
