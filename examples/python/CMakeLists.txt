# The Python module. pip builds it; see docs/python.md.
cmake_minimum_required(VERSION 4.4)
project(satl_python LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(SATL_PREBUILT_DIR "" CACHE PATH
    "A build directory of this checkout, with the same SATL_NATIVE, whose archives are linked")

# As a subproject, satl links the shared HDF5; Debian's archive is not position-independent.
set(SATL_WITH_IO ON)
set(SATL_BUILD_CLI ON)
add_subdirectory(../.. satl EXCLUDE_FROM_ALL)

find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
find_package(nanobind 2.12 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
target_include_directories(_core PRIVATE ../cli)
satl_set_build_flags(_core)
# Another extension module may hold Eigen's templates too, built for other vector instructions.
target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

if(SATL_PREBUILT_DIR)
  target_compile_definitions(_core PRIVATE SATL_COMPILED)
  target_link_libraries(_core PRIVATE
    ${SATL_PREBUILT_DIR}/examples/cli/libsatl_command.a ${SATL_PREBUILT_DIR}/libsatl_compiled.a satl::io)
else()
  satl_set_build_flags(satl_compiled)
  satl_precompile_headers(satl_compiled)
  target_link_libraries(_core PRIVATE satl_command)
endif()

install(TARGETS _core LIBRARY DESTINATION satl)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
