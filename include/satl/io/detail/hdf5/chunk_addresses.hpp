#pragma once

#include <satl/core/parallel.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/address_driver.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/detail/hdf5/node.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace satl::detail::h5 {

/// The file offset of each chunk of an unfiltered dataset whose chunks span all columns, so that
/// threads can read them without the Lock. Empty if a chunk is unallocated or can't be located.
[[nodiscard]] inline Integers locate_chunks(const Node& dataset, Blocks chunks, Index chunk_bytes) {
    const Lock lock;
    // HDF5 versions disagree on whether an address includes the user block.
    hsize_t user_block_bytes = 0;
    const Handle file = dataset.require(H5Iget_file_id(dataset.id()));
    H5Pget_userblock(Handle(H5Fget_create_plist(file)), &user_block_bytes);
    if (user_block_bytes != 0) {
        return {};
    }
    Integers addresses(chunks.count(), -1);
    [[maybe_unused]] auto record = [&](hsize_t row, haddr_t address, hsize_t size) {
        const hsize_t index = row / chunks.size;
        if (index < addresses.size() && static_cast<Index>(size) == chunk_bytes &&
            address < static_cast<haddr_t>(dataset.file().size())) {
            addresses[index] = static_cast<std::int64_t>(address);
        }
    };
#if H5_VERSION_GE(1, 14, 1)
    const auto visit = [](const hsize_t* offset, unsigned, haddr_t address, hsize_t size,
                          void* callback) {
        (*static_cast<decltype(record)*>(callback))(offset[0], address, size);
        return 0;
    };
    dataset.require(H5Dchunk_iter(dataset.id(), H5P_DEFAULT, visit, &record));
#elif !H5_VERSION_GE(1, 13, 0)
    AddressDriver driver(dataset.file());
    const Handle second_file = driver.open_file();
    const Handle second_dataset = H5Dopen2(second_file, dataset.path().c_str(), H5P_DEFAULT);
    for (Index index = 0; index < chunks.count(); ++index) {
        const std::array<hsize_t, 2> offset{static_cast<hsize_t>(chunks[index].first), 0};
        std::uint32_t filter_mask = 0;
        char unused_buffer = 0; // The driver writes no raw data.
        if (H5Dread_chunk(second_dataset, H5P_DEFAULT, offset.data(), &filter_mask,
                          &unused_buffer) < 0) {
            return {};
        }
        const auto [address, size] = driver.take_location();
        record(offset[0], address, size);
    }
#endif
    return std::ranges::contains(addresses, -1) ? Integers{} : addresses;
}

} // namespace satl::detail::h5
