#pragma once

#include <satl/core/config.hpp>
#include <satl/core/text.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace satl {

/// One label per cell. An empty label or a placeholder means unlabelled.
using Labels = std::vector<std::string>;

/// A type, cluster, batch or population by number; `no_code` where a cell has none.
using Code = int;
using Codes = std::vector<Code>;
inline constexpr Code no_code = -1;

/// The label of a cell that belongs to no known type.
inline constexpr std::string_view unknown_label = "unknown";

/// Labels with equal keys differ only in case, spaces, hyphens or underscores.
[[nodiscard]] std::string make_label_key(std::string_view label);

[[nodiscard]] bool is_unlabelled(std::string_view label);

/// Text values as numbers. Names are sorted, so that codes don't depend on the order of cells.
struct Categories {
    Names names{};
    Codes codes{};

    [[nodiscard]] Code count() const { return static_cast<Code>(names.size()); }

    /// As a sequence of texts, in which a missing value is empty.
    [[nodiscard]] std::size_t size() const { return codes.size(); }
    [[nodiscard]] std::string_view operator[](Index index) const {
        return codes[index] == no_code ? std::string_view{} : names[codes[index]];
    }
};

/// Missing values become `no_code`.
[[nodiscard]] Categories encode_categories(const Labels& labels,
                                           bool (*is_missing)(std::string_view) = is_unlabelled);

/// Only an empty text is missing.
[[nodiscard]] Categories encode_texts(const Names& texts);

/// The number of cells of each code in [0, count).
[[nodiscard]] Integers count_codes(std::span<const Code> codes, Code count);

/// The cells of each code in [0, count).
[[nodiscard]] std::vector<Indices> group_indices(std::span<const Code> codes, Code count);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/labels.ipp>
#endif
