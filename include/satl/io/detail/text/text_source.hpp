#pragma once

#include <satl/core/context.hpp>
#include <satl/core/error.hpp>
#include <satl/core/parallel.hpp>
#include <satl/io/detail/text/byte_stream.hpp>
#include <satl/io/detail/text/field_reader.hpp>
#include <satl/io/limits.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace satl::detail {

/// A text file, gzipped or not, in blocks of complete records.
class TextSource {
public:
    static constexpr std::size_t prefix_bytes = 1U << 16U;

    explicit TextSource(const std::filesystem::path& path) : stream_(path) {
        fill(prefix_bytes);
        if (buffer_.starts_with("\xff\xfe") || buffer_.starts_with("\xfe\xff")) {
            throw InputError("{} has the encoding UTF-16; save it as UTF-8 (in Excel: CSV UTF-8)",
                             name());
        }
        if (buffer_.starts_with("PK\3\4") || buffer_.starts_with("\xd0\xcf\x11\xe0")) {
            throw InputError(
                "{} is a workbook or a zip archive; save the table as CSV, or extract the archive",
                name());
        }
        if (buffer_.starts_with("\xef\xbb\xbf")) {
            buffer_.erase(0, 3);
        }
        const std::size_t carriage_return = buffer_.find('\r');
        if (buffer_.find('\n') == std::string::npos && carriage_return != std::string::npos &&
            (is_at_end_ || carriage_return + 1 < buffer_.size())) {
            newline_ = '\r';
        }
    }

    [[nodiscard]] const std::string& name() const { return stream_.name(); }
    [[nodiscard]] char newline() const { return newline_; }
    [[nodiscard]] Index line() const { return line_; }
    [[nodiscard]] const ByteStream& stream() const { return stream_; }

    /// The complete lines among the next `bytes` or more, without consuming them; at least one line
    /// unless the file has ended. With a dialect, a quoted line break ends no line.
    [[nodiscard]] std::string_view peek(std::size_t bytes,
                                        const std::optional<Dialect>& dialect = {}) {
        for (;; bytes = 2 * buffer_.size()) {
            fill(bytes);
            if (is_at_end_) {
                if (!buffer_.empty() && buffer_.back() != newline_) {
                    buffer_ += newline_;
                }
                return buffer_;
            }
            const std::size_t length = dialect ? dialect->get_complete_records_length(buffer_)
                                               : buffer_.rfind(newline_) + 1;
            if (length > 0) {
                return std::string_view(buffer_).substr(0, length);
            }
            if (buffer_.size() >= max_line_bytes) {
                throw InputError("{}, line {} is longer than the limit of {} MiB, or has a quote "
                                 "that is never closed",
                                 name(), line_, max_line_bytes >> 20U);
            }
        }
    }

    /// The first buffered bytes, for format detection.
    [[nodiscard]] std::string_view get_prefix(std::size_t size) const {
        return std::string_view(buffer_).substr(0, size);
    }

    /// Whether peek() has reached the end of the file.
    [[nodiscard]] bool is_at_end() const { return is_at_end_; }

    /// Consumes the first `bytes` of what peek() gave.
    TextBlock take(std::size_t bytes) {
        TextBlock block{buffer_.substr(bytes), line_, stream_.fraction_read()};
        std::swap(block.text, buffer_);
        block.text.resize(bytes);
        line_ += std::ranges::count(block.text, newline_);
        return block;
    }

    /// The text is empty at the end of the file.
    [[nodiscard]] TextBlock next(std::size_t bytes, const std::optional<Dialect>& dialect = {}) {
        return take(peek(bytes, dialect).size());
    }

private:
    void fill(std::size_t bytes) {
        const std::size_t buffered_size = buffer_.size();
        if (!is_at_end_ && buffered_size < bytes) {
            buffer_.resize(bytes);
            buffer_.resize(buffered_size + stream_.read(std::span(buffer_).subspan(buffered_size)));
            is_at_end_ = buffer_.size() < bytes;
        }
    }

    ByteStream stream_;
    std::string buffer_;
    bool is_at_end_ = false;
    char newline_ = '\n';
    Index line_ = 1;
};

/// Parses the rest of `source` on all threads, which read and decompress under a mutex.
/// merge(part, fraction_read) gets the parts in order, and the first error in the file is thrown.
template <std::invocable<const TextBlock&> Parse,
          std::invocable<std::invoke_result_t<Parse, const TextBlock&>, double> Merge>
void parse_blocks(TextSource& source, std::size_t block_bytes,
                  const std::optional<Dialect>& dialect, const Context& context, Parse parse,
                  Merge merge) {
    struct ParseResult {
        std::optional<std::invoke_result_t<Parse, const TextBlock&>> part;
        double fraction_read = 1;
        std::exception_ptr error;
    };
    constexpr Index progress_steps = 1000;
    const Context silent_context = context.without_callbacks();
    bool has_more_blocks = true;
    while (has_more_blocks) {
        std::vector<ParseResult> batch(source.is_at_end() ? 2 : 16 * context.thread_count());
        std::mutex mutex;
        Index block_count = 0;
        parallel_for(silent_context, {}, std::ssize(batch), [&](Index) {
            std::unique_lock lock(mutex);
            if (!has_more_blocks) {
                return;
            }
            ParseResult& result = batch[block_count++];
            try {
                has_more_blocks = false; // Stays so if reading fails.
                const TextBlock block = source.next(block_bytes, dialect);
                has_more_blocks = !block.text.empty();
                lock.unlock();
                result.fraction_read = block.fraction_read;
                result.part = parse(block);
            } catch (...) {
                result.error = std::current_exception();
            }
        });
        for (ParseResult& result : std::span(batch).first(block_count)) {
            if (result.error) {
                std::rethrow_exception(result.error);
            }
            merge(std::move(*result.part), result.fraction_read);
        }
        const auto step_count =
            static_cast<Index>(source.stream().fraction_read() * progress_steps);
        context.report({"reading text", step_count, progress_steps});
    }
}

} // namespace satl::detail
