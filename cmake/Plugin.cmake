# Builds lib/Whorl/Whorl.so.
set(WHORL_PARAVIEW "" CACHE PATH "Prefix of the ParaView to build for; empty: the system's")
list(PREPEND CMAKE_PREFIX_PATH ${WHORL_PARAVIEW})
find_package(ParaView REQUIRED COMPONENTS RemotingServerManager)
cmake_path(IS_PREFIX WHORL_PARAVIEW "${ParaView_DIR}" NORMALIZE as_asked)
if(WHORL_PARAVIEW AND NOT as_asked)
  message(FATAL_ERROR "Found the ParaView in ${ParaView_DIR}, not one in ${WHORL_PARAVIEW}. That prefix must hold "
    "ParaView's development files. To change the ParaView of an existing build, configure with --fresh.")
endif()
get_target_property(pvpython ParaView::pvpython LOCATION)
cmake_path(GET pvpython PARENT_PATH programs)
set(WHORL_PARAVIEW_BIN "${programs}" CACHE INTERNAL "The folder of ParaView's programs")
message(STATUS "Whorl: building the plugin for ParaView ${ParaView_VERSION} in ${programs}")
if(PARAVIEW_USE_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
endif()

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
