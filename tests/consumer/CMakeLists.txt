# A user's project: it takes satl from a submodule if it has one, else from an installation.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

add_executable(consumer consumer.cpp)
if(EXISTS ${PROJECT_SOURCE_DIR}/satl)
  add_subdirectory(satl)
  target_link_libraries(consumer PRIVATE satl::satl)
else()
  find_package(satl 0.2 REQUIRED COMPONENTS io)
  target_link_libraries(consumer PRIVATE satl::io)
  target_compile_definitions(consumer PRIVATE WITH_FILES)
endif()
