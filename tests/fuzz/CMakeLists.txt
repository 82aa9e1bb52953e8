# libFuzzer needs clang, so the fuzzers are a build of their own:
#   CXX=clang++-22 cmake -S tests/fuzz -B build/fuzz
#   cmake --build build/fuzz --target run_matrix_fuzz run_table_fuzz
cmake_minimum_required(VERSION 4.4)
project(satl_fuzz LANGUAGES CXX)

set(SATL_FUZZ_SECONDS 600 CACHE STRING "How long each fuzzer runs")
set(SATL_WITH_IO ON)
add_subdirectory(../.. satl)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
foreach(name matrix table)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_link_libraries(${name}_fuzz PRIVATE satl::io)
  target_compile_definitions(${name}_fuzz PRIVATE _GLIBCXX_ASSERTIONS)
  target_compile_options(${name}_fuzz PRIVATE -O1 -gline-tables-only ${sanitizers})
  target_link_options(${name}_fuzz PRIVATE ${sanitizers})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${name}_corpus)
  add_custom_target(run_${name}_fuzz USES_TERMINAL COMMAND ${name}_fuzz
    -max_total_time=${SATL_FUZZ_SECONDS} -max_len=2048 -timeout=10
    ${name}_corpus ${PROJECT_SOURCE_DIR}/seeds/${name})
endforeach()
