#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/input_file.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace satl::detail::h5 {

/// Empty if the file is not HDF5. The signature is at offset 0, or after a user block of 512,
/// 1024, … bytes.
[[nodiscard]] inline std::optional<int> read_superblock_version(const InputFile& file) {
    std::string bytes(9, '\0');
    for (std::int64_t offset = 0; offset + std::ssize(bytes) <= file.size();
         offset = std::max<std::int64_t>(512, 2 * offset)) {
        file.read(offset, bytes);
        if (bytes.starts_with("\x89HDF\r\n\x1a\n")) {
            return bytes.back();
        }
    }
    return std::nullopt;
}

[[nodiscard]] inline bool is_hdf5(const InputFile& file) {
    return read_superblock_version(file).has_value();
}

/// A group, dataset or attribute of a file that is open for reading.
class Node {
public:
    /// The root of a file.
    explicit Node(const std::filesystem::path& path)
        : file_(std::make_shared<InputFile>(path)), absolute_path_(absolute(path)),
          handle_(open()) {}

    /// Reopens a group or dataset that the host's H5close() has closed.
    [[nodiscard]] hid_t id() const {
        const Lock lock;
        if (handle_.is_stale()) {
            handle_ = open();
        }
        return handle_;
    }
    [[nodiscard]] const InputFile& file() const { return *file_; }
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] bool is_group() const { return get_identifier_type() == H5I_GROUP; }
    [[nodiscard]] bool is_attribute() const { return get_identifier_type() == H5I_ATTR; }

    /// A member of a group, or of one below it.
    [[nodiscard]] std::optional<Node> find(const std::string& name) const {
        const Lock lock;
        if (const auto slash = name.find('/'); slash != std::string::npos) {
            const std::optional<Node> group = find(name.substr(0, slash));
            return group ? group->find(name.substr(slash + 1)) : std::nullopt;
        }
        if (name.empty() || !is_group() ||
            require(H5Lexists(id(), name.c_str(), H5P_DEFAULT)) == 0) {
            return std::nullopt;
        }
        Node member(*this, path_.empty() ? name : std::format("{}/{}", path_, name));
        // External links are not followed.
        bool is_external = false;
        const Handle access = H5Pcreate(H5P_LINK_ACCESS);
        H5Pset_elink_cb(
            access,
            [](const char*, const char*, const char*, const char*, unsigned*, hid_t,
               void* flag) -> herr_t {
                *static_cast<bool*>(flag) = true;
                return -1;
            },
            &is_external);
        const hid_t member_id = H5Oopen(id(), name.c_str(), access);
        if (is_external) {
            throw InputError("{} is a link to another file; write the data again as one file",
                             member.format_location());
        }
        member.handle_ = member.require(member_id);
        return member;
    }

    [[nodiscard]] Node operator[](const std::string& name) const {
        return require_present(find(name), name);
    }

    [[nodiscard]] std::optional<Node> find_attribute(const std::string& name) const {
        const Lock lock;
        if (require(H5Aexists(id(), name.c_str())) == 0) {
            return std::nullopt;
        }
        Node attribute(*this, std::format("{}@{}", path_, name));
        attribute.handle_ = attribute.require(H5Aopen(id(), name.c_str(), H5P_DEFAULT));
        return attribute;
    }

    [[nodiscard]] Node attribute(const std::string& name) const {
        return require_present(find_attribute(name), name);
    }

    /// The target of an attribute that holds an object reference.
    [[nodiscard]] Node dereference() const {
        const Lock lock;
        if (!shape().empty()) {
            throw_error("is not a single reference");
        }
        hobj_ref_t reference{};
        require(H5Aread(id(), H5T_STD_REF_OBJ, &reference));
        Node node(*this, path_);
        node.handle_ = require(H5Rdereference2(id(), H5P_DEFAULT, H5R_OBJECT, &reference));
        return node;
    }

    /// Sorted by name; none for a dataset.
    [[nodiscard]] Names members() const {
        const Lock lock;
        Names names;
        const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
            static_cast<Names*>(list)->emplace_back(name);
            return 0;
        };
        if (is_group()) {
            require(H5Literate(id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
        }
        return names;
    }

    [[nodiscard]] Handle type() const {
        const Lock lock;
        return require(is_attribute() ? H5Aget_type(id()) : H5Dget_type(id()));
    }

    [[nodiscard]] Handle space() const {
        const Lock lock;
        return require(is_attribute() ? H5Aget_space(id()) : H5Dget_space(id()));
    }

    /// Empty for a scalar, and {0} for a null dataspace.
    [[nodiscard]] Indices shape() const {
        const Lock lock;
        const Handle extent = space();
        if (H5Sget_simple_extent_type(extent) == H5S_NULL) {
            return {0};
        }
        std::array<hsize_t, H5S_MAX_RANK> sizes{};
        const int rank = require(H5Sget_simple_extent_dims(extent, sizes.data(), nullptr));
        for (const hsize_t size : sizes) {
            if (size >> 48U != 0) {
                throw_error("declares {} values", size);
            }
        }
        return {sizes.begin(), sizes.begin() + rank};
    }

    /// Returns the result of an HDF5 function, or throws if it is negative.
    // NOLINTNEXTLINE(modernize-use-nodiscard)
    template <std::signed_integral Result> Result require(Result result) const {
        if (result < 0) {
            throw_library_error(get_last_error());
        }
        return result;
    }

    /// For a file that contradicts itself or its format.
    template <class... Arguments>
    [[noreturn]] void throw_error(std::format_string<Arguments...> format,
                                  Arguments&&... arguments) const {
        suppress_errors_at_exit();
        file_->require_unchanged();
        throw InputError("{} {}; the file is damaged or incomplete, so copy or write it again",
                         format_location(),
                         std::format(format, std::forward<Arguments>(arguments)...));
    }

    [[nodiscard]] std::string format_location() const {
        return path_.empty() ? file_->name() : std::format("{}: {}", file_->name(), path_);
    }

private:
    Node(const Node& parent, std::string path)
        : file_(parent.file_), absolute_path_(parent.absolute_path_), path_(std::move(path)) {}

    [[nodiscard]] Handle open() const {
        const Lock lock;
        register_lzf();
        const Handle access = H5Pcreate(H5P_FILE_ACCESS);
        // HDF5 shares an open file among the users of one driver, and then requires equal access
        // properties. With a driver other than the default, the host's handles are independent.
        // Without flags, the log driver is the default one under another identity.
        H5Pset_fapl_log(access, nullptr, 0, 0);
        // Network file systems often have no locks; InputFile detects a writer.
        H5Pset_file_locking(access, false, true);
        // Without a chunk cache, HDF5 reads only the requested part of a chunk.
        H5Pset_cache(access, 0, 0, 0, 0);
        const Handle file = require(H5Fopen(absolute_path_.c_str(), H5F_ACC_RDONLY, access));
        return require(H5Oopen(file, ('/' + path_).c_str(), H5P_DEFAULT));
    }

    [[noreturn]] void throw_library_error(const std::string& cause) const {
        suppress_errors_at_exit();
        if (cause.contains("already open for write")) {
            throw InputError("{} is open for writing; close it first, or run h5clear -s on it",
                             file_->name());
        }
        // From superblock version 2 on, metadata has checksums: an unknown version is not
        // corruption.
        if (cause.contains("version") && read_superblock_version(*file_).value_or(0) >= 2) {
            throw InputError("{} needs a newer HDF5 library than {}.{} ({}). Convert it in Python: "
                             "anndata.read_h5ad(FILE).write_h5ad(\"converted.h5ad\")",
                             format_location(), H5_VERS_MAJOR, H5_VERS_MINOR, cause);
        }
        throw_error("can't be read (HDF5: {})", cause);
    }

    [[nodiscard]] H5I_type_t get_identifier_type() const {
        const Lock lock;
        return H5Iget_type(id());
    }

    [[nodiscard]] Node require_present(std::optional<Node> node, const std::string& name) const {
        if (!node) {
            throw_error("has no '{}'", name);
        }
        return std::move(*node);
    }

    std::shared_ptr<const InputFile> file_;
    std::filesystem::path absolute_path_;
    std::string path_;
    mutable Handle handle_; ///< Guarded by Lock.
};

} // namespace satl::detail::h5
