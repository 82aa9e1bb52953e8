#pragma once

#include <satl/core/error.hpp>
#include <satl/core/text.hpp>
#include <satl/core/types.hpp>
#include <satl/io/detail/text/formula_guard.hpp>

#include <algorithm>
#include <cstddef>
#include <cwchar>
#include <locale>
#include <string>
#include <string_view>

namespace satl::detail {

struct Dialect {
    char separator = ',';               ///< A space stands for any run of spaces.
    char newline = '\n';                ///< A carriage return before it is a blank.
    bool has_backslash_escapes = false; ///< R's write.table has \" where others have "".

    /// Padding around a field.
    [[nodiscard]] bool is_blank(char character) const {
        return (character == ' ' || character == '\t' || character == '\r') &&
               character != newline && (character != separator || character == ' ');
    }

    /// The quote that closes a field whose text starts at `position`, or npos.
    [[nodiscard]] std::size_t find_closing_quote(std::string_view text,
                                                 std::size_t position) const {
        for (position = text.find('"', position); position != std::string_view::npos;
             position = text.find('"', position + 1)) {
            if (has_backslash_escapes && text[position - 1] == '\\') {
                continue;
            }
            if (!text.substr(position + 1).starts_with('"')) {
                break;
            }
            ++position;
        }
        return position;
    }

    /// The length of the complete records at the start of `text`; quotes may hold line breaks.
    [[nodiscard]] std::size_t get_complete_records_length(std::string_view text) const {
        std::size_t length = 0;
        for (std::size_t position = 0; position != std::string_view::npos;) {
            const std::size_t quote = text.find('"', position);
            if (const auto end = text.substr(position, quote - position).rfind(newline);
                end != std::string_view::npos) {
                length = position + end + 1;
            }
            position = quote != std::string_view::npos && starts_field(text.substr(0, quote))
                           ? find_closing_quote(text, quote + 1)
                           : quote;
            position += static_cast<std::size_t>(position != std::string_view::npos);
        }
        return length;
    }

private:
    [[nodiscard]] bool starts_field(std::string_view prefix) const {
        while (!prefix.empty() && prefix.back() != separator && is_blank(prefix.back())) {
            prefix.remove_suffix(1);
        }
        return prefix.empty() || prefix.back() == separator || prefix.back() == newline;
    }
};

/// Complete records of a file. The text ends in a newline.
struct TextBlock {
    std::string text{};
    Index first_line = 1;
    double fraction_read = 1; ///< Of the file, up to the end of this block.
};

/// Valid UTF-8 without null characters.
[[nodiscard]] inline bool is_utf8_text(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte > 0 && byte < 0x80; })) {
        return true;
    }
    const auto& utf8 =
        std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    const std::u8string bytes(text.begin(), text.end());
    std::mbstate_t state{};
    return !text.contains('\0') && utf8.length(state, bytes.data(), bytes.data() + bytes.size(),
                                               bytes.size()) == std::ssize(bytes);
}

inline void require_utf8(std::string_view text, std::string_view origin, Index line) {
    if (!is_utf8_text(text)) {
        throw InputError("{}, line {}: the encoding is not UTF-8, or the text is damaged; save the "
                         "file as UTF-8 (in Excel: CSV UTF-8)",
                         origin, line);
    }
}

/// Splits delimited text into records and fields. `text` must end in a newline.
class FieldReader {
public:
    FieldReader(std::string_view text, Dialect dialect, std::string_view origin, Index first_line)
        : text_(text), dialect_(dialect), origin_(origin), next_line_(first_line) {}

    /// Moves to the next record that is not blank, once all fields of this one are read.
    [[nodiscard]] bool next_record() {
        for (std::size_t position = position_; position < text_.size(); ++position) {
            const char character = text_[position];
            if (character == dialect_.newline) {
                position_ = position + 1;
                ++next_line_;
            } else if (character == '"' && text_[position + 1] == '"' &&
                       ends_field(text_[position + 2])) {
                ++position;
            } else if (character != dialect_.separator && !dialect_.is_blank(character)) {
                line_ = next_line_;
                is_in_record_ = true;
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool has_field() const { return is_in_record_; }
    [[nodiscard]] Index line() const { return line_; }
    [[nodiscard]] std::size_t offset() const { return position_; }

    /// The text from the next field on, for callers that parse numbers in place.
    [[nodiscard]] std::string_view get_remaining_text() const { return text_.substr(position_); }
    /// Skips fields that the caller has parsed, and the separator after the last of them.
    void skip(std::size_t bytes) {
        position_ += bytes;
        end_after_trailing_spaces();
    }

    /// Valid until the next call.
    [[nodiscard]] std::string_view field() {
        skip_blanks();
        const std::string_view value =
            text_[position_] == '"' ? read_quoted_field() : read_unquoted_field();
        if (text_[position_++] == dialect_.newline) {
            end_record();
        } else {
            end_after_trailing_spaces();
        }
        return value;
    }

    /// The next field as a name or a label.
    [[nodiscard]] std::string read_text_field() {
        const std::string_view text = remove_formula_guard(field());
        require_utf8(text, origin_, line_);
        return std::string(text);
    }

    template <class... Arguments>
    [[noreturn]] void throw_error(std::format_string<Arguments...> format,
                                  Arguments&&... arguments) const {
        throw InputError("{}, line {}{}", origin_, line_,
                         std::format(format, std::forward<Arguments>(arguments)...));
    }

private:
    [[nodiscard]] bool ends_field(char character) const {
        return character == dialect_.separator || character == dialect_.newline ||
               character == '\r';
    }

    void skip_blanks() {
        while (dialect_.is_blank(text_[position_])) {
            ++position_;
        }
    }

    void end_record() {
        is_in_record_ = false;
        ++next_line_;
    }

    void end_after_trailing_spaces() {
        if (dialect_.separator == ' ') {
            skip_blanks();
            if (text_[position_] == dialect_.newline) {
                ++position_;
                end_record();
            }
        }
    }

    std::string_view read_unquoted_field() {
        const std::size_t start = position_;
        while (text_[position_] != dialect_.separator && text_[position_] != dialect_.newline) {
            ++position_;
        }
        std::size_t end = position_;
        while (end > start && dialect_.is_blank(text_[end - 1])) {
            --end;
        }
        return text_.substr(start, end - start);
    }

    std::string_view read_quoted_field() {
        const std::size_t closing_quote = dialect_.find_closing_quote(text_, position_ + 1);
        if (closing_quote == std::string_view::npos) {
            throw_error(": a quote is never closed; the file is truncated, or has an unmatched \"");
        }
        unquoted_.clear();
        for (++position_; position_ < closing_quote; ++position_) {
            const bool is_escaped_quote = text_[position_] == '"' ||
                                          (dialect_.has_backslash_escapes &&
                                           text_[position_] == '\\' && text_[position_ + 1] == '"');
            position_ += static_cast<std::size_t>(is_escaped_quote);
            unquoted_ += text_[position_];
        }
        position_ = closing_quote + 1;
        const Index newline_count = std::ranges::count(unquoted_, dialect_.newline);
        next_line_ += newline_count;
        const std::string_view suffix = read_unquoted_field();
        if (newline_count > 0 && !suffix.empty()) {
            throw_error(": a quoted field extends to line {}; remove the unmatched \"", next_line_);
        }
        return unquoted_.append(suffix);
    }

    std::string_view text_;
    Dialect dialect_;
    std::string_view origin_;
    std::size_t position_ = 0;
    Index line_ = 0;
    Index next_line_;
    bool is_in_record_ = false;
    std::string unquoted_;
};

} // namespace satl::detail
