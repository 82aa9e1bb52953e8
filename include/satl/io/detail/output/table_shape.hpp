#pragma once

#include <satl/core/error.hpp>
#include <satl/core/table.hpp>

#include <filesystem>
#include <variant>

namespace satl::detail {

inline void require_equal_columns(const std::filesystem::path& path, const Table& table) {
    for (const Table::Column& column : table.columns) {
        const Index row_count =
            std::visit([](const auto& values) { return std::ssize(values); }, column.values);
        if (row_count != table.rows()) {
            throw OutputError("can't write {}: the column '{}' has {}, and the first column has {}",
                              path.string(), column.name, format_count(row_count, "row"),
                              table.rows());
        }
    }
}

} // namespace satl::detail
