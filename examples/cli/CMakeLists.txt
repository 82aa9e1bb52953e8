# Everything but main.cpp is an archive, which the Python module links too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(satl_command STATIC ${sources})
set_target_properties(satl_command PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(satl_command PUBLIC SATL_VERSION="${PROJECT_VERSION}")
satl_set_build_flags(satl_command)
satl_precompile_headers(satl_command)

add_library(satl_cli_dependencies INTERFACE)
satl_link_headers(satl_cli_dependencies CLI11)
target_link_libraries(satl_command PUBLIC satl::compiled satl::io satl_cli_dependencies)

satl_add_program(satl_cli main.cpp)
set_target_properties(satl_cli PROPERTIES OUTPUT_NAME satl)
target_link_libraries(satl_cli PRIVATE satl_command)
# GCC 16 reports false positives in CLI11's App::get_options when it inlines that at -O3.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-free-nonheap-object>")
