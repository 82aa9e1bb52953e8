#include "table_target.hpp"

#include <cstddef>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    satl::test::fuzz_table_readers({bytes, size});
    return 0;
}
