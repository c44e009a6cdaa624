# Every test runs once on each device, and is skipped on a device that is not there.
#   core/       C programs on the public interface
#   reference/  the C interface beside NumPy and SciPy
#   pvpython/   the plugin
#   mpi/        both, on several ranks
# These run once, since they start programs as a user would:
#   docs/       the manual's examples and pictures
#   gui/        ParaView's window, state files and traces
#   install/    the launcher, the installed library and the packages
set(WHORL_TEST_ENVIRONMENT
  "WHORL_BUILD=${PROJECT_BINARY_DIR}"
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support:${PROJECT_SOURCE_DIR}/sample_data"
  PYTHONDONTWRITEBYTECODE=1)

set(devices CPU GPU)

# Adds a test for each of `devices`. In the command, <DEVICE> stands for it.
function(whorl_add_test folder file)
  cmake_path(GET file STEM name)
  string(REGEX REPLACE "^test_" "" name ${name})
  foreach(device IN LISTS devices)
    string(REPLACE "<DEVICE>" ${device} command "${ARGN}")
    add_test(NAME ${folder}.${name}.${device} COMMAND ${command})
    set_tests_properties(${folder}.${name}.${device} PROPERTIES
      ENVIRONMENT "${WHORL_TEST_ENVIRONMENT};WHORL_TEST_DEVICE=${device}"
      LABELS "${folder};${device}" SKIP_RETURN_CODE 77 TIMEOUT 600)
    if(device STREQUAL GPU) # one of them fills its memory
      set_tests_properties(${folder}.${name}.GPU PROPERTIES RESOURCE_LOCK gpu)
    endif()
  endforeach()
endfunction()

file(GLOB programs CONFIGURE_DEPENDS core/test_*.c)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM target)
  add_executable(${target} "${program}")
  target_link_libraries(${target} PRIVATE Whorl::whorl m)
  whorl_add_test(core "${program}" ${target} <DEVICE>)
endforeach()

# Without CUDA, the example's kernels run as loops.
set(example "${PROJECT_SOURCE_DIR}/docs/examples/minimise_eigenvalue.cu")
if(NOT WHORL_CUDA)
  set_source_files_properties("${example}" PROPERTIES LANGUAGE CXX)
endif()
add_executable(minimise_eigenvalue "${example}")
target_link_libraries(minimise_eigenvalue PRIVATE Whorl::whorl)
whorl_add_test(docs "${example}" minimise_eigenvalue <DEVICE>)

include(Eigen.cmake)

# The tests in install/ build it outside. Here it gets warnings, and a compile command for clang-tidy.
add_executable(consumer install/consumer/main.c)
target_link_libraries(consumer PRIVATE Whorl::whorl)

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

  set(devices CPU)
  foreach(folder docs gui install)
    file(GLOB scripts CONFIGURE_DEPENDS ${folder}/test_*.py)
    foreach(script IN LISTS scripts)
      whorl_add_test(${folder} "${script}" "${WHORL_PYTHON}" "${script}")
    endforeach()
  endforeach()
endif()

if(WHORL_MPI)
  include(Mpi.cmake)
endif()
