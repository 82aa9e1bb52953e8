#pragma once

#include <satl/align/aligner.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>
#include <satl/label/cell_classifier.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace satl {

enum class Status : std::uint8_t {
    given,     ///< The user's label.
    named,     ///< The confidence is at least 0.9.
    ambiguous, ///< The confidence is lower.
    unknown,   ///< No type fits.
    unusable,  ///< The cell has no usable values.
};

inline constexpr std::array<std::string_view, 5> status_names{"given", "named", "ambiguous",
                                                              "unknown", "unusable"};

[[nodiscard]] constexpr std::string_view to_string(Status status) {
    return status_names.at(std::to_underlying(status));
}

/// A group of target cells, with its type probabilities.
struct Population {
    Code type = no_code; ///< The most probable type; `no_code` if the status is unknown.
    Status status = Status::unknown;
    RowVector probabilities{}; ///< One per type; what they lack to 1 is "none of them".

    [[nodiscard]] double compute_unknown_probability() const {
        return std::max(0.0, 1 - probabilities.sum());
    }

    [[nodiscard]] static Population of_type(Code type, Code type_count) {
        return {type, Status::named, RowVector::Unit(type_count, type)};
    }
};

/// The output of a PseudoLabeler.
struct Populations {
    std::vector<Population> groups{};
    /// Per target cell, its group. Unlabelled cells with `no_code` stay out of the alignment.
    Codes membership{};
    /// Assigns any target cell to a group. Without one, every cell takes the nearest centre in the
    /// common space, and keeps its label at any confidence.
    std::optional<CellClassifier> classifier{};
    /// The common space, if the labeller fitted it. Else it is fitted to the named groups.
    std::optional<Alignment> alignment{};
    /// Optional. Per code of LabelProblem::target_clusters, the group of all its cells, or
    /// `no_code` to leave them to the classifier.
    Codes population_of_cluster{};
};

} // namespace satl
