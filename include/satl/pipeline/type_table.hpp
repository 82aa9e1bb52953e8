#pragma once

#include <satl/core/config.hpp>
#include <satl/core/context.hpp>
#include <satl/core/labels.hpp>
#include <satl/label/coarse_types.hpp>
#include <satl/pipeline/species.hpp>

#include <span>
#include <string>
#include <string_view>

namespace satl {

/// The types of both species under one numbering: the source's, then the target's own.
struct TypeTable {
    Names names{};
    Code source_count = 0;
    Codes source{}; ///< Per cell; `no_code` if unlabelled.
    Codes target{};
    CoarseTypes coarse_types{}; ///< Of the target. Their cells have `no_code` in `target`.

    [[nodiscard]] Code count() const { return static_cast<Code>(names.size()); }
};

/// More than any atlas has. A column with more values probably holds barcodes.
inline constexpr Code max_types = 2000;

/// The one name among `names` that matches `label`: exactly, or else by label_key.
[[nodiscard]] Code find_type(std::span<const std::string> names, const std::string& label);

[[nodiscard]] TypeTable match_types(const Species& source, const Species& target,
                                    const Context& context = {});

/// Throws unless `target_types` has two of the first `source_count` types.
void require_anchors(std::span<const std::string> names, Code source_count,
                     const Codes& target_types, std::string_view target_origin);

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/pipeline/type_table.ipp>
#endif
