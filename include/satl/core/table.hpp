#pragma once

#include <satl/core/labels.hpp>
#include <satl/core/types.hpp>

#include <concepts>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace satl {

/// NaN is a missing value.
using Numbers = std::vector<double>;

/// Named columns of one length: the input of the CSV, .h5ad and HTML writers.
struct Table {
    using Values = std::variant<Names, Numbers, Integers, Categories>;

    struct Column {
        std::string name;
        Values values;
    };

    std::vector<Column> columns{};

    void add(std::string name, Values values) {
        columns.push_back({std::move(name), std::move(values)});
    }

    /// A column with one text or number per item.
    template <std::copyable Item, std::invocable<const Item&> Field>
    void add(std::string name, const std::vector<Item>& items, Field field) {
        using Value = std::invoke_result_t<Field, const Item&>;
        std::conditional_t<std::integral<Value>, Integers,
                           std::conditional_t<std::floating_point<Value>, Numbers, Names>>
            values;
        values.reserve(items.size());
        for (const Item& item : items) {
            values.push_back(field(item));
        }
        add(std::move(name), std::move(values));
    }

    [[nodiscard]] Index rows() const {
        const auto get_size = [](const auto& values) { return std::ssize(values); };
        return columns.empty() ? 0 : std::visit(get_size, columns.front().values);
    }
};

} // namespace satl
