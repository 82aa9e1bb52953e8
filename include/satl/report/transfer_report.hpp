#pragma once

#include <satl/core/config.hpp>
#include <satl/pipeline/result.hpp>

#include <map>
#include <string>

namespace satl {

/// A self-contained HTML page: the types in `target`, what to check, and the evidence. Its size is
/// independent of the number of cells. `run_options` are the caller's options by name, such as
/// `variable_genes`; the page lists them together with the model's settings.
[[nodiscard]] std::string
transfer_report(const Result& result, const Dataset& target, const Context& context = {},
                const std::map<std::string, std::string>& run_options = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/report/transfer_report.ipp>
#endif
