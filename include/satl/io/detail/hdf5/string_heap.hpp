#pragma once

#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/validate_storage.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace satl::detail::h5 {

/// Reads variable-length strings from a file's global heap. HDF5's own reader trusts the indices
/// and sizes in it, which have no checksum, and crashes if they are corrupt.
///
/// A dataset stores a descriptor per string: its length, the address of a heap collection, and the
/// index of an object in that collection.
class StringHeap {
public:
    explicit StringHeap(const Node& node) : node_(node) {
        const Lock lock;
        const Handle file = node.require(H5Iget_file_id(node.id()));
        const Handle properties = node.require(H5Fget_create_plist(file));
        node.require(H5Pget_userblock(properties, &base_address_));
        node.require(H5Pget_sizes(properties, &address_bytes_, &size_bytes_));
    }

    [[nodiscard]] std::size_t get_descriptor_size() const { return 4 + address_bytes_ + 4; }

    /// The memory type with which HDF5 returns the descriptors instead of the strings.
    [[nodiscard]] Handle create_descriptor_type() const {
        const Lock lock;
        Handle type = node_.require(H5Tcreate(H5T_OPAQUE, get_descriptor_size()));
        node_.require(H5Tset_tag(type, descriptor_tag));
        static int registered_generation = -1;
        if (std::exchange(registered_generation, library_generation) != library_generation) {
            const Handle string_type = H5Tcopy(H5T_C_S1);
            H5Tset_size(string_type, H5T_VARIABLE);
            node_.require(
                H5Tregister(H5T_PERS_SOFT, descriptor_tag, string_type, type, keep_descriptors));
        }
        return type;
    }

    [[nodiscard]] Names read_strings(std::string_view descriptors) {
        const std::size_t width = get_descriptor_size();
        Names strings(descriptors.size() / width);
        // Runs of strings in one collection are sorted, so that each collection is read once.
        std::vector<Run> runs;
        for (std::size_t i = 0; i < strings.size(); ++i) {
            const std::uint64_t address =
                decode_integer(descriptors, i * width + 4, address_bytes_);
            if (runs.empty() || runs.back().address != address) {
                runs.push_back({address, i, i});
            }
            ++runs.back().end;
        }
        std::erase_if(runs, [](const Run& run) { return run.address == 0; }); // Null strings.
        std::ranges::sort(runs, {}, &Run::address);
        double total_bytes = 0;
        for (const Run& run : runs) {
            load_collection(run.address);
            for (std::size_t i = run.first; i < run.end; ++i) {
                const std::string_view text = get_string(descriptors.substr(i * width, width));
                require_plausible_size(node_, total_bytes += static_cast<double>(text.size()));
                strings[i] = text.substr(0, text.find('\0'));
            }
        }
        return strings;
    }

private:
    struct Run {
        std::uint64_t address;
        std::size_t first;
        std::size_t end;
    };

    static constexpr const char* descriptor_tag = "satl heap descriptor";

    /// An HDF5 conversion that changes no byte. It declines all opaque types but the descriptor's.
    static herr_t keep_descriptors(hid_t source, hid_t target, H5T_cdata_t* conversion,
                                   std::size_t /*count*/, std::size_t /*stride*/,
                                   std::size_t /*background_stride*/, void* /*buffer*/,
                                   void* /*background*/, hid_t /*transfer*/) {
        if (conversion->command != H5T_CONV_INIT) {
            return 0;
        }
        const std::unique_ptr<char, herr_t (*)(void*)> tag(H5Tget_tag(target), H5free_memory);
        const bool is_descriptor = tag && std::string_view(tag.get()) == descriptor_tag;
        return is_descriptor && H5Tget_size(source) == H5Tget_size(target) ? 0 : -1;
    }

    /// Little-endian.
    [[nodiscard]] static std::uint64_t decode_integer(std::string_view bytes, std::size_t offset,
                                                      std::size_t width) {
        std::uint64_t number = 0;
        for (std::size_t i = width; i-- > 0;) {
            number = (number << 8U) | static_cast<unsigned char>(bytes[offset + i]);
        }
        return number;
    }

    [[nodiscard]] static std::size_t align_size(std::size_t size) { return (size + 7) / 8 * 8; }

    void require_valid_heap(bool is_valid) const {
        if (!is_valid) {
            node_.throw_error("has strings whose heap is corrupt");
        }
    }

    /// Addresses must ascend. Valid collections don't overlap, which bounds the bytes that are
    /// read.
    void load_collection(std::uint64_t address) {
        if (address == collection_address_) {
            return;
        }
        // The header of a collection and that of an object both end in a size, at offset 8.
        const std::size_t header_size = align_size(8 + size_bytes_);
        const std::uint64_t file_size = node_.file().size() - base_address_;
        require_valid_heap(address >= collection_address_ + collection_.size() &&
                           address < file_size && header_size <= file_size - address);
        collection_address_ = address;
        const auto read_bytes = [&](std::size_t count) {
            collection_.resize(count);
            node_.file().read(static_cast<std::int64_t>(base_address_ + address), collection_);
        };
        read_bytes(header_size);
        const std::uint64_t size = decode_integer(collection_, 8, size_bytes_);
        require_valid_heap(collection_.starts_with("GCOL\1") && size <= file_size - address);
        read_bytes(size);

        objects_.clear();
        for (std::size_t offset = header_size; offset + header_size <= size;) {
            const std::size_t index = decode_integer(collection_, offset, 2);
            if (index == 0) { // The free space, which is last.
                break;
            }
            const std::uint64_t length = decode_integer(collection_, offset + 8, size_bytes_);
            offset += header_size;
            require_valid_heap(length <= size - offset);
            objects_.resize(std::max(objects_.size(), index + 1));
            objects_[index] = std::string_view(collection_).substr(offset, length);
            offset += align_size(length);
        }
    }

    [[nodiscard]] std::string_view get_string(std::string_view descriptor) const {
        const std::size_t index = decode_integer(descriptor, 4 + address_bytes_, 4);
        require_valid_heap(index < objects_.size() &&
                           objects_[index].size() == decode_integer(descriptor, 0, 4));
        return objects_[index];
    }

    const Node& node_;
    hsize_t base_address_ = 0;
    std::size_t address_bytes_ = 0;
    std::size_t size_bytes_ = 0;
    std::uint64_t collection_address_ = 0;
    std::string collection_;
    std::vector<std::string_view> objects_; ///< Of `collection_`, by index.
};

} // namespace satl::detail::h5
