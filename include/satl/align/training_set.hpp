#pragma once

#include <satl/align/balance.hpp>
#include <satl/align/class_moments.hpp>
#include <satl/core/config.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

namespace satl {

/// One species' unit rows, for many fits with changing labels. Rows with `no_code` are projected
/// with the rest but are excluded from the fit. Copies share the rows.
class TrainingSet {
public:
    TrainingSet(const LabelledRows& cells, Code type_count);

    [[nodiscard]] const Codes& types() const { return types_; }
    [[nodiscard]] const ClassMoments& moments() const { return moments_; }

    /// Updates the moments with only the rows whose type changes.
    void relabel(const Codes& types);

    /// The result of SphereMap, transposed: axes × cells. This dominates pseudo-labelling, where a
    /// general matrix product would spend most of its time packing the same rows again.
    [[nodiscard]] Matrix project(const SphereMap& map) const;

private:
    /// Three vector registers, so that the sums of `axis_group_size` axes leave a few of the 16
    /// free.
    static constexpr Index tile_size = 3 * std::max(EIGEN_MAX_STATIC_ALIGN_BYTES, 16) / 8;
    static constexpr Index axis_group_size = 4;
    using TileColumn = Eigen::Array<double, tile_size, 1>;

    /// The index in `tiles_` of the first feature of `row`; the next is `tile_size` further on.
    [[nodiscard]] Index get_tile_offset(Index row) const {
        return row / tile_size * tile_size * moments_.width() + row % tile_size;
    }

    [[nodiscard]] Matrix unpack_rows(const Indices& indices) const;

    /// Writes the products of a tile with `axis_group_size` columns of `weights`, starting at
    /// `axis`.
    static void multiply_tile(const double* tile, const Matrix& weights, Index axis,
                              TileColumn* products);

    Codes types_;
    ClassMoments moments_;
    /// The rows in groups of `tile_size`, each group in column-major order, padded with zeros.
    std::shared_ptr<const std::vector<double>> tiles_;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/align/training_set.ipp>
#endif
