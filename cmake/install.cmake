include(CMakePackageConfigHelpers)

set(graze_package_dir ${CMAKE_INSTALL_DATADIR}/graze)
write_basic_package_version_file(graze-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/graze TYPE INCLUDE)
install(TARGETS graze graze_deterministic EXPORT graze-targets)
install(EXPORT graze-targets NAMESPACE graze:: DESTINATION ${graze_package_dir})
install(FILES cmake/graze-config.cmake ${PROJECT_BINARY_DIR}/graze-config-version.cmake
  DESTINATION ${graze_package_dir})
install(FILES LICENSE TYPE DOC)
