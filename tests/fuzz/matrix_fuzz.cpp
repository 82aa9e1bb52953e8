#include "matrix_target.hpp"

#include <cstddef>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    satl::test::fuzz_matrix_readers({bytes, size});
    return 0;
}
