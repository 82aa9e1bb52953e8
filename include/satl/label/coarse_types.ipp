#include <satl/label/coarse_types.hpp>

#include <satl/core/error.hpp>
#include <satl/core/indices.hpp>
#include <satl/label/detail/require_codes.hpp>

#include <algorithm>

namespace satl {

SATL_INLINE CoarseTypes CoarseTypes::select_cells(const Indices& cells) const {
    return {sets, empty() ? Codes{} : gather(set_of_cell, cells)};
}

SATL_INLINE void CoarseTypes::remap_types(const Codes& new_codes) {
    for (Codes& types : sets) {
        for (Code& type : types) {
            type = new_codes[type];
        }
        std::erase(types, no_code);
    }
}

SATL_INLINE void CoarseTypes::validate(Index cell_count, Code type_count) const {
    detail::require_codes("coarse_types.set_of_cell", set_of_cell, empty() ? 0 : cell_count,
                          no_code, static_cast<Code>(sets.size()));
    for (const Codes& types : sets) {
        detail::require_codes("coarse_types.sets", types, std::ssize(types), 0, type_count);
        for (const Code type : types) {
            if (std::ranges::count(types, type) > 1) {
                throw InputError("coarse_types.sets must have distinct types, got {} twice", type);
            }
        }
    }
}

SATL_INLINE RowVector restrict_probabilities(const RowVector& probabilities,
                                             std::span<const Code> types) {
    if (types.empty()) {
        return probabilities;
    }
    double remainder = 1;
    for (const Code type : types) {
        remainder -= probabilities(type);
    }
    RowVector restricted = RowVector::Zero(probabilities.size());
    for (const Code type : types) {
        restricted(type) =
            std::min(1.0, probabilities(type) +
                              std::max(0.0, remainder) / static_cast<double>(types.size()));
    }
    return restricted;
}

} // namespace satl
