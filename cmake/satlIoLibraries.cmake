# The compiled libraries behind satl::io, for this build and for the installed package alike.
# A consumer may link the shared HDF5 itself, so only the project's own build prefers the archive.
string(COMPARE EQUAL "${CMAKE_PROJECT_NAME}" satl satl_own_build)
option(SATL_STATIC_HDF5 "Link HDF5 statically if possible, for a faster start" ${satl_own_build})

# Debian's shared HDF5 loads libcurl and thirty more libraries at every start; its archive needs
# none of them. Sets `result` to the archive and its dependencies if a program links with those.
function(satl_find_static_hdf5 result)
  find_library(SATL_HDF5_ARCHIVE libhdf5.a PATHS ${SATL_HDF5_LIBRARY_DIRS} NO_DEFAULT_PATH)
  mark_as_advanced(SATL_HDF5_ARCHIVE)
  if(NOT SATL_HDF5_ARCHIVE)
    return()
  endif()
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_INCLUDES ${SATL_HDF5_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${SATL_HDF5_ARCHIVE} sz z m ${CMAKE_DL_LIBS} Threads::Threads)
  check_cxx_source_compiles("#include <hdf5.h>\nint main() { return H5Fopen(\"\", 0, 0) < 0; }"
                            SATL_HDF5_ARCHIVE_LINKS)
  if(SATL_HDF5_ARCHIVE_LINKS)
    set(${result} ${CMAKE_REQUIRED_LIBRARIES} PARENT_SCOPE)
  endif()
endfunction()

function(satl_link_io_libraries target)
  if(NOT TARGET satl::io_libraries)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(SATL_HDF5 QUIET hdf5>=1.10.7)
    pkg_check_modules(SATL_CODECS QUIET libisal liblzf libpcre2-8 libutf8proc)
    if(NOT SATL_HDF5_FOUND OR NOT SATL_CODECS_FOUND)
      message(FATAL_ERROR "satl::io needs HDF5, ISA-L, liblzf, PCRE2 and utf8proc (Debian: "
                          "libhdf5-dev libisal-dev liblzf-dev libpcre2-dev libutf8proc-dev). "
                          "Pass -DSATL_WITH_IO=OFF for the core library alone.")
    endif()
    set(hdf5 ${SATL_HDF5_LINK_LIBRARIES})
    if(SATL_STATIC_HDF5)
      satl_find_static_hdf5(hdf5)
    endif()
    add_library(satl::io_libraries INTERFACE IMPORTED GLOBAL)
    target_include_directories(satl::io_libraries INTERFACE
                               ${SATL_HDF5_INCLUDE_DIRS} ${SATL_CODECS_INCLUDE_DIRS})
    target_link_libraries(satl::io_libraries INTERFACE ${hdf5} ${SATL_CODECS_LINK_LIBRARIES})
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
               $<BUILD_INTERFACE:satl::io_libraries>)
endfunction()
