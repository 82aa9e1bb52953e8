#pragma once

#include "inputs.hpp"

#include <satl/orthologs/pairs.hpp>

#include <optional>

namespace satl::cli {

/// The pairs that --orthologs selects, if it is given. Prints their summary line.
std::optional<Orthologs> read_gene_pairs(const FitArguments& arguments, const Input& source,
                                         const Input& target, const Context& context);

} // namespace satl::cli
