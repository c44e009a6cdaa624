# Run by CPack. ParaView's macros install the static libraries that are already linked into the plugin.
file(GLOB_RECURSE archives "${CPACK_TEMPORARY_DIRECTORY}/libvtkWhorl*.a")
file(REMOVE ${archives})

# The one folder from which ParaView loads plugins unasked is plugins/ beside its programs.
if(CPACK_GENERATOR STREQUAL DEB)
  set(folder "${CPACK_TEMPORARY_DIRECTORY}/usr/bin/plugins")
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK ../../lib/Whorl "${folder}/Whorl" SYMBOLIC)
endif()
