if(SATL_BUILD_CLI)
  add_subdirectory(cli)
endif()

if(SATL_BUILD_TESTS)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    satl_add_program(${name} ${source})
    target_compile_options(${name} PRIVATE -O1)
    add_test(NAME examples/${name} COMMAND ${name})
  endforeach()
  foreach(name cdspp quick_start own_labeler own_matrix own_projector own_solver)
    set_tests_properties(examples/${name} PROPERTIES
                         PASS_REGULAR_EXPRESSION "recall of type_3: (1|0\\.9[0-9]*)\n")
  endforeach()
  # Each of the four pairs must print a number of at least 0.85, so NaN fails.
  set(passing_pair ": default (1\\.00|0\\.9[0-9]|0\\.8[5-9])[0-9], the paper's method [01]\\.[0-9]+\n[a-z ]+")
  set_tests_properties(examples/time_course PROPERTIES
                       PASS_REGULAR_EXPRESSION "${passing_pair}${passing_pair}${passing_pair}${passing_pair}")
endif()
