#pragma once

#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/detail/hdf5/node.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <utility>

#if !H5_VERSION_GE(1, 13, 0)
namespace satl::detail::h5 {

/// A read-only file driver that reads metadata, and of raw data only records the location. HDF5
/// 1.10 and 1.12 have no other way to locate a chunk without scanning all chunks before it.
class AddressDriver {
public:
    struct Location {
        haddr_t address = HADDR_UNDEF;
        std::size_t size = 0;
    };

    explicit AddressDriver(const InputFile& file) : file_(file) {}

    /// Opens the file again, through this object, which must outlive the result. Requires the Lock.
    [[nodiscard]] Handle open_file() {
        H5FD_class_t callbacks{};
        callbacks.name = "satl addresses";
        callbacks.maxaddr = HADDR_MAX;
        callbacks.fc_degree = H5F_CLOSE_WEAK;
        callbacks.fapl_size = sizeof(AddressDriver*);
        callbacks.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
            AddressDriver* const driver =
                *static_cast<AddressDriver* const*>(H5Pget_driver_info(access));
            return new OpenFile{{}, driver, static_cast<haddr_t>(driver->file_.size()), 0};
        };
        callbacks.close = [](H5FD_t* file) -> herr_t {
            delete static_cast<OpenFile*>(file);
            return 0;
        };
        callbacks.get_eoa = [](const H5FD_t* file, H5FD_mem_t) {
            return static_cast<const OpenFile*>(file)->end_address;
        };
        callbacks.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t address) -> herr_t {
            static_cast<OpenFile*>(file)->end_address = address;
            return 0;
        };
        callbacks.get_eof = [](const H5FD_t* file, H5FD_mem_t) {
            return static_cast<const OpenFile*>(file)->size;
        };
        callbacks.read = read_bytes;
        callbacks.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, std::size_t,
                             const void*) -> herr_t { return -1; };
        const Handle driver = H5FDregister(&callbacks);
        const Handle access = H5Pcreate(H5P_FILE_ACCESS);
        AddressDriver* const self = this;
        return H5Pset_driver(access, driver, static_cast<const void*>(&self)) < 0
                   ? H5I_INVALID_HID
                   : H5Fopen("addresses", H5F_ACC_RDONLY, access);
    }

    /// Of the last read of raw data since the previous call.
    [[nodiscard]] Location take_location() { return std::exchange(location_, {}); }

private:
    /// HDF5 may keep a damaged file open until exit, so closing it does not need `driver`.
    struct OpenFile : H5FD_t {
        AddressDriver* driver;
        haddr_t size;
        haddr_t end_address;
    };

    static herr_t read_bytes(H5FD_t* file, H5FD_mem_t type, hid_t /*transfer*/, haddr_t address,
                             std::size_t size, void* bytes) try {
        AddressDriver& driver = *static_cast<OpenFile*>(file)->driver;
        if (type == H5FD_MEM_DRAW) {
            driver.location_ = {address, size};
        } else {
            driver.file_.read(static_cast<std::int64_t>(address),
                              std::span(static_cast<char*>(bytes), size));
        }
        return 0;
    } catch (const std::exception&) {
        return -1;
    }

    const InputFile& file_;
    Location location_{};
};

} // namespace satl::detail::h5
#endif
