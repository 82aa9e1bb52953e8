#pragma once

#include <satl/align/aligner.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>
#include <satl/label/coarse_types.hpp>
#include <satl/label/shared_rows.hpp>

#include <functional>
#include <optional>
#include <span>

namespace satl {

/// External evidence on groups of target rows. It returns groups × source types: the log likelihood
/// ratio of the group's cells being of that type against their not being of it.
using MatchEvidence = std::function<Matrix(std::span<const Indices> groups)>;

/// The input of a PseudoLabeler. Rows have unit length; the two widths may differ. At least two
/// types are labelled in both species. A copy shares the rows and the counts.
struct LabelProblem {
    SharedRows source{};
    Codes source_types{}; ///< Every source cell has one, and every source type has a cell.
    SharedRows target{};
    Codes target_types{}; ///< `no_code` for an unlabelled cell.
    Code source_type_count = 0;
    Code type_count = 0;    ///< Types from `source_type_count` on occur only in the target.
    Codes target_batches{}; ///< Donors or samples; empty if not known.
    Aligner aligner{};
    MatchEvidence evidence{}; ///< Optional.
    Codes target_clusters{};  ///< The user's; empty if there are none. `no_code` is no cluster.
    /// For a species with gene expression: positive counts with one row per row of the problem, and
    /// distinct genes in name order. A row's entries are unordered. Rows are read on demand, and
    /// cached.
    std::optional<Dataset> source_counts{};
    std::optional<Dataset> target_counts{};
    /// Whether all types are named by integers, which may be equal in two species by coincidence.
    bool has_numeric_labels = false;
    /// Of target rows whose `target_types` entry is `no_code`. A labeller may ignore them.
    CoarseTypes coarse_types{};

    /// Throws unless the sizes agree and all codes are in range.
    void validate() const;
};

/// The types below `source_count` that occur in `target_types`, ascending.
[[nodiscard]] Codes find_shared_types(const Codes& target_types, Code source_count);

/// A renumbering of the types that have a cell: the source's first, then the target's own.
struct TypeOrder {
    Codes old_codes{}; ///< Per new code.
    Codes new_codes{}; ///< Per old code; `no_code` for a type without a cell.
    Code source_count = 0;
};

[[nodiscard]] TypeOrder order_present_types(const Codes& source_types, const Codes& target_types,
                                            Code type_count);

/// Replaces each code by its entry in `mapping`; `no_code` stays.
[[nodiscard]] Codes remap_codes(Codes codes, const Codes& mapping);

/// The problem on some of its rows. Types keep their codes; see remove_unused_types.
[[nodiscard]] LabelProblem select_rows(const LabelProblem& problem, const Indices& source_rows,
                                       const Indices& target_rows);

/// Renumbers the types after rows or labels were removed, and returns each one's previous code.
Codes remove_unused_types(LabelProblem& problem);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/problem.ipp>
#endif
