#pragma once

#include <satl/core/table.hpp>
#include <satl/io/detail/hdf5/handle.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace satl::test {

struct Storage {
    hid_t type = H5T_NATIVE_FLOAT;
    hsize_t chunk_size = 0; ///< Along every axis; 0 is the contiguous layout.
    std::vector<H5Z_filter_t> filters{};
    bool filters_edge_chunks = true;
};

/// Writes or edits any HDF5 file, valid for satl or not. Groups are made as needed.
class Hdf5Writer {
public:
    using Handle = detail::h5::Handle;

    explicit Hdf5Writer(const std::filesystem::path& path)
        : file_(exists(path) ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                             : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT)) {
        // With satl's decoder registered, HDF5 would refuse to declare a dataset as LZF.
        if (H5Zfilter_avail(detail::h5::lzf_filter) > 0) {
            H5Zunregister(detail::h5::lzf_filter);
        }
        H5Pset_create_intermediate_group(link_properties_, 1);
        H5Tset_size(string_type_, H5T_VARIABLE);
    }

    void remove(const std::string& path) {
        const detail::h5::Lock lock;
        H5Ldelete(file_, path.c_str(), H5P_DEFAULT);
    }

    /// Without `values`, the dataset is only declared.
    void write_numbers(const std::string& path, const Numbers& values, const Storage& storage = {},
                       std::vector<hsize_t> shape = {}) {
        shape = shape.empty() ? std::vector<hsize_t>{values.size()} : shape;
        const Handle dataset = create(path, shape, storage);
        if (!values.empty()) {
            H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
        }
    }

    void write_strings(const std::string& path, const Names& values) {
        const Handle dataset = create(path, {values.size()}, {string_type_});
        if (!values.empty()) {
            H5Dwrite(dataset, string_type_, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                     get_pointers(values).data());
        }
    }

    /// Replaces the first chunk of a dataset, as if the filters had made these bytes.
    void overwrite_first_chunk(const std::string& path, std::string_view bytes) {
        const std::vector<hsize_t> chunk_offset(2);
        H5Dwrite_chunk(open(path), H5P_DEFAULT, 0, chunk_offset.data(), bytes.size(), bytes.data());
    }

    void set_attribute(const std::string& path, const char* name, const Names& values) {
        set_attribute(path, name, string_type_, values.size(), get_pointers(values).data());
    }

    void set_attribute(const std::string& path, const char* name, const Integers& values) {
        set_attribute(path, name, H5T_NATIVE_INT64, values.size(), values.data());
    }

    void set_encoding(const std::string& path, const std::string& name) {
        set_attribute(path, "encoding-type", Names{name});
    }

    void move(const std::string& from, const std::string& to) {
        H5Lmove(file_, from.c_str(), file_, to.c_str(), link_properties_, H5P_DEFAULT);
    }

    void link_to_file(const std::string& path, const std::filesystem::path& other) {
        remove(path);
        H5Lcreate_external(other.c_str(), path.c_str(), file_, path.c_str(), link_properties_,
                           H5P_DEFAULT);
    }

private:
    static std::vector<const char*> get_pointers(const Names& texts) {
        std::vector<const char*> result;
        for (const std::string& text : texts) {
            result.push_back(text.c_str());
        }
        return result;
    }

    [[nodiscard]] Handle open(const std::string& path) const {
        return H5Oopen(file_, path.c_str(), H5P_DEFAULT);
    }

    Handle create(const std::string& path, const std::vector<hsize_t>& shape,
                  const Storage& storage) {
        remove(path);
        const int rank = static_cast<int>(shape.size());
        const Handle layout = H5Pcreate(H5P_DATASET_CREATE);
        if (storage.chunk_size > 0) {
            H5Pset_chunk(layout, rank, std::vector(rank, storage.chunk_size).data());
        }
        if (!storage.filters_edge_chunks) {
            H5Pset_chunk_opts(layout, H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS);
        }
        for (const H5Z_filter_t filter : storage.filters) {
            const unsigned level = 1;
            H5Pset_filter(layout, filter, H5Z_FLAG_OPTIONAL, filter == H5Z_FILTER_DEFLATE ? 1 : 0,
                          &level);
        }
        const std::vector<hsize_t> max_shape =
            storage.chunk_size > 0 ? std::vector(rank, H5S_UNLIMITED) : shape;
        const Handle space = H5Screate_simple(rank, shape.data(), max_shape.data());
        return H5Dcreate2(file_, path.c_str(), storage.type, space, link_properties_, layout,
                          H5P_DEFAULT);
    }

    void set_attribute(const std::string& path, const char* name, hid_t type, hsize_t count,
                       const void* values) {
        const Handle parent = open(path);
        if (H5Aexists(parent, name) > 0) {
            H5Adelete(parent, name);
        }
        const Handle space = H5Screate_simple(1, &count, nullptr);
        H5Awrite(Handle(H5Acreate2(parent, name, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
                 values);
    }

    Handle file_;
    Handle link_properties_ = H5Pcreate(H5P_LINK_CREATE);
    Handle string_type_ = H5Tcopy(H5T_C_S1);
};

} // namespace satl::test
