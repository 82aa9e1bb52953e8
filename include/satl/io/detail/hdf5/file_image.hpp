#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/write_file.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace satl::detail::h5 {

/// An HDF5 file that is built in memory and saved in one piece. HDF5 never gets ENOSPC,
/// from which it does not recover. Equal calls give equal bytes.
class FileImage {
public:
    /// With `has_checksums`, the file needs HDF5 1.10, and every byte that is read from it is
    /// checked.
    FileImage(std::filesystem::path path, bool has_checksums)
        : path_(std::move(path)), has_checksums_(has_checksums) {
        const Handle access = H5Pcreate(H5P_FILE_ACCESS);
        require(H5Pset_fapl_core(access, std::size_t{1} << 16U, false));
        // H5Fget_file_image would copy the bytes, and invalidate the superblock's checksum.
        H5FD_file_image_callbacks_t callbacks{};
        callbacks.image_free = [](void* bytes, H5FD_file_image_op_t, void* image) -> herr_t {
            static_cast<Bytes*>(image)->reset(static_cast<char*>(bytes));
            return 0;
        };
        callbacks.udata_copy = [](void* image) { return image; };
        callbacks.udata_free = [](void*) -> herr_t { return 0; };
        callbacks.udata = &bytes_;
        require(H5Pset_file_image_callbacks(access, &callbacks));
        if (has_checksums) {
            require(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
        }
        // HDF5 first tries to open a file of the given name, and none can have this one.
        file_ = require(H5Fcreate("/dev/null/image", H5F_ACC_TRUNC,
                                  create_properties_without_timestamps(H5P_FILE_CREATE), access));
    }

    [[nodiscard]] hid_t root() const { return file_; }

    // NOLINTNEXTLINE(modernize-use-nodiscard)
    Handle add_group(hid_t parent, const std::string& name) const {
        return require(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT,
                                  create_properties_without_timestamps(H5P_GROUP_CREATE),
                                  H5P_DEFAULT));
    }

    Handle add_dataset(hid_t parent, const std::string& name, hid_t type, const Indices& shape,
                       const void* values) const {
        const std::vector<hsize_t> sizes(shape.begin(), shape.end());
        const bool is_empty = std::ranges::count(shape, 0) > 0;
        const Handle layout = create_properties_without_timestamps(H5P_DATASET_CREATE);
        if (has_checksums_ && !is_empty) {
            require(H5Pset_chunk(layout, static_cast<int>(sizes.size()), sizes.data()));
            require(H5Pset_fletcher32(layout));
        }
        Handle dataset = require(H5Dcreate2(parent, name.c_str(), type, create_dataspace(shape),
                                            H5P_DEFAULT, layout, H5P_DEFAULT));
        if (!is_empty) {
            require(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
        }
        return dataset;
    }

    /// An empty `shape` makes a scalar.
    void add_attribute(hid_t parent, const std::string& name, hid_t type, const Indices& shape,
                       const void* values) const {
        const Handle attribute = require(H5Acreate2(
            parent, name.c_str(), type, create_dataspace(shape), H5P_DEFAULT, H5P_DEFAULT));
        if (values != nullptr) {
            require(H5Awrite(attribute, type, values));
        }
    }

    /// UTF-8 strings, padded to `width` or of H5T_VARIABLE width.
    [[nodiscard]] Handle create_string_type(std::size_t width) const {
        Handle type = H5Tcopy(H5T_C_S1);
        require(H5Tset_size(type, width));
        require(H5Tset_cset(type, H5T_CSET_UTF8));
        require(H5Tset_strpad(type, width == H5T_VARIABLE ? H5T_STR_NULLTERM : H5T_STR_NULLPAD));
        return type;
    }

    /// Call it last. All other handles into the file must be closed.
    void save() {
        require(H5Fflush(file_, H5F_SCOPE_GLOBAL));
        const auto size = static_cast<std::size_t>(require(H5Fget_file_image(file_, nullptr, 0)));
        file_ = {};
        require(bytes_ ? 0 : -1);
        lock_.reset(); // Other threads may use HDF5 during the write.
        write_file(path_, {bytes_.get(), size});
    }

private:
    using Bytes = std::unique_ptr<char, herr_t (*)(void*)>;

    // NOLINTNEXTLINE(modernize-use-nodiscard)
    template <std::signed_integral Result> Result require(Result result) const {
        if (result < 0) {
            throw OutputError("can't write {} (HDF5: {})", path_.string(), get_last_error());
        }
        return result;
    }

    [[nodiscard]] Handle create_properties_without_timestamps(hid_t kind) const {
        Handle properties = H5Pcreate(kind);
        require(H5Pset_obj_track_times(properties, false));
        return properties;
    }

    [[nodiscard]] Handle create_dataspace(const Indices& shape) const {
        const std::vector<hsize_t> sizes(shape.begin(), shape.end());
        return require(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
    }

    std::optional<Lock> lock_{std::in_place};
    std::filesystem::path path_;
    bool has_checksums_;
    Bytes bytes_{nullptr, H5free_memory};
    Handle file_;
};

} // namespace satl::detail::h5
