#include "fuzz/matrix_target.hpp"
#include "fuzz/table_target.hpp"
#include "support/test.hpp"

namespace mutation_test {
using namespace satl;
using namespace satl::test;

/// A short, seeded run of a fuzz target, which throws if a property fails.
void mutate_seeds(const char* name, bool (*fuzz_target)(std::string_view)) {
    const Names tokens{"\"",          ",", ";",  "\t", " ", "\n", "\r",   "-", "0",
                       "99999999999", ".", "\\", "=",  "'", "#",  "\xff", ""};
    const Path directory = Path(SATL_TESTS_DIR) / "fuzz/seeds" / name;
    for (const std::string& file : list_file_names(directory)) {
        const std::string seed = read_file_bytes(directory / file);
        CAPTURE(file);
        CHECK(fuzz_target(seed));
        for (Index trial = 0; trial < 60; ++trial) {
            Random random(0, file, trial);
            std::string input = seed;
            for (Index edit_count = 1 + random.uniform_index(3); edit_count > 0; --edit_count) {
                const Index position = 1 + random.uniform_index(std::ssize(input));
                const Index length = random.uniform_index(3);
                input.replace(position, length, tokens[random.uniform_index(std::ssize(tokens))]);
            }
            CAPTURE(input);
            CHECK_NOTHROW(fuzz_target(input));
        }
    }
}

TEST_CASE("a mutated matrix is read consistently or rejected") {
    mutate_seeds("matrix", fuzz_matrix_readers);
}
TEST_CASE("a mutated table is read consistently or rejected") {
    mutate_seeds("table", fuzz_table_readers);
}

} // namespace mutation_test
