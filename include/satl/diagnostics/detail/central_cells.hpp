#pragma once

#include <satl/core/indices.hpp>
#include <satl/diagnostics/population_review.hpp>
#include <satl/numeric/products.hpp>

#include <algorithm>

namespace satl::detail {

/// Up to `max_count` of the `items` at equal intervals, starting with the first.
[[nodiscard]] inline Indices select_evenly_spaced(const Indices& items, Index max_count) {
    Indices selected(std::min(max_count, std::ssize(items)));
    for (Index i = 0; i < std::ssize(selected); ++i) {
        selected[i] = items[i * std::ssize(items) / std::ssize(selected)];
    }
    return selected;
}

/// The unlabelled cells among `cells`, by descending similarity to their mean. Of many, it ranks an
/// evenly spaced sample.
[[nodiscard]] inline Indices rank_central_cells(const ReviewInput& input, Indices cells) {
    constexpr Index max_cell_count = 2000;
    std::erase_if(cells,
                  [&](Index cell) { return input.prediction.status[cell] == Status::given; });
    if (cells.empty()) {
        return cells;
    }
    const Indices sample = select_evenly_spaced(cells, max_cell_count);
    const Matrix points = input.predictor.classifier.space(take_rows(input.features, sample));
    const Matrix similarity = multiply_by_transpose(points, Matrix(points.colwise().sum()));
    return gather(sample, argsort_by(make_index_range(points.rows()),
                                     [&](Index i) { return -similarity(i, 0); }));
}

} // namespace satl::detail
