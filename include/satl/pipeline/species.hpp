#pragma once

#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/core/error.hpp>
#include <satl/core/labels.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace satl {

/// Labels that mean "one of these types", such as {"T cell", {"CD4 T", "CD8 T"}}.
using CoarseLabels = std::map<std::string, Names>;

/// One species' cells and what is known of them. Each annotation is empty, or one per cell.
struct Species {
    Dataset data;
    Labels labels{};
    Labels clusters{};
    Labels batches{}; ///< Donors or samples.
    /// The same cells' counts, where `data` holds ready features: they give markers.
    std::optional<Dataset> counts{};
    /// Cells × 2, such as a UMAP: the report's map.
    Matrix embedding{};
    /// Used in the target only. A cell with such a label is predicted as one of its types.
    CoarseLabels coarse_labels{};

    void validate() const;
};

using LabelMap = std::map<std::string, std::string>;

/// Renames or merges types; a label mapped to nothing becomes unlabelled. An exact match takes
/// precedence over one by make_label_key.
[[nodiscard]] Labels renamed(Labels labels, const LabelMap& map);

/// Each cell takes the label of its cluster, if that has one.
[[nodiscard]] Labels labels_by_cluster(const Labels& clusters, const LabelMap& labels);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/species.ipp>
#endif
