# Builds lib/Whorl/Whorl.so against the ParaView that CMAKE_PREFIX_PATH finds.
find_package(ParaView REQUIRED COMPONENTS RemotingServerManager)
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
