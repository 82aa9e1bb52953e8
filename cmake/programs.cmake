# Flags for the project's own programs. The library targets push none onto a consumer.
include(CheckCXXCompilerFlag)

option(SATL_NATIVE "Use this machine's vector instructions; OFF builds portable programs" ON)
option(SATL_WERROR "Treat warnings as errors" OFF)
option(SATL_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(SATL_UNITY_BUILD "Join sources, for a faster clean build and slower rebuilds" OFF)

function(satl_set_build_flags name)
  set_target_properties(${name} PROPERTIES CXX_EXTENSIONS OFF)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    return()
  endif()

  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
                         $<$<BOOL:${SATL_WERROR}>:-Werror>)
  # Debian's doctest and Google Benchmark use __COUNTER__ and <ciso646>.
  target_compile_options(${name} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:-Wno-c2y-extensions;-Wno-cpp>")
  if(SATL_NATIVE)
    check_cxx_compiler_flag(-march=native SATL_HAS_MARCH_NATIVE)
    target_compile_options(${name} PRIVATE $<$<BOOL:${SATL_HAS_MARCH_NATIVE}>:-march=native>)
  endif()
  if(SATL_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_options(${name} PRIVATE
      $<$<CXX_COMPILER_ID:Clang>:-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/sanitizer_ignorelist.txt>)
    target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

# Precompiles the dependencies that nearly every source file parses, and any further arguments.
# A unity build joins the sources instead, so that they share template instantiations too.
function(satl_precompile_headers name)
  if(SATL_UNITY_BUILD)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    return()
  endif()
  target_precompile_headers(${name} PRIVATE <Eigen/Core> <Eigen/SparseCore> <algorithm> <filesystem>
    <format> <functional> <map> <memory> <mutex> <optional> <ranges> <thread> <unordered_map> <variant>
    ${ARGN})
endfunction()

function(satl_add_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_link_libraries(${name} PRIVATE satl::compiled)
  satl_set_build_flags(${name})
endfunction()
