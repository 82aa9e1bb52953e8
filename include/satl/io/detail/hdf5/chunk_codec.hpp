#pragma once

#include <satl/io/detail/hdf5/handle.hpp>

#include <isa-l/igzip_lib.h>
#include <lzf.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace satl::detail::h5 {

/// A chunk as it is stored. HDF5 2 changed the arguments.
[[nodiscard]] inline herr_t read_chunk(hid_t dataset, const hsize_t* chunk_offset,
                                       std::uint32_t& skipped_filters, std::span<char> out) {
#if H5_VERS_MAJOR >= 2
    std::size_t capacity = out.size();
    return H5Dread_chunk2(dataset, H5P_DEFAULT, chunk_offset, &skipped_filters, out.data(),
                          &capacity);
#else
    return H5Dread_chunk(dataset, H5P_DEFAULT, chunk_offset, &skipped_filters, out.data());
#endif
}

/// A growable byte buffer that is not zero-initialized.
class Buffer {
public:
    [[nodiscard]] std::span<char> first(std::size_t bytes) {
        if (size_ < bytes) {
            bytes_ = std::make_unique_for_overwrite<char[]>(bytes);
            size_ = bytes;
        }
        return {bytes_.get(), bytes};
    }

private:
    std::unique_ptr<char[]> bytes_;
    std::size_t size_ = 0;
};

template <std::size_t Width> void unshuffle(std::span<const char> planes, char* __restrict out) {
    const std::size_t count = planes.size() / Width;
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t byte = 0; byte < Width; ++byte) {
            out[i * Width + byte] = planes[byte * count + i];
        }
    }
}

/// Decodes HDF5's common filters outside HDF5, so that every thread can decompress at once.
class ChunkDecoder {
public:
    [[nodiscard]] static bool supports(H5Z_filter_t filter) {
        return filter == H5Z_FILTER_DEFLATE || filter == H5Z_FILTER_SHUFFLE || filter == lzf_filter;
    }

    /// A buffer for a chunk as it is stored.
    [[nodiscard]] std::span<char> allocate_input(std::size_t bytes) {
        data_ = current_.first(bytes);
        return data_;
    }

    [[nodiscard]] std::span<const char> data() const { return data_; }

    /// False unless the result is a complete chunk of `bytes`, in elements of `width`.
    [[nodiscard]] bool decode(H5Z_filter_t filter, std::size_t bytes, std::size_t width) {
        if (data_.empty() || (filter == H5Z_FILTER_SHUFFLE && data_.size() != bytes)) {
            return false;
        }
        const std::span<char> out = scratch_buffer_.first(bytes);
        bool is_complete = true;
        if (filter == H5Z_FILTER_DEFLATE) {
            is_complete = inflate(out);
        } else if (filter == lzf_filter) {
            is_complete = lzf_decompress(data_.data(), data_.size(), out.data(), bytes) == bytes;
        } else {
            (width == 8   ? unshuffle<8>
             : width == 4 ? unshuffle<4>
             : width == 2 ? unshuffle<2>
                          : unshuffle<1>)(data_, out.data());
        }
        std::swap(current_, scratch_buffer_);
        data_ = out;
        return is_complete;
    }

private:
    bool inflate(std::span<char> out) {
        if (!inflater_) {
            inflater_ = std::make_unique_for_overwrite<inflate_state>();
        }
        inflate_state& state = *inflater_;
        isal_inflate_init(&state);
        state.crc_flag = ISAL_ZLIB;
        state.next_in = reinterpret_cast<std::uint8_t*>(data_.data());
        state.avail_in = static_cast<std::uint32_t>(data_.size());
        state.next_out = reinterpret_cast<std::uint8_t*>(out.data());
        state.avail_out = static_cast<std::uint32_t>(out.size());
        return isal_inflate_stateless(&state) == ISAL_DECOMP_OK && state.avail_out == 0;
    }

    Buffer current_;
    Buffer scratch_buffer_;
    std::span<char> data_;
    std::unique_ptr<inflate_state> inflater_;
};

} // namespace satl::detail::h5
