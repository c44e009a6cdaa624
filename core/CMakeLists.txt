file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whorl SHARED ${sources})
add_library(Whorl::whorl ALIAS whorl)
set_target_properties(whorl PROPERTIES
  C_VISIBILITY_PRESET hidden
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(whorl
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE .)
target_compile_definitions(whorl PRIVATE WHORL_VERSION="${PROJECT_VERSION}")
find_package(PkgConfig REQUIRED)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)
target_link_libraries(whorl PRIVATE whorl_kernels PkgConfig::LAPACKE)
# The static CUDA runtime stays private, apart from any other copy in the process.
target_link_options(whorl PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
