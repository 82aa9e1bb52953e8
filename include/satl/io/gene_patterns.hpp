#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/types.hpp>

#include <span>

namespace satl {

struct CellFile;

/// A list for `QualityOptions::mitochondrial_genes`. Each of `entries` is a gene name, a gene id,
/// or a Perl-compatible regular expression if it contains one of `^$*+?[(|\`. The result has the
/// entries and the names of the genes of `files` that they match. An unmatched entry gets a note.
[[nodiscard]] Names expand_mitochondrial_genes(const Names& entries,
                                               std::span<const CellFile* const> files,
                                               const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/io/gene_patterns.ipp>
#endif
