#pragma once

#include <satl/core/archive.hpp>
#include <satl/core/config.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sphere.hpp>

#include <algorithm>
#include <cmath>

namespace satl {

/// Assigns target cells to populations by the nearest centre. A population may have several.
struct CellClassifier {
    SphereMap space{};
    Matrix centres{}; ///< Unit rows in `space`.
    Codes population_of_centre{};
    double sharpness = 1; ///< Log odds per unit of cosine.
    /// The novelty threshold: at this cosine, "none of them" is as likely as the centre.
    double min_similarity = -1;

    struct Assignment {
        Codes population{};  ///< `no_code` for a cell beyond the novelty threshold.
        Matrix membership{}; ///< Cells × populations; what a row lacks to 1 is "none of them".
    };

    [[nodiscard]] Assignment assign(const MatrixView& unit_features, Code population_count) const;

    [[nodiscard]] Archive save() const;

    [[nodiscard]] static CellClassifier load(const Archive& archive);
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/label/cell_classifier.ipp>
#endif
