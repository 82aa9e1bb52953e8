# Header-only dependencies: an installed copy comes first, else the pinned release is fetched.
include(FetchContent)

# `directory` is the library's include directory in its repository, and `header` a file below it.
function(satl_declare_headers name target directory header repository tag)
  set(SATL_${name}_REPOSITORY ${repository} CACHE STRING "Where ${name} is fetched from")
  mark_as_advanced(SATL_${name}_REPOSITORY)
  foreach(field target directory header tag)
    set_property(GLOBAL PROPERTY satl_${name}_${field} ${${field}})
  endforeach()
endfunction()

satl_declare_headers(Eigen3 Eigen3::Eigen . Eigen/Core
  https://gitlab.com/libeigen/eigen.git 5.0.1)
satl_declare_headers(Spectra Spectra::Spectra include Spectra/SymEigsSolver.h
  https://github.com/yixuan/spectra.git v1.2.0)
satl_declare_headers(FastFloat FastFloat::fast_float include fast_float/fast_float.h
  https://github.com/fastfloat/fast_float.git v9.0.2)
satl_declare_headers(nlohmann_json nlohmann_json::nlohmann_json single_include nlohmann/json.hpp
  https://github.com/nlohmann/json.git v3.12.0)
satl_declare_headers(CLI11 CLI11::CLI11 include CLI/CLI.hpp
  https://github.com/CLIUtils/CLI11.git v2.7.2)
satl_declare_headers(doctest doctest::doctest . doctest/doctest.h
  https://github.com/doctest/doctest.git v2.5.3)

function(satl_link_headers consumer name)
  foreach(field target directory header tag)
    get_property(${field} GLOBAL PROPERTY satl_${name}_${field})
  endforeach()

  if(NOT TARGET ${target})
    find_package(${name} CONFIG QUIET)
  endif()
  if(TARGET ${target})
    target_link_libraries(${consumer} INTERFACE ${target})
    set_property(TARGET ${consumer} APPEND PROPERTY satl_found_packages ${name})
    return()
  endif()

  # Only the headers are needed, so the library's own build (tests, installs) is left out.
  message(STATUS "${name} is not installed; fetching ${tag} from ${SATL_${name}_REPOSITORY}")
  FetchContent_Declare(satl_${name} GIT_REPOSITORY ${SATL_${name}_REPOSITORY} GIT_TAG ${tag}
                       GIT_SHALLOW ON SOURCE_SUBDIR no-build)
  FetchContent_MakeAvailable(satl_${name})
  string(TOLOWER satl_${name} content)
  cmake_path(GET header PARENT_PATH top)
  set(bundled ${CMAKE_INSTALL_INCLUDEDIR}/satl-bundled)
  target_include_directories(${consumer} SYSTEM INTERFACE
    $<BUILD_INTERFACE:${${content}_SOURCE_DIR}/${directory}> $<INSTALL_INTERFACE:${bundled}>)
  if(SATL_INSTALL AND consumer MATCHES "^satl(_io)?$")
    install(DIRECTORY ${${content}_SOURCE_DIR}/${directory}/${top} DESTINATION ${bundled})
  endif()
endfunction()
