include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_DATADIR}/cmake/satl)
install(DIRECTORY include/satl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

install(TARGETS satl EXPORT satlTargets)
install(EXPORT satlTargets NAMESPACE satl:: DESTINATION ${package_directory})
install(FILES cmake/satlCompiled.cmake DESTINATION ${package_directory})
get_property(core_packages TARGET satl PROPERTY satl_found_packages)

if(SATL_WITH_IO)
  install(TARGETS satl_io EXPORT satlIoTargets)
  install(EXPORT satlIoTargets NAMESPACE satl:: DESTINATION ${package_directory})
  install(FILES cmake/satlIoLibraries.cmake DESTINATION ${package_directory})
  get_property(io_packages TARGET satl_io PROPERTY satl_found_packages)
endif()
if(TARGET satl_cli)
  install(TARGETS satl_cli)
endif()

configure_package_config_file(cmake/satlConfig.cmake.in satlConfig.cmake
                              INSTALL_DESTINATION ${package_directory} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
configure_file(cmake/satlConfigVersion.cmake.in satlConfigVersion.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/satlConfig.cmake ${PROJECT_BINARY_DIR}/satlConfigVersion.cmake
        DESTINATION ${package_directory})
