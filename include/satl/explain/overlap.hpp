#pragma once

#include <satl/core/config.hpp>
#include <satl/core/table.hpp>
#include <satl/explain/importance.hpp>

#include <functional>
#include <string>
#include <vector>

namespace satl {

/// The genes that are in exactly these lists: one region of a Venn diagram.
struct Overlap {
    Indices lists{};
    Names genes{};
};

/// The nonempty regions, by descending number of lists.
[[nodiscard]] std::vector<Overlap> find_overlaps(const std::vector<Names>& lists);

/// A model and its name in the table.
struct NamedModel {
    std::string name;
    std::reference_wrapper<const Model> model;
};

/// overlap.csv: per species and axis, how the `top` genes of several runs overlap.
[[nodiscard]] Table overlap_table(const std::vector<NamedModel>& runs, Index top = 100,
                                  ImportanceMeasure measure = ImportanceMeasure::loadings);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/explain/overlap.ipp>
#endif
