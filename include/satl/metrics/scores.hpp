#pragma once

#include <satl/core/error.hpp>
#include <satl/core/floating_point.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

namespace satl {

namespace detail {

/// Integers of different signedness compare by value.
template <class A, class B> [[nodiscard]] bool are_equal_labels(const A& a, const B& b) {
    if constexpr (std::integral<A> && std::integral<B>) {
        return std::cmp_equal(+a, +b);
    } else {
        return a == b;
    }
}

} // namespace detail

/// Labels as text or as numbers.
template <class R>
concept LabelRange = std::ranges::forward_range<R> && std::ranges::sized_range<R> &&
                     std::totally_ordered<std::ranges::range_value_t<R>>;

template <LabelRange R> using Recalls = std::map<std::ranges::range_value_t<R>, double>;

/// Per true label, the fraction of its cells that were predicted correctly.
template <LabelRange Truth, LabelRange Predicted>
[[nodiscard]] Recalls<Truth> recalls(const Truth& truth, const Predicted& predicted) {
    if (std::ranges::ssize(truth) != std::ranges::ssize(predicted)) {
        throw InputError("there are {} true labels but {} predicted ones", std::ranges::size(truth),
                         std::ranges::size(predicted));
    }
    Recalls<Truth> recall_by_label;
    Recalls<Truth> cell_counts;
    auto prediction = std::ranges::begin(predicted);
    for (const auto& label : truth) {
        recall_by_label[label] += detail::are_equal_labels(label, *prediction) ? 1 : 0;
        cell_counts[label] += 1;
        ++prediction;
    }
    for (auto& [label, recall] : recall_by_label) {
        recall /= cell_counts[label];
    }
    return recall_by_label;
}

/// The mean recall of the seen types and of the unseen ones; NaN where there are none.
struct Scores {
    double seen = 0;
    double unseen = 0;
    /// The harmonic mean of the two, or the one that is defined.
    double h = 0;

    [[nodiscard]] static Scores of(double s, double u) {
        if (is_nan(s) || is_nan(u)) {
            return {s, u, is_nan(s) ? u : s};
        }
        return {s, u, s + u > 0 ? 2 * s * u / (s + u) : 0};
    }
};

template <std::totally_ordered Label, LabelRange Masked>
[[nodiscard]] Scores scores(const std::map<Label, double>& recall, const Masked& masked) {
    const auto compute_mean = [&](bool of_masked) {
        double sum = 0;
        double count = 0;
        for (const auto& [label, value] : recall) {
            bool is_masked = false;
            for (const auto& masked_label : masked) {
                is_masked = is_masked || detail::are_equal_labels(label, masked_label);
            }
            if (is_masked == of_masked) {
                sum += value;
                ++count;
            }
        }
        return count > 0 ? sum / count : std::numeric_limits<double>::quiet_NaN();
    };
    return Scores::of(compute_mean(false), compute_mean(true));
}

/// S, U and H, where the `masked` types had no labelled cell.
template <LabelRange Truth, LabelRange Predicted, LabelRange Masked>
[[nodiscard]] Scores scores(const Truth& truth, const Predicted& predicted, const Masked& masked) {
    return scores(recalls(truth, predicted), masked);
}

template <LabelRange Truth, LabelRange Predicted>
[[nodiscard]] double balanced_accuracy(const Truth& truth, const Predicted& predicted) {
    return scores(truth, predicted, std::vector<std::ranges::range_value_t<Truth>>{}).seen;
}

} // namespace satl
