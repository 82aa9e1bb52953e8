#include <satl/io/text_table.hpp>

#include <satl/io/detail/text/byte_stream.hpp>
#include <satl/io/detail/text/field_reader.hpp>
#include <satl/io/detail/text/table_start.hpp>
#include <satl/io/detail/text/text_source.hpp>
#include <satl/io/limits.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace satl {

namespace detail {

/// Checks the size before anything is parsed, since the rows take several times as much memory.
[[nodiscard]] inline TextSource open_text_table(const std::filesystem::path& path) {
    ByteStream stream(path);
    auto size = static_cast<std::size_t>(stream.file_size());
    if (stream.is_gzipped() &&
        static_cast<double>(size) * max_compression_ratio > max_table_bytes) {
        std::vector<char> buffer(std::size_t{1} << 18U);
        size = 0;
        for (std::size_t count = 1; count > 0 && size <= max_table_bytes; size += count) {
            count = stream.read(buffer);
        }
    }
    if (size > max_table_bytes) {
        throw InputError("{} holds more text than the limit of {} GiB; check that it is the right "
                         "file",
                         path.string(), max_table_bytes >> 30U);
    }
    return TextSource(path);
}

inline void for_each_text_block(TextSource& source, const std::optional<Dialect>& dialect,
                                const std::function<void(const TextBlock&)>& visit) {
    for (TextBlock block = source.next(TextSource::prefix_bytes, dialect); !block.text.empty();
         block = source.next(TextSource::prefix_bytes, dialect)) {
        visit(block);
    }
}

} // namespace detail

SATL_INLINE void for_each_line(const std::filesystem::path& path,
                               const std::function<void(std::string_view, Index)>& visit) {
    detail::TextSource source = detail::open_text_table(path);
    detail::for_each_text_block(source, {}, [&](const detail::TextBlock& block) {
        std::string_view remaining = block.text;
        for (Index number = block.first_line; !remaining.empty(); ++number) {
            const std::string_view line = remaining.substr(0, remaining.find(source.newline()));
            remaining.remove_prefix(line.size() + 1);
            visit(line.substr(0, line.find_last_not_of('\r') + 1), number);
        }
    });
}

SATL_INLINE TextTable read_text_table(const std::filesystem::path& path,
                                      std::string_view separators) {
    detail::TextSource source = detail::open_text_table(path);
    const detail::TableStart start =
        detail::find_table(source, separators.empty() ? detail::default_separators : separators);
    source.take(start.records.empty() ? 0 : start.records.front().offset);
    TextTable table{.width = start.width, .separator = start.dialect.separator};
    detail::for_each_text_block(source, start.dialect, [&](const detail::TextBlock& block) {
        detail::FieldReader reader(block.text, start.dialect, source.name(), block.first_line);
        while (reader.next_record()) {
            TextRow row{reader.line()};
            row.fields.reserve(table.rows.empty() ? 0 : table.rows.back().fields.size());
            while (reader.has_field()) {
                row.fields.push_back(reader.read_text_field());
            }
            table.rows.push_back(std::move(row));
        }
    });
    table.line_count = source.line() - 1;
    return table;
}

} // namespace satl
