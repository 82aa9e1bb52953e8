#pragma once

#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/pipeline/model.hpp>

#include <array>
#include <string_view>

namespace satl {

/// A non-owning view of one species in a model.
struct Side {
    std::string_view name; ///< "source" or "target".
    const SpeciesRecord& record;
    const SphereMap& to_common;
    Codes types; ///< Of each group; `no_code` for an unknown population.
    bool is_target;

    [[nodiscard]] const GeneProfile& profile() const { return record.profile; }
};

/// The source, then the target.
[[nodiscard]] std::array<Side, 2> get_sides(const Model& model);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/side.ipp>
#endif
