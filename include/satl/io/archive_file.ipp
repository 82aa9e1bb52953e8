#include <satl/io/archive_file.hpp>

#include <satl/core/error.hpp>
#include <satl/io/detail/hdf5/file_image.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/values.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace satl {

namespace detail {

/// The root attribute that marks an archive. It holds the number of entries.
inline constexpr const char* entry_count_attribute = "satl_entries";

inline void add_entry(const h5::FileImage& file, const std::string& name, const Matrix& matrix) {
    file.add_dataset(file.root(), name, H5T_NATIVE_DOUBLE, {matrix.rows(), matrix.cols()},
                     matrix.data());
}

inline void add_entry(const h5::FileImage& file, const std::string& name, const Integers& numbers) {
    file.add_dataset(file.root(), name, H5T_NATIVE_INT64, {std::ssize(numbers)}, numbers.data());
}

/// Padded to one width, because HDF5 keeps no checksum of variable-length strings.
inline void add_entry(const h5::FileImage& file, const std::string& name, const Names& texts) {
    std::size_t width = 1;
    for (const std::string& text : texts) {
        width = std::max(width, text.size());
    }
    std::string bytes;
    for (const std::string& text : texts) {
        bytes.append(text).append(width - text.size(), '\0');
    }
    file.add_dataset(file.root(), name, file.create_string_type(width), {std::ssize(texts)},
                     bytes.data());
}

[[nodiscard]] inline Archive::Entry read_entry(const h5::Node& dataset) {
    const h5::Values values(dataset);
    if (values.shape().size() == 2) {
        const std::vector<double> numbers = values.read_numbers<double>();
        return Matrix(
            Eigen::Map<const Matrix>(numbers.data(), values.shape()[0], values.shape()[1]));
    }
    return values.is_integer() ? Archive::Entry(values.read_integers()) : values.read_texts();
}

} // namespace detail

SATL_INLINE void write_archive(const std::filesystem::path& path, const Archive& archive) {
    detail::h5::FileImage file(path, true);
    const std::int64_t count = std::ssize(archive.entries());
    file.add_attribute(file.root(), detail::entry_count_attribute, H5T_NATIVE_INT64, {}, &count);
    std::set<std::string> groups;
    for (const auto& entry : archive.entries()) {
        const std::string& name = entry.first;
        for (auto end = name.find('/'); end != std::string::npos; end = name.find('/', end + 1)) {
            if (groups.insert(name.substr(0, end)).second) {
                file.add_group(file.root(), name.substr(0, end));
            }
        }
        std::visit([&](const auto& values) { detail::add_entry(file, name, values); },
                   entry.second);
    }
    file.save();
}

SATL_INLINE Archive read_archive(const std::filesystem::path& path) {
    const auto make_not_a_model_error = [&] {
        return InputError("{} is not a model file; give the model.h5 that satl wrote",
                          path.string());
    };
    if (!detail::h5::is_hdf5(detail::InputFile(path))) {
        throw make_not_a_model_error();
    }
    const detail::h5::Node root(path);
    if (!root.find_attribute(detail::entry_count_attribute)) {
        throw make_not_a_model_error();
    }
    // Links between groups may form a cycle.
    constexpr std::size_t max_node_count = 100'000;
    constexpr std::size_t max_path_length = 1024;
    Archive archive;
    std::size_t node_count = 0;
    double bytes = 0;
    for (std::vector<detail::h5::Node> pending{root}; !pending.empty();) {
        const detail::h5::Node node = std::move(pending.back());
        pending.pop_back();
        for (const std::string& name : node.members()) {
            if (++node_count > max_node_count || node.path().size() > max_path_length) {
                root.throw_error("has more groups than any model");
            }
            pending.push_back(node[name]);
        }
        if (!node.is_group()) {
            detail::h5::require_plausible_size(node, bytes += detail::h5::get_declared_bytes(node));
            archive.put(node.path(), detail::read_entry(node));
        }
    }
    if (detail::h5::read_text_attribute(root, detail::entry_count_attribute) !=
        std::to_string(archive.entries().size())) {
        root.throw_error("does not have the number of entries that it declares");
    }
    return archive;
}

} // namespace satl
