#pragma once

#include <satl/core/error.hpp>
#include <satl/io/input_file.hpp>

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace satl::detail {

/// The bytes of a file from start to end, decompressed if it is gzipped.
class ByteStream {
public:
    explicit ByteStream(const std::filesystem::path& path) : file_(path) {
        std::string magic(std::min<std::int64_t>(2, file_.size()), '\0');
        file_.read(0, magic);
        if (magic == "\x1f\x8b") {
            inflater_ = std::make_unique<inflate_state>();
            isal_inflate_init(inflater_.get());
            inflater_->crc_flag = ISAL_GZIP;
            input_.resize(std::min<std::int64_t>(1 << 16, file_.size()));
        }
    }

    [[nodiscard]] const std::string& name() const { return file_.name(); }
    [[nodiscard]] bool is_gzipped() const { return inflater_ != nullptr; }
    [[nodiscard]] std::int64_t file_size() const { return file_.size(); }
    [[nodiscard]] double fraction_read() const {
        return static_cast<double>(offset_ + 1) / static_cast<double>(file_.size() + 1);
    }

    /// Fills `bytes`, or less of it at the end of the file. Returns how much.
    [[nodiscard]] std::size_t read(std::span<char> bytes) {
        const std::size_t count = is_gzipped() ? inflate(bytes) : read_stored(bytes);
        file_.require_unchanged();
        return count;
    }

private:
    std::size_t read_stored(std::span<char> bytes) {
        bytes = bytes.first(std::min<std::size_t>(bytes.size(), file_.size() - offset_));
        file_.read(offset_, bytes);
        offset_ += std::ssize(bytes);
        return bytes.size();
    }

    std::size_t inflate(std::span<char> bytes) {
        inflate_state& state = *inflater_;
        state.next_out = reinterpret_cast<std::uint8_t*>(bytes.data());
        state.avail_out = static_cast<std::uint32_t>(bytes.size());
        while (state.avail_out > 0) {
            if (state.avail_in == 0) {
                state.next_in = reinterpret_cast<std::uint8_t*>(input_.data());
                state.avail_in = static_cast<std::uint32_t>(read_stored(input_));
            }
            const bool is_input_empty = state.avail_in == 0;
            if (state.block_state == ISAL_BLOCK_FINISH) {
                if (is_input_empty) {
                    break;
                }
                isal_inflate_reset(&state); // bgzip and `cat` write several members.
                state.crc_flag = ISAL_GZIP;
            }
            const std::uint32_t output_capacity = state.avail_out;
            const bool failed = isal_inflate(&state) != ISAL_DECOMP_OK;
            if (failed || (is_input_empty && state.avail_out == output_capacity &&
                           state.block_state != ISAL_BLOCK_FINISH)) {
                file_.require_unchanged();
                throw InputError("{}: the gzip data are {}; copy or download the file again",
                                 name(), failed ? "damaged" : "truncated");
            }
        }
        return bytes.size() - state.avail_out;
    }

    InputFile file_;
    std::int64_t offset_ = 0;
    std::unique_ptr<inflate_state> inflater_;
    std::string input_;
};

} // namespace satl::detail
