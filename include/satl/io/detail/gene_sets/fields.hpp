#pragma once

#include <satl/core/types.hpp>
#include <satl/io/detail/text/field_reader.hpp>

#include <string>
#include <string_view>

namespace satl::detail {

/// The tab-separated fields of a line, without the quotes and the empty fields at its end that a
/// spreadsheet adds.
[[nodiscard]] inline Names split_tab_fields(std::string_view line, std::string_view origin,
                                            Index number) {
    const std::string text = std::string(line) + '\n';
    FieldReader reader(text, {.separator = '\t'}, origin, number);
    Names fields;
    for (const bool is_nonempty = reader.next_record(); is_nonempty && reader.has_field();) {
        fields.push_back(reader.read_text_field());
    }
    while (!fields.empty() && fields.back().empty()) {
        fields.pop_back();
    }
    return fields;
}

} // namespace satl::detail
