#include <satl/core/labels.hpp>

#include <cstddef>
#include <utility>

namespace satl {

namespace detail {

/// Lower case, with ASCII spaces for underscores and whitespace, and ASCII hyphens for dashes.
[[nodiscard]] inline std::string fold_label_characters(std::string_view label) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 12> replacements{
        {{"_", " "},
         {"\t", " "},
         {"\r", " "},
         {"\n", " "},
         {"\xc2\xa0", " "},       // No-break space.
         {"\xe2\x80\xaf", " "},   // Narrow no-break space.
         {"\xe2\x80\x8b", ""},    // Zero-width space.
         {"\xef\xbb\xbf", ""},    // Byte-order mark.
         {"\xe2\x80\x90", "-"},   // Hyphen.
         {"\xe2\x80\x91", "-"},   // No-break hyphen.
         {"\xe2\x80\x93", "-"},   // En dash.
         {"\xe2\x88\x92", "-"}}}; // Minus sign.
    std::string text = to_lower_case(label);
    for (const auto& [from, to] : replacements) {
        for (auto index = text.find(from); index != std::string::npos;
             index = text.find(from, index)) {
            text.replace(index, from.size(), to);
        }
    }
    return text;
}

/// "3.0" becomes "3", since pandas writes an integer column with missing values as floats.
[[nodiscard]] inline std::string_view strip_zero_fraction(std::string_view text) {
    const std::size_t sign_length = text.starts_with('-') ? 1 : 0;
    const std::size_t point = text.find_first_not_of("0123456789", sign_length);
    const bool has_zero_fraction = point > sign_length && point < text.size() - 1 &&
                                   text[point] == '.' &&
                                   text.find_first_not_of('0', point + 1) == std::string_view::npos;
    return has_zero_fraction ? text.substr(0, point) : text;
}

[[nodiscard]] constexpr bool is_ascii_digit(char character) {
    return character >= '0' && character <= '9';
}

/// Appends `word` without its separators, except that one remains between two digits.
inline void append_label_word(std::string& key, std::string_view word) {
    // In a marker expression such as "cd8-" or "cd4-cd8+", every hyphen is a minus sign.
    const bool has_sign = word.contains('+') || word.starts_with('-') || word.ends_with('-');
    bool follows_separator = true;
    for (std::size_t index = 0; index < word.size(); ++index) {
        const char character = word[index];
        const bool is_inner_dot = character == '.' && index > 0 && index + 1 < word.size() &&
                                  word[index - 1] != '.' && word[index + 1] != '.' &&
                                  !is_ascii_digit(word[index + 1]);
        if ((character == '-' && !has_sign) || is_inner_dot) {
            follows_separator = true;
            continue;
        }
        if (std::exchange(follows_separator, false) && is_ascii_digit(character) && !key.empty() &&
            is_ascii_digit(key.back())) {
            key += '_';
        }
        key += character;
    }
}

} // namespace detail

SATL_INLINE std::string make_label_key(std::string_view label) {
    const std::string folded = detail::fold_label_characters(label);
    const std::string_view text = detail::strip_zero_fraction(trim_whitespace(folded));
    std::string key;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find(' ', start), text.size());
        const std::string_view word = text.substr(start, end - start);
        const bool is_inner_dash = word == "-" && !key.empty() && end != text.size();
        if (!is_inner_dash) {
            detail::append_label_word(key, word);
        }
    }
    return key;
}

SATL_INLINE bool is_unlabelled(std::string_view label) {
    static constexpr auto missing_values = std::to_array<std::string_view>(
        {"", "na", "na.", "n/a", "#n/a", "<na>", "nan", "none", "null", "missing", "nolabel", "tbd",
         "notapplicable", "notavailable", "noannotation", "nocelltype", "n/d", "unk", "-1"});
    static constexpr auto negated_words = std::to_array<std::string_view>(
        {"known", "assigned", "labelled", "labeled", "defined", "annotated", "classified",
         "determined", "identified", "specified", "assignable"});
    if (label.empty()) {
        return true;
    }
    const std::string key = make_label_key(label);
    if (key.find_first_not_of("-.?") == std::string::npos ||
        std::ranges::contains(missing_values, key)) {
        return true;
    }
    // "unassigned", "not assigned", "unassigned cells".
    std::string_view word = key;
    for (const std::string_view suffix : {"type", "cells", "cell"}) {
        word.remove_suffix(word.ends_with(suffix) ? suffix.size() : 0);
    }
    return (word.starts_with("un") && std::ranges::contains(negated_words, word.substr(2))) ||
           (word.starts_with("not") && std::ranges::contains(negated_words, word.substr(3)));
}

SATL_INLINE Categories encode_categories(const Labels& labels,
                                         bool (*is_missing)(std::string_view)) {
    // Values get provisional codes in order of appearance, then final codes in name order.
    // With std::hash itself, libstdc++ compares a label with every key of a small map.
    struct Hash : std::hash<std::string_view> {};
    std::unordered_map<std::string_view, Code, Hash> provisional_codes;
    Categories categories;
    categories.codes.reserve(labels.size());
    // A few characters tell most labels apart, and spare the full hash.
    std::array<const std::pair<const std::string_view, Code>*, 256> recent_entries{};
    for (const std::string& label : labels) {
        const std::size_t size = label.size();
        const auto get_byte = [&](std::size_t index) {
            return static_cast<unsigned char>(label[index]);
        };
        auto& entry = recent_entries[(size * 61 + get_byte(0) * std::size_t{17} +
                                      get_byte(size / 2) * std::size_t{7} +
                                      get_byte(size - std::min<std::size_t>(size, 1))) %
                                     recent_entries.size()];
        if (entry == nullptr || entry->first != label) {
            const auto [position, is_new] =
                provisional_codes.try_emplace(label, static_cast<Code>(provisional_codes.size()));
            entry = &*position;
            if (is_new && !is_missing(label)) {
                categories.names.push_back(label);
            }
        }
        categories.codes.push_back(entry->second);
    }
    std::sort(categories.names.begin(), categories.names.end());
    Codes final_codes(provisional_codes.size(), no_code);
    for (Code code = 0; code < categories.count(); ++code) {
        final_codes[provisional_codes[categories.names[code]]] = code;
    }
    for (Code& code : categories.codes) {
        code = final_codes[code];
    }
    return categories;
}

SATL_INLINE Categories encode_texts(const Names& texts) {
    return encode_categories(texts, [](std::string_view text) { return text.empty(); });
}

SATL_INLINE Integers count_codes(std::span<const Code> codes, Code count) {
    Integers sizes(count);
    for (const Code code : codes) {
        if (code != no_code) {
            ++sizes[code];
        }
    }
    return sizes;
}

SATL_INLINE std::vector<Indices> group_indices(std::span<const Code> codes, Code count) {
    const Integers sizes = count_codes(codes, count);
    std::vector<Indices> members(count);
    for (Code code = 0; code < count; ++code) {
        members[code].reserve(sizes[code]);
    }
    for (Index cell = 0; cell < std::ssize(codes); ++cell) {
        if (codes[cell] != no_code) {
            members[codes[cell]].push_back(cell);
        }
    }
    return members;
}

} // namespace satl
