#pragma once

#include <satl/core/config.hpp>
#include <satl/core/error.hpp>
#include <satl/core/types.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <format>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace satl {

template <class T>
concept ArchiveEntry =
    std::same_as<T, Matrix> || std::same_as<T, Integers> || std::same_as<T, Names>;

/// Named arrays: the serialised form of a fitted object, independent of the file format.
/// A slash in a name separates groups.
class Archive {
public:
    using Entry = std::variant<Matrix, Integers, Names>;
    using Entries = std::map<std::string, Entry, std::less<>>;

    void put(std::string name, Entry entry) { entries_[std::move(name)] = std::move(entry); }
    void put_number(std::string name, double value) {
        put(std::move(name), Matrix(Matrix::Constant(1, 1, value)));
    }
    void put_integer(std::string name, std::int64_t value) {
        put(std::move(name), Integers{value});
    }
    void put_text(std::string name, std::string text) {
        put(std::move(name), Names{std::move(text)});
    }
    void put_group(std::string_view name, Archive group);

    [[nodiscard]] const Entries& entries() const { return entries_; }
    [[nodiscard]] bool contains(std::string_view name) const { return entries_.contains(name); }

    template <ArchiveEntry T> [[nodiscard]] const T& get(std::string_view name) const {
        const auto entry = entries_.find(name);
        require(entry != entries_.end() && std::holds_alternative<T>(entry->second), name);
        return std::get<T>(entry->second);
    }

    /// A matrix of finite numbers and of the given size; `Eigen::Dynamic` accepts any.
    [[nodiscard]] const Matrix& matrix(std::string_view name, Index rows = Eigen::Dynamic,
                                       Index cols = Eigen::Dynamic) const;
    [[nodiscard]] double number(std::string_view name) const { return matrix(name, 1, 1)(0, 0); }
    [[nodiscard]] std::int64_t integer(std::string_view name) const {
        return get_scalar<Integers>(name);
    }
    [[nodiscard]] std::string text(std::string_view name) const { return get_scalar<Names>(name); }

    /// `count` integers in [first, end).
    [[nodiscard]] std::vector<int> codes(std::string_view name, Index count, int first,
                                         int end) const;

    /// Empty if there is no such group.
    [[nodiscard]] Archive group(std::string_view name) const;

    /// For loaders: throws an InputError about the entry `name` unless `is_valid`.
    void require(bool is_valid, std::string_view name) const;

private:
    template <ArchiveEntry T> [[nodiscard]] T::value_type get_scalar(std::string_view name) const {
        require(get<T>(name).size() == 1, name);
        return get<T>(name).front();
    }

    Entries entries_;
    std::string path_;
};

/// A type that can be part of a saved model.
template <class T>
concept Savable = requires(const T& object, const Archive& archive) {
    { object.save() } -> std::same_as<Archive>;
    { T::load(archive) } -> std::same_as<T>;
};

} // namespace satl

#ifndef SATL_COMPILED
#include <satl/core/archive.ipp>
#endif
