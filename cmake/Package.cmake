# A .tar.gz and, for the system's ParaView, a .deb. A plugin loads in one ParaView release only, so both
# carry its version in their names.
set(paraview_release ${ParaView_VERSION_MAJOR}.${ParaView_VERSION_MINOR})
set(CPACK_PACKAGE_NAME whorl-paraview${paraview_release})
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_CONTACT "The Whorl authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR TGZ)
foreach(folder sample_data docs)
  install(DIRECTORY ${folder} DESTINATION "${CMAKE_INSTALL_DATADIR}/whorl" PATTERN __pycache__ EXCLUDE)
endforeach()
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/PackageContents.cmake")

if(WHORL_PARAVIEW_BIN STREQUAL /usr/bin)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A ParaView plugin, and the C library under it with its headers.")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-paraview)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # this pins ParaView's release too
endif()
include(CPack)
