#include <satl/pipeline/prediction.hpp>

#include <satl/core/error.hpp>

#include <charconv>

namespace satl {

SATL_INLINE Integers to_integer_labels(const Labels& labels) {
    Integers integers(labels.size(), -1);
    for (std::size_t cell = 0; cell < labels.size(); ++cell) {
        const std::string& label = labels[cell];
        const char* const end = label.data() + label.size();
        if (!label.empty() && label != unknown_label &&
            std::from_chars(label.data(), end, integers[cell]) != std::from_chars_result{end, {}}) {
            throw InputError("the label at index {} must be an integer, got '{}'", cell, label);
        }
    }
    return integers;
}

} // namespace satl
