# Builds lib/Whorl/Whorl.so.
set(BUILD_SHARED_LIBS ON)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
paraview_plugin_scan(
  PLUGIN_FILES "${PROJECT_SOURCE_DIR}/plugin/paraview.plugin"
  PROVIDES_PLUGINS plugins
  ENABLE_BY_DEFAULT ON
  HIDE_PLUGINS_FROM_CACHE ON)
paraview_plugin_build(
  PLUGINS ${plugins}
  LIBRARY_DESTINATION lib
  INSTALL_HEADERS OFF)
file(RELATIVE_PATH to_library "${CMAKE_INSTALL_PREFIX}/lib/Whorl" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_property(TARGET Whorl PROPERTY INSTALL_RPATH "$ORIGIN/${to_library}")

if(WHORL_PARAVIEW_BIN STREQUAL /usr/bin)
  find_package(EXPAT REQUIRED)
  add_library(eager_expat MODULE plugin/eager_expat.c)
  target_link_libraries(eager_expat PRIVATE EXPAT::EXPAT)
  set_property(TARGET eager_expat PROPERTY LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/preload")
endif()
