#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/dataset.hpp>
#include <satl/preprocess/counts.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace satl {

/// Selects the cells to fit on. The others are flagged, and predicted unless they are empty.
struct QualityOptions {
    /// By default 200, or a third of the typical cell's detected genes if that is less.
    std::optional<Index> min_genes{};
    std::optional<Index> max_genes{};          ///< The doublet cap; by default set by the data.
    std::optional<double> max_mitochondrial{}; ///< A share of the counts; likewise.
    Names mitochondrial_genes{};               ///< By default those named `mt-…` or `mt:…`.
    bool detects_empty_droplets = true;        ///< A `min_genes` of 0 disables it too.

    void validate() const;

    /// An unset limit is saved as −1.
    [[nodiscard]] Archive save() const;

    [[nodiscard]] static QualityOptions load(const Archive& archive);
};

/// The reasons why a cell is not fitted on, as bits.
using QualityFlags = std::uint8_t;

namespace quality_flag {
inline constexpr QualityFlags no_values = 1;
inline constexpr QualityFlags few_genes = 2;
inline constexpr QualityFlags many_genes = 4;
inline constexpr QualityFlags mitochondrial = 8;
inline constexpr QualityFlags empty_droplet = 16;
/// A cell with one of these gets no prediction.
inline constexpr QualityFlags unusable = no_values | empty_droplet;
inline constexpr std::array<std::string_view, 5> names{"no_values", "few_genes", "many_genes",
                                                       "mitochondrial", "empty_droplet"};
} // namespace quality_flag

/// Such as "few_genes+mitochondrial".
[[nodiscard]] std::string describe_flags(QualityFlags flags);

[[nodiscard]] bool is_mitochondrial(std::string_view gene);

struct CellStatistics {
    std::vector<double> totals{};
    std::vector<double> detected{}; ///< Columns of one name count as one gene.
    std::vector<double> mitochondrial_shares{};
    Index mitochondrial_genes = 0;
    Index duplicate_columns = 0; ///< Columns that repeat an earlier one's name.
};

/// `counts` comes from resolve_input or as_counts.
[[nodiscard]] CellStatistics compute_cell_statistics(const Dataset& counts,
                                                     const Names& mitochondrial_genes = {},
                                                     const Context& context = {});

/// The effective limits; a cell beyond one is flagged.
struct QualityLimits {
    double min_genes = 0;
    double max_genes = 0;
    double max_mitochondrial = 1;
    double droplet_genes = 0; ///< A barcode with fewer detected genes is an empty droplet.

    [[nodiscard]] std::vector<QualityFlags> flag_cells(const CellStatistics& cells) const;
};

/// Unset upper limits lie at least three robust standard deviations above the median cell. Empty
/// droplets affect none of the other limits.
[[nodiscard]] QualityLimits compute_quality_limits(const CellStatistics& cells,
                                                   const QualityOptions& options,
                                                   const Context& context = {});

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/preprocess/quality.ipp>
#endif
