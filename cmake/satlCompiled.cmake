# Defines satl::compiled, for this build and for the installed package alike: the .ipp files below
# `include_directory`, built once in the consumer's tree and with the consumer's flags. It covers
# satl::io where that target exists, and is built only if a program links it.
function(satl_add_compiled_library include_directory)
  if(TARGET satl::compiled)
    return()
  endif()
  set(modules core numeric metrics preprocess project align label orthologs diagnostics pipeline
              evaluate explain)
  set(dependency satl::satl)
  if(TARGET satl::io)
    list(APPEND modules io report)
    set(dependency satl::io)
  endif()

  # One source file per module, whose functions share their instantiations of Eigen's templates.
  set(sources "")
  foreach(module ${modules})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${include_directory}
         ${include_directory}/satl/${module}/*.ipp)
    list(TRANSFORM files REPLACE "(.+)" "#include <\\1>\n")
    list(JOIN files "" includes)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/satl_compiled/${module}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "@includes@" @ONLY)
    list(APPEND sources ${source})
  endforeach()

  add_library(satl_compiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(satl::compiled ALIAS satl_compiled)
  set_target_properties(satl_compiled PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  target_compile_definitions(satl_compiled PUBLIC SATL_COMPILED)
  target_link_libraries(satl_compiled PUBLIC ${dependency})
endfunction()
