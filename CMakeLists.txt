cmake_minimum_required(VERSION 4.4)
project(satl VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Cell-type label transfer across species without gene orthologs")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "satl needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name a newer one in CXX, and configure with --fresh.")
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # There are none, and scanning takes time.

include(CMakeDependentOption)
include(GNUInstallDirs)

option(SATL_WITH_IO "Provide satl::io, which needs HDF5" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(SATL_BUILD_CLI "Build the satl command" ${PROJECT_IS_TOP_LEVEL} SATL_WITH_IO OFF)
cmake_dependent_option(SATL_BUILD_TESTS "Build the tests and examples" OFF SATL_BUILD_CLI OFF)
cmake_dependent_option(SATL_BUILD_BENCHMARKS "Build the benchmarks" OFF SATL_WITH_IO OFF)
option(SATL_INSTALL "Install the headers, the package and the command" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/programs.cmake)

add_library(satl INTERFACE)
add_library(satl::satl ALIAS satl)
target_compile_features(satl INTERFACE cxx_std_23)
target_include_directories(satl INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
find_package(Threads REQUIRED)
target_link_libraries(satl INTERFACE Threads::Threads)
satl_link_headers(satl Eigen3)
satl_link_headers(satl Spectra)

if(SATL_WITH_IO)
  add_library(satl_io INTERFACE)
  add_library(satl::io ALIAS satl_io)
  set_target_properties(satl_io PROPERTIES EXPORT_NAME io)
  target_link_libraries(satl_io INTERFACE satl::satl)
  satl_link_headers(satl_io FastFloat)
  include(cmake/satlIoLibraries.cmake)
  satl_link_io_libraries(satl_io)
  include(cmake/report_assets.cmake)
endif()

include(cmake/satlCompiled.cmake)
satl_add_compiled_library(${PROJECT_SOURCE_DIR}/include)
if(PROJECT_IS_TOP_LEVEL)
  satl_set_build_flags(satl_compiled)
  satl_precompile_headers(satl_compiled)
  set_target_properties(satl_compiled PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
endif()

if(SATL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(examples)
if(SATL_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(SATL_INSTALL)
  include(cmake/install.cmake)
endif()
