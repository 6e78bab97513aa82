# An installation can be moved, since everything in it is found relative to itself.
include(CMakePackageConfigHelpers)

install(TARGETS fluxloop DESTINATION bin)
install(DIRECTORY ${FLUXLOOP_SHARE} DESTINATION share)
install(FILES LICENSE DESTINATION share/doc/fluxloop RENAME copyright)
install(DIRECTORY docs/ DESTINATION share/doc/fluxloop)
install(DIRECTORY core DESTINATION include/fluxloop/plugin FILES_MATCHING PATTERN *.h)

write_basic_package_version_file(fluxloopConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/fluxloopConfig.cmake ${PROJECT_BINARY_DIR}/fluxloopConfigVersion.cmake
  DESTINATION lib/cmake/fluxloop)
configure_file(cmake/fluxloop.pc.in fluxloop.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fluxloop.pc DESTINATION lib/pkgconfig)
