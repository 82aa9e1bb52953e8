#pragma once

#include <satl/core/config.hpp>
#include <satl/core/indices.hpp>
#include <satl/core/types.hpp>
#include <satl/numeric/products.hpp>
#include <satl/numeric/sphere.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace satl {

/// The map under which the groups are round, with the origin amid their centres. A group counts
/// by the root of its size, and is measured on at most `group_limit` evenly spaced members.
/// `shrinkage` in (0, 1] is the share of plain distance that is kept; it rises when rows are few.
/// The origin is raised on one further axis by `lift` times a group's radius. Otherwise a group in
/// the very middle would have no direction. `between_weight` is the share of the scatter between
/// groups that is evened out as well, which straightens a curved path of groups.
[[nodiscard]] SphereMap fit_whitening(const MatrixView& rows, std::span<const Indices> groups,
                                      double shrinkage, double lift, double between_weight = 0);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/numeric/whitening.ipp>
#endif
