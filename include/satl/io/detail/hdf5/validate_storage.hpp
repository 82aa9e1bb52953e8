#pragma once

#include <satl/core/error.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <array>

namespace satl::detail::h5 {

/// An empty dimension counts as one, so that it can't hide the size of another.
[[nodiscard]] inline double get_declared_bytes(const Node& node) {
    const Lock lock;
    auto bytes = static_cast<double>(H5Tget_size(node.type()));
    for (const Index size : node.shape()) {
        bytes *= static_cast<double>(std::max<Index>(size, 1));
    }
    return bytes;
}

/// Rejects a declared size that a file of this length can't hold, before anything is allocated.
inline void require_plausible_size(const Node& node, double bytes) {
    if (bytes > static_cast<double>(node.file().size()) * max_compression_ratio) {
        node.throw_error("declares {}, which a file of this size can't hold",
                         format_byte_size(bytes));
    }
}

/// Rejects external or missing storage, and unavailable filters.
inline void validate_storage(const Node& node) {
    const Lock lock;
    require_plausible_size(node, get_declared_bytes(node));
    if (node.is_attribute()) {
        return;
    }
    const Handle layout = node.require(H5Dget_create_plist(node.id()));
    if (H5Pget_external_count(layout) != 0 || H5Pget_layout(layout) == H5D_VIRTUAL) {
        throw InputError("{} keeps its values in other files; write the data again as one file",
                         node.format_location());
    }
    // A matrix may omit chunks that hold only zeros.
    const bool must_be_fully_stored =
        H5Pget_nfilters(layout) == 0 &&
        (H5Pget_layout(layout) != H5D_CHUNKED || node.shape().size() == 1);
    if (must_be_fully_stored && H5Sget_simple_extent_npoints(node.space()) > 0 &&
        get_declared_bytes(node) > static_cast<double>(H5Dget_storage_size(node.id()))) {
        node.throw_error("declares more values than it stores");
    }
    for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
        std::array<char, 40> name{};
        const H5Z_filter_t filter =
            H5Pget_filter2(layout, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
        if (H5Zfilter_avail(filter) <= 0) {
            throw InputError("{} is compressed with the HDF5 filter {} ({}); write it again with "
                             "gzip, lzf or no compression",
                             node.format_location(), filter, name.data());
        }
    }
}

} // namespace satl::detail::h5
