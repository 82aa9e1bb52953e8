find_package(benchmark REQUIRED)
option(SATL_OPTIMIZE_BENCHMARKS "OFF only checks, in less time, that the benchmarks build" ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
satl_add_program(satl_bench ${sources})
target_link_libraries(satl_bench PRIVATE satl::io benchmark::benchmark_main)
satl_precompile_headers(satl_bench)

# The scripts in peers/ drive these, which are built only on request.
foreach(name lsi_probe network_probe pca_probe step_probe)
  satl_add_program(satl_${name} EXCLUDE_FROM_ALL peers/${name}.cpp)
  target_link_libraries(satl_${name} PRIVATE satl::io)
endforeach()

satl_add_program(satl_accuracy accuracy/main.cpp)

if(NOT SATL_OPTIMIZE_BENCHMARKS)
  target_compile_options(satl_bench PRIVATE -O0)
  target_compile_options(satl_accuracy PRIVATE -O0)
endif()
