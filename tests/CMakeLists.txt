# Every test runs once on each device, and is skipped on a device that is not there.
#   core/       C programs on the public interface
#   reference/  the C interface beside NumPy and SciPy
#   pvpython/   the plugin
set(WHORL_TEST_ENVIRONMENT
  "WHORL_BUILD=${PROJECT_BINARY_DIR}"
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${PROJECT_SOURCE_DIR}/sample_data"
  PYTHONDONTWRITEBYTECODE=1)

# In the command, <DEVICE> stands for CPU or GPU.
function(whorl_add_test folder file)
  cmake_path(GET file STEM name)
  string(REGEX REPLACE "^test_" "" name ${name})
  foreach(device CPU GPU)
    string(REPLACE "<DEVICE>" ${device} command "${ARGN}")
    add_test(NAME ${folder}.${name}.${device} COMMAND ${command})
    set_tests_properties(${folder}.${name}.${device} PROPERTIES
      ENVIRONMENT "${WHORL_TEST_ENVIRONMENT};WHORL_TEST_DEVICE=${device}"
      LABELS "${folder};${device}" SKIP_RETURN_CODE 77 TIMEOUT 600)
  endforeach()
endfunction()

file(GLOB programs CONFIGURE_DEPENDS core/test_*.c)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM target)
  add_executable(${target} "${program}")
  target_link_libraries(${target} PRIVATE Whorl::whorl m)
  whorl_add_test(core "${program}" ${target} <DEVICE>)
endforeach()

if(NOT WHORL_SANITIZE)
  find_program(WHORL_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python with NumPy and SciPy")
  file(GLOB scripts CONFIGURE_DEPENDS reference/test_*.py)
  foreach(script IN LISTS scripts)
    whorl_add_test(reference "${script}" "${WHORL_PYTHON}" "${script}")
  endforeach()
endif()

if(WHORL_PLUGIN)
  file(GLOB scripts CONFIGURE_DEPENDS pvpython/test_*.py)
  foreach(script IN LISTS scripts)
    whorl_add_test(pvpython "${script}" $<TARGET_FILE:ParaView::pvpython> --dr "${script}")
  endforeach()
endif()
