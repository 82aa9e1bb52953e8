#pragma once

#include "sample.hpp"
#include "support/test.hpp"

#include <satl/io/read_cells.hpp>
#include <satl/io/read_labels.hpp>

#include <string>
#include <string_view>

namespace satl::test {

inline void check_equals_sample(const CellFile& file, const Sample& sample) {
    CHECK(file.data.info().cells == sample.cells);
    CHECK(file.data.info().genes == sample.genes);
    CHECK(compute_max_difference(to_dense(file.data), sample.values) == 0);
}

/// Collects the notes of a Context.
class Notes {
public:
    [[nodiscard]] Context make_context() {
        return {.on_note = [this](std::string_view note) { text_.append(note) += '\n'; }};
    }
    [[nodiscard]] bool contains(std::string_view part) const { return text_.contains(part); }

private:
    std::string text_;
};

} // namespace satl::test
