#pragma once

#include <satl/core/parallel.hpp>
#include <satl/core/row_block.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/hdf5/chunk_addresses.hpp>
#include <satl/io/detail/hdf5/chunk_cache.hpp>
#include <satl/io/detail/hdf5/chunk_codec.hpp>
#include <satl/io/detail/hdf5/handle.hpp>
#include <satl/io/detail/hdf5/node.hpp>
#include <satl/io/detail/hdf5/validate_storage.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <utility>
#include <variant>
#include <vector>

namespace satl::detail::h5 {

/// A large numeric dataset of one or two dimensions that several threads read at once. HDF5 only
/// locates the bytes, unless their type or compression is unusual.
class StoredArray {
public:
    explicit StoredArray(Node node) : node_(std::move(node)) {
        const Lock lock;
        const Indices shape = node_.shape();
        const Handle stored_type = node_.type();
        const H5T_class_t kind = H5Tget_class(stored_type);
        if (shape.empty() || shape.size() > 2 ||
            (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)) {
            throw InputError("{} is not a numeric array of one or two dimensions",
                             node_.format_location());
        }
        validate_storage(node_);
        rows_ = shape.front();
        cols_ = shape.size() == 2 ? shape.back() : 1;
        inspect_layout(choose_element(stored_type));
    }

    [[nodiscard]] const Node& node() const { return node_; }
    [[nodiscard]] Index rows() const { return rows_; }
    [[nodiscard]] Index cols() const { return cols_; }
    /// The height of the chunks that are decompressed as one, or 0 if there are none.
    [[nodiscard]] Index chunk_rows() const { return chunk_[0]; }
    [[nodiscard]] bool is_compressed() const { return !filters_.empty(); }
    /// Whether any range of rows is read straight from the file.
    [[nodiscard]] bool reads_without_lock() const {
        return is_directly_readable_ && (chunk_rows() == 0 || !chunk_addresses_.empty());
    }

    /// Reads consecutive rows in blocks that stay in the processor's cache, where the layout
    /// allows. `consume` gets each as a span of the stored type, in row order.
    template <std::invocable<std::span<const double>> Consume>
    void read(RowRange range, Consume consume) const {
        constexpr Index max_block_bytes = Index{1} << 17U;
        const Index step =
            chunk_rows() > 0
                ? chunk_rows()
                : std::max<Index>(1, max_block_bytes / std::max<Index>(1, row_bytes()));
        ChunkDecoder decoder;
        Buffer buffer;
        for (Index row = range.first; row < range.end();) {
            const RowRange band = Blocks{rows_, step}[row / step];
            const Index end = std::min(range.end(), band.end());
            ChunkCache::Band cached_band;
            if (reads_whole_bands() && end - row < band.count) {
                cached_band = cache_.get(band.first, [&] {
                    const char* const band_bytes = read_band(band, decoder, buffer);
                    return std::vector(band_bytes, band_bytes + band.count * row_bytes());
                });
            }
            const char* const bytes = cached_band
                                          ? cached_band->data() + (row - band.first) * row_bytes()
                                          : read_band({row, end - row}, decoder, buffer);
            std::visit(
                [&]<Number T>(T) {
                    consume(std::span(reinterpret_cast<const T*>(bytes), (end - row) * cols_));
                },
                element_);
            row = end;
        }
    }

    /// Calls consume(values) once, with all of `range` in `buffer`. It needs
    /// `reads_without_lock()`.
    template <std::invocable<std::span<const double>> Consume>
    void read_at_once(RowRange range, Buffer& buffer, Consume consume) const {
        const std::span<char> bytes = buffer.first(range.count * row_bytes());
        read_from_file(range, bytes);
        std::visit(
            [&]<Number T>(T) {
                consume(std::span(reinterpret_cast<const T*>(bytes.data()), range.count * cols_));
            },
            element_);
    }

private:
    using Element = std::variant<double, float, std::int8_t, std::uint8_t, std::int16_t,
                                 std::uint16_t, std::int32_t, std::uint32_t, std::int64_t>;

    [[nodiscard]] Index row_bytes() const { return cols_ * width_; }

    /// Not a constant, because H5close() invalidates the identifiers.
    [[nodiscard]] static std::array<std::pair<hid_t, Element>, 10> get_native_types() {
        // No count or index reaches 2^63, where the two 64-bit types differ.
        return {{{H5T_NATIVE_DOUBLE, double{}},
                 {H5T_NATIVE_FLOAT, float{}},
                 {H5T_NATIVE_INT8, std::int8_t{}},
                 {H5T_NATIVE_UINT8, std::uint8_t{}},
                 {H5T_NATIVE_INT16, std::int16_t{}},
                 {H5T_NATIVE_UINT16, std::uint16_t{}},
                 {H5T_NATIVE_INT32, std::int32_t{}},
                 {H5T_NATIVE_UINT32, std::uint32_t{}},
                 {H5T_NATIVE_INT64, std::int64_t{}},
                 {H5T_NATIVE_UINT64, std::int64_t{}}}};
    }

    /// False if the stored type needs HDF5 to convert it.
    bool choose_element(hid_t stored_type) {
        const auto types = get_native_types();
        const auto* const match = std::ranges::find_if(
            types, [&](const auto& type) { return H5Tequal(stored_type, type.first) > 0; });
        type_index_ = match != types.end() ? match - types.begin() : 0;
        element_ = types.at(type_index_).second;
        width_ = static_cast<Index>(H5Tget_size(types.at(type_index_).first));
        return match != types.end();
    }

    void inspect_layout(bool is_native) {
        const Handle layout = node_.require(H5Dget_create_plist(node_.id()));
        const double bytes = static_cast<double>(rows_) * static_cast<double>(row_bytes());
        if (H5Pget_layout(layout) != H5D_CHUNKED) {
            offset_ = H5Dget_offset(node_.id());
            is_directly_readable_ = is_native && offset_ != HADDR_UNDEF;
            if (is_directly_readable_ &&
                static_cast<double>(offset_) + bytes > static_cast<double>(node_.file().size())) {
                node_.throw_error("extends beyond the end of the file");
            }
            return;
        }
        std::array<hsize_t, 2> chunk{1, 1};
        node_.require(H5Pget_chunk(layout, 2, chunk.data()));
        const double chunk_bytes =
            static_cast<double>(chunk[0]) * static_cast<double>(chunk[1]) * width_;
        if (chunk_bytes < 1 || chunk_bytes >= 0x1p32) {
            node_.throw_error("has chunks of an invalid size");
        }
        require_plausible_size(node_, chunk_bytes);
        chunk_ = {static_cast<Index>(chunk[0]), static_cast<Index>(chunk[1])};
        for (int i = 0; i < H5Pget_nfilters(layout); ++i) {
            filters_.push_back(
                H5Pget_filter2(layout, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
        }
        is_directly_readable_ = is_native && std::ranges::all_of(filters_, ChunkDecoder::supports);
        unsigned chunk_options = 0;
        H5Pget_chunk_opts(layout, &chunk_options);
        filters_edge_chunks_ = (chunk_options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) == 0;
        if (is_directly_readable_ && !reads_whole_bands()) {
            chunk_addresses_ =
                locate_chunks(node_, Blocks{rows_, chunk_rows()}, chunk_rows() * row_bytes());
        }
    }

    /// A band is a row of chunks.
    [[nodiscard]] bool reads_whole_bands() const {
        return is_compressed() || (chunk_rows() > 0 && chunk_[1] != cols_);
    }

    void read_from_file(RowRange range, std::span<char> bytes) const {
        if (chunk_rows() == 0) {
            node_.file().read(static_cast<std::int64_t>(offset_) + range.first * row_bytes(),
                              bytes);
            return;
        }
        for (Index row = range.first; row < range.end();) {
            const Index first = row % chunk_rows();
            const Index count = std::min(chunk_rows() - first, range.end() - row);
            node_.file().read(
                chunk_addresses_[row / chunk_rows()] + first * row_bytes(),
                bytes.subspan((row - range.first) * row_bytes(), count * row_bytes()));
            row += count;
        }
    }

    /// `range` lies within one band, and is all of it if `reads_whole_bands()`.
    const char* read_band(RowRange range, ChunkDecoder& decoder, Buffer& buffer) const {
        if (reads_without_lock()) {
            const std::span<char> rows = buffer.first(range.count * row_bytes());
            read_from_file(range, rows);
            return rows.data();
        }
        // Of other chunks, HDF5 reads just the requested part.
        const bool is_directly_readable =
            is_directly_readable_ && (reads_whole_bands() || range.count == chunk_rows());
        if (is_directly_readable && chunk_[1] == cols_ && decode_chunk(range.first, 0, decoder)) {
            return decoder.data().data();
        }
        const std::span<char> band = buffer.first(range.count * row_bytes());
        for (Index column = 0; column < cols_; column += chunk_[1]) {
            if (!is_directly_readable || !decode_chunk(range.first, column, decoder)) {
                read_through_hdf5(range, band.data());
                break;
            }
            for (Index i = 0; i < range.count; ++i) {
                std::memcpy(band.data() + i * row_bytes() + column * width_,
                            decoder.data().data() + i * chunk_[1] * width_,
                            std::min(chunk_[1], cols_ - column) * width_);
            }
        }
        return band.data();
    }

    /// False for a chunk that was never written, whose values HDF5 fills in.
    bool decode_chunk(Index row, Index column, ChunkDecoder& decoder) const {
        const std::array<hsize_t, 2> chunk_offset{static_cast<hsize_t>(row),
                                                  static_cast<hsize_t>(column)};
        std::uint32_t skipped_filters = 0;
        {
            const Lock lock;
            hsize_t stored_bytes = 0;
            if (H5Dget_chunk_storage_size(node_.id(), chunk_offset.data(), &stored_bytes) < 0 ||
                stored_bytes == 0) {
                return false;
            }
            if (stored_bytes > static_cast<hsize_t>(node_.file().size())) {
                node_.throw_error("has a chunk that is larger than the file");
            }
            node_.require(read_chunk(node_.id(), chunk_offset.data(), skipped_filters,
                                     decoder.allocate_input(stored_bytes)));
        }
        if (!filters_edge_chunks_ && (row + chunk_[0] > rows_ || column + chunk_[1] > cols_)) {
            skipped_filters = ~std::uint32_t{0};
        }
        const std::size_t bytes = chunk_[0] * chunk_[1] * width_;
        bool is_complete = true;
        for (std::size_t i = filters_.size(); is_complete && i-- > 0;) {
            is_complete =
                ((skipped_filters >> i) & 1U) != 0 || decoder.decode(filters_[i], bytes, width_);
        }
        if (!is_complete || decoder.data().size() != bytes) {
            node_.throw_error("has a chunk at position {} that does not decompress", row);
        }
        return true;
    }

    void read_through_hdf5(RowRange range, char* out) const {
        const Lock lock;
        const std::array<hsize_t, 2> start{static_cast<hsize_t>(range.first), 0};
        const std::array<hsize_t, 2> count{static_cast<hsize_t>(range.count),
                                           static_cast<hsize_t>(cols_)};
        const Handle file_space = node_.space();
        node_.require(H5Sselect_hyperslab(file_space, H5S_SELECT_SET, start.data(), nullptr,
                                          count.data(), nullptr));
        const Handle memory_space =
            H5Screate_simple(H5Sget_simple_extent_ndims(file_space), count.data(), nullptr);
        node_.require(H5Dread(node_.id(), get_native_types().at(type_index_).first, memory_space,
                              file_space, H5P_DEFAULT, out));
    }

    Node node_;
    Index rows_ = 0;
    Index cols_ = 0;
    Element element_;
    Index type_index_ = 0; ///< Into get_native_types().
    Index width_ = 0;
    bool is_directly_readable_ = false;
    haddr_t offset_ = HADDR_UNDEF;
    std::array<Index, 2> chunk_{};
    std::vector<H5Z_filter_t> filters_;
    bool filters_edge_chunks_ = true;
    Integers chunk_addresses_; ///< Of uncompressed chunks that are read without HDF5; may be empty.
    mutable ChunkCache cache_;
};

} // namespace satl::detail::h5
