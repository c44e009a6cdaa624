# Finds the ParaView to build the plugin for.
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
