#pragma once

#include <satl/core/error.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/text/field_reader.hpp>
#include <satl/io/detail/text/text_source.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace satl::detail {

struct SampledRecord {
    Index line = 0;
    std::size_t offset = 0; ///< In what the source has not yet consumed.
    std::size_t end = 0;
    Names fields{};

    /// The number of fields without the empty ones at the end.
    [[nodiscard]] Index get_filled_width() const {
        const auto is_nonempty = [](const std::string& field) { return !field.empty(); };
        return fields.rend() - std::find_if(fields.rbegin(), fields.rend(), is_nonempty);
    }
};

/// The dialect and the first records of a table.
struct TableStart {
    Dialect dialect{};
    std::vector<SampledRecord> records{}; ///< From the header, or the first row if there is none.
    Index width = 1;                      ///< The most frequent number of fields.
    Index filled_width = 1;          ///< The most frequent `SampledRecord::get_filled_width()`.
    Index matching_record_count = 0; ///< How many records have `width` fields.
    Index title_line_count = 0;      ///< Lines above the table, which were skipped.
};

/// The most frequent value and its count; a tie goes to the greatest value.
template <std::invocable<const SampledRecord&> Projection>
[[nodiscard]] std::pair<Index, Index> find_mode(const std::vector<SampledRecord>& records,
                                                Projection projection) {
    std::map<Index, Index> counts;
    for (const SampledRecord& record : records) {
        ++counts[projection(record)];
    }
    std::pair<Index, Index> best{1, 0};
    for (const auto& entry : counts) {
        if (entry.second >= best.second) {
            best = entry;
        }
    }
    return best;
}

inline constexpr Index min_sampled_records = 16;

[[nodiscard]] inline TableStart sample_table(std::string_view text, Dialect dialect,
                                             Index first_line) {
    constexpr Index max_records = 100;
    constexpr Index max_sampled_fields = 2 * max_table_column_count;
    Index field_count = 0;
    TableStart start{dialect};
    FieldReader reader(text, dialect, {}, first_line);
    try {
        while (
            std::ssize(start.records) <
                (reader.offset() < TextSource::prefix_bytes ? max_records : min_sampled_records) &&
            field_count < max_sampled_fields && reader.next_record()) {
            SampledRecord record{reader.line(), reader.offset()};
            while (reader.has_field()) {
                record.fields.emplace_back(reader.field());
            }
            record.end = reader.offset();
            field_count += std::ssize(record.fields);
            start.records.push_back(std::move(record));
        }
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch)
        // Either the separator is wrong, or the full parse reports the error.
    }
    std::tie(start.width, start.matching_record_count) =
        find_mode(start.records, [](const auto& record) { return std::ssize(record.fields); });
    start.filled_width = find_mode(start.records, [](const auto& record) {
                             return record.get_filled_width();
                         }).first;
    return start;
}

/// The separator that splits most records into the same number of fields.
[[nodiscard]] inline TableStart detect_separator(std::string_view text, const TextSource& source,
                                                 std::string_view separators) {
    const auto sample = [&](char separator) {
        const bool has_backslash_escapes =
            (separator == ' ' || separator == '\t') && text.contains("\\\"");
        return sample_table(text, {separator, source.newline(), has_backslash_escapes},
                            source.line());
    };
    TableStart best;
    for (const char separator : separators) {
        // Labels hold spaces, so a space separates only where nothing else does.
        if (text.find(separator) == std::string_view::npos ||
            (separator == ' ' && best.matching_record_count > 0)) {
            continue;
        }
        TableStart start = sample(separator);
        if (start.width > 1 && start.matching_record_count > best.matching_record_count) {
            best = std::move(start);
        }
    }
    return best.matching_record_count > 0 ? best : sample(separators.front());
}

inline constexpr std::string_view default_separators = "\t;,| ";

/// Counts separators only, so that no field of an oversized line is allocated.
inline void require_column_limit(std::string_view text, const TextSource& source,
                                 std::string_view separators) {
    while (std::ssize(text) > max_table_column_count) {
        const std::string_view line = text.substr(0, text.find(source.newline()));
        text.remove_prefix(line.size() + 1);
        if (std::ssize(line) <= max_table_column_count) {
            continue;
        }
        for (const char separator : separators) {
            if (const Index count = std::ranges::count(line, separator) + 1;
                count > max_table_column_count) {
                throw InputError("{} has a line of {} columns, and the limit is {}", source.name(),
                                 count, max_table_column_count);
            }
        }
    }
}

/// Detects the separator, and skips titles, comments and Excel's "sep=" line.
[[nodiscard]] inline TableStart find_table(TextSource& source,
                                           std::string_view separators = default_separators) {
    std::string_view text = source.peek(TextSource::prefix_bytes);
    require_column_limit(text, source, separators);
    while (!source.is_at_end() && text.size() < max_line_bytes &&
           std::ranges::count(text, source.newline()) < min_sampled_records) {
        text = source.peek(2 * text.size() + max_line_bytes / 1024);
        require_column_limit(text, source, separators);
    }
    while (text.starts_with("sep=") || text.starts_with("# ") || text.starts_with("##")) {
        source.take(text.find(source.newline()) + 1);
        text = source.peek(TextSource::prefix_bytes);
    }
    TableStart start = detect_separator(text, source, separators);
    // R's header has one field fewer than the rows.
    const Index min_filled_width =
        std::max<Index>(std::min<Index>(start.width, 2), start.filled_width - 1);
    const auto header = std::ranges::find_if(start.records, [&](const SampledRecord& record) {
        return record.get_filled_width() >= min_filled_width;
    });
    if (header != start.records.end()) {
        start.title_line_count = header - start.records.begin();
        start.records.erase(start.records.begin(), header);
    }
    return start;
}

} // namespace satl::detail
