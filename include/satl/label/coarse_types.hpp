#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <span>
#include <vector>

namespace satl {

/// Coarse labels as codes: each of their cells is of one type in a set.
struct CoarseTypes {
    std::vector<Codes> sets{}; ///< Distinct types. An empty set restricts nothing.
    Codes set_of_cell{};       ///< Empty, or per cell an index into `sets`, or `no_code`.

    [[nodiscard]] bool empty() const { return set_of_cell.empty(); }

    /// Empty for a cell without a coarse label.
    [[nodiscard]] std::span<const Code> get_types(Index cell) const {
        return empty() || set_of_cell[cell] == no_code ? std::span<const Code>{}
                                                       : std::span(sets[set_of_cell[cell]]);
    }

    [[nodiscard]] CoarseTypes select_cells(const Indices& cells) const;

    /// Replaces each type by its entry in `new_codes`, and removes it if that is `no_code`.
    void remap_types(const Codes& new_codes);

    /// Throws unless the sizes agree and all codes are in range.
    void validate(Index cell_count, Code type_count) const;
};

/// The type probabilities of a cell that is of one of `types`. The probability of all other
/// outcomes is divided evenly among those, since renormalising would turn a contradiction of the
/// label into confidence. With no `types`, it returns `probabilities`.
[[nodiscard]] RowVector restrict_probabilities(const RowVector& probabilities,
                                               std::span<const Code> types);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/coarse_types.ipp>
#endif
