# In a filter's XML, @NAME@ stands for the file xml/shared/NAME.xml. Those files may name others, one level deep.
file(GLOB fragments CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/xml/shared/*.xml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${fragments})
foreach(fragment IN LISTS fragments)
  cmake_path(GET fragment STEM name)
  file(READ "${fragment}" ${name})
  list(APPEND fragment_names ${name})
endforeach()
foreach(name IN LISTS fragment_names) # a fragment may use another
  string(CONFIGURE "${${name}}" ${name} @ONLY)
endforeach()

file(GLOB filters CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/xml/*.xml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${filters})
# ParaView rebuilds all its proxy definitions after each file of a plugin, which takes 80 ms, so it gets one file.
set(groups "")
foreach(filter IN LISTS filters)
  file(READ "${filter}" text)
  string(REGEX REPLACE "</?ServerManagerConfiguration>" "" text "${text}")
  string(APPEND groups "${text}")
endforeach()
file(CONFIGURE OUTPUT Whorl.xml CONTENT "<ServerManagerConfiguration>${groups}</ServerManagerConfiguration>\n" @ONLY)

paraview_add_plugin(Whorl
  VERSION ${PROJECT_VERSION}
  REQUIRED_ON_SERVER REQUIRED_ON_CLIENT
  MODULES Whorl::Filters
  MODULE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/filters/vtk.module"
  SERVER_MANAGER_XML "${CMAKE_CURRENT_BINARY_DIR}/Whorl.xml"
  XML_DOCUMENTATION OFF)
