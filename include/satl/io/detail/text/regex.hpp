#pragma once

#include <satl/core/error.hpp>

#ifndef PCRE2_CODE_UNIT_WIDTH
#define PCRE2_CODE_UNIT_WIDTH 8
#endif
#include <pcre2.h>

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <string_view>

namespace satl::detail {

/// A Perl-compatible regular expression, as in Python and R. Not thread-safe.
class Regex {
public:
    /// `option` is the name of the option that holds the pattern, for messages.
    Regex(std::string_view pattern, std::string_view option) : pattern_(pattern), option_(option) {
        int status = 0;
        std::size_t offset = 0;
        code_.reset(pcre2_compile_8(reinterpret_cast<PCRE2_SPTR8>(pattern_.data()), pattern_.size(),
                                    PCRE2_UTF, &status, &offset, nullptr));
        if (!code_) {
            throw_error(status);
        }
        if (!match_) {
            throw std::bad_alloc();
        }
    }

    /// Whether the pattern matches anywhere in `text`.
    [[nodiscard]] bool search(const std::string& text) {
        const int status = pcre2_match_8(code_.get(), reinterpret_cast<PCRE2_SPTR8>(text.data()),
                                         text.size(), 0, 0, match_.get(), nullptr);
        if (status < 0 && status != PCRE2_ERROR_NOMATCH) {
            throw_error(status);
        }
        return status >= 0;
    }

private:
    [[noreturn]] void throw_error(int status) const {
        std::array<char, 256> cause{};
        pcre2_get_error_message_8(status, reinterpret_cast<PCRE2_UCHAR8*>(cause.data()),
                                  cause.size());
        throw InputError("`{}` must be a regular expression such as '^AB_', got '{}' ({})", option_,
                         pattern_, std::string_view(cause.data()));
    }

    std::string pattern_;
    std::string option_;
    std::unique_ptr<pcre2_code_8, decltype(&pcre2_code_free_8)> code_{nullptr, pcre2_code_free_8};
    std::unique_ptr<pcre2_match_data_8, decltype(&pcre2_match_data_free_8)> match_{
        pcre2_match_data_create_8(1, nullptr), pcre2_match_data_free_8};
};

} // namespace satl::detail
