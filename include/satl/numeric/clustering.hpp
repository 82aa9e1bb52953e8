#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/labels.hpp>
#include <satl/core/random.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sampling.hpp>
#include <satl/numeric/sphere.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace satl {

/// One row per group. Rows with `no_code` are left out.
[[nodiscard]] Matrix sum_by_group(const MatrixView& rows, std::span<const Code> groups,
                                  Index group_count);

[[nodiscard]] Matrix scale_rows(Matrix rows, const Vector& factors);

[[nodiscard]] Vector count_group_members(std::span<const Indices> groups);

/// One row per group. No group may be empty.
[[nodiscard]] Matrix average_by_group(const MatrixView& rows, std::span<const Indices> groups,
                                      const Context& context = {.threads = 1});

/// Per point, the first of the centres with the highest cosine, and that cosine.
struct ClusterAssignment {
    Codes centres{};
    Vector cosines{};
};

[[nodiscard]] ClusterAssignment find_nearest_centres(const MatrixView& points,
                                                     const MatrixView& centres);

/// Rounds of spherical k-means. Centres that lose all their points are dropped.
[[nodiscard]] Matrix run_spherical_kmeans(const MatrixView& points, Matrix centres, int rounds);

/// Adds unit points as further centres: `random_count` of them by their squared distance from the
/// centres so far, which covers the bulk, and then the `farthest_count`, which finds what is rare.
[[nodiscard]] Matrix seed_centres(const MatrixView& points, Matrix centres, Index random_count,
                                  Index farthest_count, Random& random);

/// The members of all the `group_numbers` groups.
[[nodiscard]] Indices concatenate_groups(std::span<const Indices> groups,
                                         const Indices& group_numbers);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/clustering.ipp>
#endif
