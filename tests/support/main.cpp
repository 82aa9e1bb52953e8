#define DOCTEST_CONFIG_IMPLEMENT
#include "support/skip.hpp"

#include <doctest/doctest.h>

int main(int argc, char** argv) {
    constexpr int skip_exit_code = 77;
    const int exit_code = doctest::Context(argc, argv).run();
    return exit_code == 0 && satl::test::has_skipped_test ? skip_exit_code : exit_code;
}
