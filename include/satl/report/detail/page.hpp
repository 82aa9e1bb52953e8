#pragma once

#include <satl/core/table.hpp>
#include <satl/report/assets.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

namespace satl::detail {

using Json = nlohmann::json;

/// Rounds to `digits` decimals, which shortens the page. A value that the page prints must have
/// either exactly the printed digits or full precision, or it would be rounded twice.
inline Json to_rounded_json(const Eigen::Ref<const Vector>& values, int digits) {
    const double factor = std::pow(10.0, digits);
    Json list = Json::array();
    for (const double value : values) {
        list.push_back(std::round(factor * value) / factor);
    }
    return list;
}

/// One array per row. NaN is serialized as null.
inline Json to_json_rows(const Matrix& values) {
    Json rows = Json::array();
    for (const auto& row : values.rowwise()) {
        rows.push_back(Numbers(row.begin(), row.end()));
    }
    return rows;
}

/// One object per row.
inline Json to_json_rows(const Table& table) {
    Json rows = Json::array();
    for (const Table::Column& column : table.columns) {
        for (Index row = 0; row < table.rows(); ++row) {
            std::visit([&](const auto& values) { rows[row][column.name] = values[row]; },
                       column.values);
        }
    }
    return rows;
}

/// A self-contained HTML page. `scripts` follow those that all reports share, in one scope.
inline std::string render_page(const Json& data, std::initializer_list<std::string_view> scripts) {
    namespace assets = report_assets;
    std::string json;
    // With "<" escaped, no string in `data` can close the script element that contains it.
    for (const char character : data.dump(-1, ' ', false, Json::error_handler_t::replace)) {
        json += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
    }
    std::string script;
    for (const std::string_view part : {assets::dom_js, assets::abbreviations_js, assets::charts_js,
                                        assets::svg_export_js, assets::settings_js}) {
        script += part;
    }
    for (const std::string_view part : scripts) {
        script += part;
    }
    std::string page(assets::page_html);
    const auto substitute = [&](std::string_view placeholder, std::string_view content) {
        page.replace(page.find(placeholder), placeholder.size(), content);
    };
    substitute("/* style */", assets::style_css);
    substitute("/* script */", script);
    substitute("/* data */", json); // Last, since `data` may contain a placeholder.
    return page;
}

} // namespace satl::detail
