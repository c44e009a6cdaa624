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
set(configured "")
foreach(filter IN LISTS filters)
  cmake_path(GET filter FILENAME name)
  file(READ "${filter}" text)
  string(CONFIGURE "${text}" text @ONLY)
  file(CONFIGURE OUTPUT "xml/${name}" CONTENT "${text}" @ONLY)
  list(APPEND configured "${CMAKE_CURRENT_BINARY_DIR}/xml/${name}")
endforeach()

paraview_add_plugin(Whorl
  VERSION ${PROJECT_VERSION}
  REQUIRED_ON_SERVER REQUIRED_ON_CLIENT
  MODULES Whorl::Filters
  MODULE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/filters/vtk.module"
  SERVER_MANAGER_XML ${configured}
  XML_DOCUMENTATION OFF)
