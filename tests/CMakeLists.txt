set(SATL_DATA_DIR $ENV{SATL_DATA_DIR} CACHE PATH "The real data; tests that need it skip without it")
if(NOT SATL_DATA_DIR)
  set(SATL_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data)
endif()

add_library(satl_test_support INTERFACE)
satl_link_headers(satl_test_support doctest)
target_link_libraries(satl_test_support INTERFACE satl::io)
target_include_directories(satl_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(satl_test_support INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

function(satl_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SATL_DATA_DIR=${SATL_DATA_DIR})
endfunction()

# One program, with one CTest entry per file.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
satl_add_program(library_tests support/main.cpp ${sources})
target_link_libraries(library_tests PRIVATE satl_test_support)
# Tests keep Eigen's assertions, and compile twice as fast as at -O3.
target_compile_options(library_tests PRIVATE -O1 -UNDEBUG)
target_compile_definitions(library_tests PRIVATE SATL_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
satl_precompile_headers(library_tests <doctest/doctest.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_target_properties(library_tests PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  # The tests of a group instantiate the same templates.
  if(source MATCHES "^(align|numeric|project)/")
    set(group decompositions)
  elseif(source MATCHES "^(io|report)/")
    set(group files)
  else()
    set(group stages)
  endif()
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  string(REGEX REPLACE "_test.cpp$" "" name ${source})
  satl_add_test(${name} library_tests --source-file=*/${source})
  set_tests_properties(${name} PROPERTIES LABELS library SKIP_RETURN_CODE 77
                       FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

# Header-only, because the flag must apply to the library's code too.
add_executable(fast_math_check core/fast_math_check.cpp)
target_link_libraries(fast_math_check PRIVATE satl::satl)
target_compile_options(fast_math_check PRIVATE -O2 -ffast-math)
satl_add_test(core/fast_math fast_math_check)

# ThreadSanitizer excludes AddressSanitizer, so this program has its own copy of the library.
if(SATL_SANITIZE)
  add_executable(race_tests support/main.cpp core/parallel_test.cpp races/transfer.cpp)
  target_link_libraries(race_tests PRIVATE satl_test_support)
  target_compile_options(race_tests PRIVATE -O0 -fsanitize=thread -Wno-cpp)
  target_link_options(race_tests PRIVATE -fsanitize=thread)
  set_target_properties(race_tests PROPERTIES UNITY_BUILD ${SATL_UNITY_BUILD})
  satl_add_test(races race_tests)
  set_tests_properties(races PROPERTIES LABELS races)
endif()

# Each program must fail to compile, with a short diagnostic that names the missing member.
set(includes "$<LIST:TRANSFORM,$<TARGET_PROPERTY:satl_test_support,INTERFACE_INCLUDE_DIRECTORIES>,PREPEND,-I>")
file(GLOB sources CONFIGURE_DEPENDS concepts/*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM stem)
  add_test(NAME concepts/${stem} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
           "-DFLAGS=${CMAKE_CXX_FLAGS}" "-DINCLUDES=${includes}" -DSOURCE=${source}
           -P ${CMAKE_CURRENT_SOURCE_DIR}/concepts/check_diagnostic.cmake)
endforeach()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM stem)
  satl_add_test(cli/${stem} ${CMAKE_COMMAND} -E env SATL_COMMAND=$<TARGET_FILE:satl_cli>
                ${Python3_EXECUTABLE} -B -m unittest discover -v -s ${CMAKE_CURRENT_SOURCE_DIR}/cli -p ${stem}.py)
endforeach()
