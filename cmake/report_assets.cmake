# Turns the report's page, style and scripts into the header satl/report/assets.hpp, in which
# the file maps.js is the constant maps_js.
function(satl_embed_report_assets target)
  file(GLOB assets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/satl/report/assets/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
  set(constants "")
  foreach(asset ${assets})
    cmake_path(GET asset FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${asset} text)
    string(APPEND constants "inline constexpr std::string_view ${name} = R\"asset(${text})asset\";\n")
  endforeach()

  set(directory ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${directory}/satl/report/assets.hpp @ONLY CONTENT [[
// Generated from the files in satl/report/assets; edit those.
#pragma once

#include <string_view>

namespace satl::report_assets {
@constants@
} // namespace satl::report_assets
]])
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${directory}>)
  if(SATL_INSTALL)
    install(DIRECTORY ${directory}/satl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endfunction()

satl_embed_report_assets(satl_io)
satl_link_headers(satl_io nlohmann_json)
