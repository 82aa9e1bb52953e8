#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/diagnostics/recording.hpp>
#include <satl/numeric/sphere.hpp>
#include <satl/pipeline/feature_space.hpp>
#include <satl/preprocess/gene_profile.hpp>

#include <string>

namespace satl {

/// What a model stores of one species. Groups are the types in the source, and the populations in
/// the target.
struct SpeciesRecord {
    std::string name{}; ///< The file name, without its directory.
    FeatureSpace space{};
    Index cells = 0;
    Integers group_sizes{};
    Integers flagged{}; ///< Cells per entry of quality_flag::names; format 1 lacks the last.
    QualityLimits limits{};
    CellSample sample{};
    GeneProfile profile{};

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static SpeciesRecord load(const Archive& archive, AnyFittedProjector projector,
                                            Code group_count, Code type_count,
                                            const SphereMap& common);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/species_record.ipp>
#endif
