#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/string_heap.hpp>
#include <satl/io/detail/hdf5/validate_storage.hpp>
#include <satl/io/detail/text/field_reader.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail::h5 {

/// All values of a dataset or attribute, or of one field of a compound dataset, in row order.
class Values {
public:
    // NOLINTNEXTLINE(google-explicit-constructor)
    Values(Node node, std::string field = {})
        : node_(std::move(node)), field_(std::move(field)), type_(node_.type()),
          shape_(node_.shape()) {
        const Lock lock;
        validate_storage(node_);
        if (!shape_.empty() && shape_.front() > max_cell_count + 1) {
            node_.throw_error("declares {} values, and the limit is {}", shape_.front(),
                              max_cell_count);
        }
        if (!field_.empty()) {
            select_field();
        }
        class_ = H5Tget_class(type_);
        for (const Index size : shape_) {
            count_ *= size;
        }
    }

    [[nodiscard]] const Indices& shape() const { return shape_; }
    [[nodiscard]] bool is_integer() const { return class_ == H5T_INTEGER; }

    template <class T>
        requires std::same_as<T, std::int64_t> || std::same_as<T, float> || std::same_as<T, double>
    [[nodiscard]] std::vector<T> read_numbers() const {
        if (count_ > 0 && class_ != H5T_INTEGER && class_ != H5T_FLOAT && class_ != H5T_ENUM) {
            throw InputError("{} has an unsupported data type; store it as numbers or strings",
                             node_.format_location());
        }
        const Lock lock;
        std::vector<T> values(count_);
        read(std::same_as<T, double>  ? H5T_NATIVE_DOUBLE
             : std::same_as<T, float> ? H5T_NATIVE_FLOAT
                                      : H5T_NATIVE_INT64,
             values.data());
        return values;
    }

    [[nodiscard]] Integers read_integers() const { return read_numbers<std::int64_t>(); }

    /// Strings as they are, and numbers as pandas prints them; NaN is empty.
    [[nodiscard]] Names read_texts() const {
        if (class_ == H5T_STRING) {
            Names strings = has_variable_strings() ? read_variable_strings() : read_fixed_strings();
            if (const auto invalid = std::ranges::find_if_not(strings, is_utf8_text);
                invalid != strings.end()) {
                throw InputError("{}: the string at index {} is not valid UTF-8; write the file "
                                 "again with UTF-8 strings",
                                 node_.format_location(), invalid - strings.begin());
            }
            return strings;
        }
        const Lock lock;
        if (class_ == H5T_FLOAT) {
            return H5Tget_size(type_) <= sizeof(float) ? format_numbers<float>()
                                                       : format_numbers<double>();
        }
        Names texts;
        for (const std::int64_t number : read_integers()) {
            const char* const boolean = number != 0 ? "True" : "False";
            texts.push_back(class_ == H5T_ENUM ? boolean : std::to_string(number));
        }
        return texts;
    }

private:
    [[nodiscard]] bool has_variable_strings() const {
        const Lock lock;
        return H5Tis_variable_str(type_) > 0;
    }

    void select_field() {
        const int member = H5Tget_member_index(type_, field_.c_str());
        if (member < 0) {
            node_.throw_error("has no field '{}'", field_);
        }
        type_ = node_.require(H5Tget_member_type(type_, member));
        if (H5Tget_class(type_) == H5T_ARRAY && H5Tget_array_ndims(type_) == 1) {
            H5Tget_array_dims2(type_, &field_width_);
            require_plausible_size(node_, static_cast<double>(field_width_));
            shape_.push_back(static_cast<Index>(field_width_));
            type_ = node_.require(H5Tget_super(type_));
        }
    }

    void read(hid_t element, void* out) const {
        if (count_ == 0) {
            return;
        }
        const Lock lock;
        Handle memory_type =
            field_width_ > 0 ? H5Tarray_create2(element, 1, &field_width_) : H5Tcopy(element);
        if (!field_.empty()) {
            Handle record = node_.require(H5Tcreate(H5T_COMPOUND, H5Tget_size(memory_type)));
            node_.require(H5Tinsert(record, field_.c_str(), 0, memory_type));
            memory_type = std::move(record);
        }
        node_.require(node_.is_attribute()
                          ? H5Aread(node_.id(), memory_type, out)
                          : H5Dread(node_.id(), memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out));
        node_.file().require_unchanged();
    }

    template <std::floating_point T> [[nodiscard]] Names format_numbers() const {
        Names texts;
        std::array<char, 32> digits{};
        for (const T number : read_numbers<T>()) {
            char* const end = std::to_chars(digits.begin(), digits.end(), number).ptr;
            texts.emplace_back(digits.data(), std::isnan(number) ? digits.data() : end);
        }
        return texts;
    }

    [[nodiscard]] Names read_variable_strings() const {
        StringHeap heap(node_);
        std::string descriptors(heap.get_descriptor_size() * count_, '\0');
        read(heap.create_descriptor_type(), descriptors.data());
        return heap.read_strings(descriptors);
    }

    [[nodiscard]] Names read_fixed_strings() const {
        const Lock lock;
        const std::size_t width = H5Tget_size(type_);
        require_plausible_size(node_, static_cast<double>(width) * static_cast<double>(count_));
        std::string bytes(width * count_, '\0');
        read(type_, bytes.data());
        const H5T_str_t padding = H5Tget_strpad(type_);
        Names texts;
        texts.reserve(count_);
        for (Index i = 0; i < count_; ++i) {
            const std::string_view text = std::string_view(bytes).substr(i * width, width);
            const std::string_view content = text.substr(0, text.find('\0'));
            texts.emplace_back(padding == H5T_STR_SPACEPAD
                                   ? content.substr(0, content.find_last_not_of(' ') + 1)
                                   : content);
        }
        return texts;
    }

    Node node_;
    std::string field_;
    Handle type_;
    Indices shape_;
    hsize_t field_width_ = 0; ///< Of a field that is an array.
    H5T_class_t class_ = H5T_NO_CLASS;
    Index count_ = 1;
};

/// Empty if there is no such attribute.
[[nodiscard]] inline std::string read_text_attribute(const Node& node, const std::string& name) {
    const std::optional<Node> attribute = node.find_attribute(name);
    const Names texts = attribute ? Values(*attribute).read_texts() : Names{};
    return texts.empty() ? "" : texts.front();
}

/// The members of a group, or the fields of a compound dataset in their order.
[[nodiscard]] inline Names list_members_or_fields(const Node& node) {
    if (node.is_group()) {
        return node.members();
    }
    const Lock lock;
    const Handle type = node.type();
    Names fields;
    for (int i = 0; H5Tget_class(type) == H5T_COMPOUND && i < H5Tget_nmembers(type); ++i) {
        const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, i),
                                                            H5free_memory);
        fields.emplace_back(name ? name.get() : "");
    }
    return fields;
}

} // namespace satl::detail::h5
