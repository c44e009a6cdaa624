# Installs the C library with its headers, a CMake package and a pkg-config file. The tree is relocatable.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Whorl")
install(TARGETS whorl EXPORT Whorl)
install(DIRECTORY core/include/whorl TYPE INCLUDE)
install(EXPORT Whorl NAMESPACE Whorl:: FILE WhorlConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(WhorlConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/WhorlConfigVersion.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/whorl.pc.in whorl.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/whorl.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/whorl" RENAME copyright)
