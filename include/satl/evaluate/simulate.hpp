#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/random.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sampling.hpp>
#include <satl/pipeline/species.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <string>
#include <string_view>
#include <utility>

namespace satl {

/// Simulated cell types. Each is a mix of gene programmes, and all species share the mixes.
struct Tissue {
    Names types{};
    Matrix programmes{}; ///< Types × programmes.
    Vector shares{};

    /// Types on a random tree with varied branch lengths, in descending abundance.
    [[nodiscard]] static Tissue random(Index type_count, std::uint64_t seed = 0);
};

struct SimulationOptions {
    std::string species = "mouse"; ///< Names the genes and the cells, and keys the random draws.
    Index cells = 1500;
    Index genes = 1000;
    double depth = 2000;      ///< Typical counts per cell.
    double divergence = 0.15; ///< How far the species' types lie from the tissue's.
    double cell_noise = 0.35; ///< How far cells lie from their type.
    std::uint64_t seed = 0;
    Index draw = 0; ///< Another value gives other cells of the same species.
};

/// Counts and true labels of one species. Its genes are its own: no two species share any.
[[nodiscard]] Species simulate(const Tissue& tissue, const SimulationOptions& options = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/evaluate/simulate.ipp>
#endif
