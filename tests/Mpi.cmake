# Tests on several ranks. They may outnumber the cores, so a waiting rank yields.
set(mpi_environment OMP_NUM_THREADS=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  ASAN_OPTIONS=detect_leaks=0) # MPI keeps memory to the end

set(devices CPU GPU)

# Runs a program on each number of ranks that follows. Ranks share the GPU if there is only one.
function(whorl_add_mpi_program folder source)
  cmake_path(GET source STEM target)
  string(REGEX REPLACE "^test_" "" name ${target})
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE Whorl::whorl MPI::MPI_C m)
  list(APPEND WHORL_TEST_ENVIRONMENT ${mpi_environment})
  foreach(ranks IN LISTS ARGN)
    whorl_add_test(${folder} ${name}_on_${ranks}
      "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> <DEVICE>)
    set_tests_properties(${folder}.${name}_on_${ranks}.CPU PROPERTIES PROCESSORS ${ranks})
  endforeach()
endfunction()

if(WHORL_SANITIZE) # the solvers are too slow there for every scene
  whorl_add_mpi_program(mpi mpi/test_failures.c 2)
else()
  whorl_add_mpi_program(mpi mpi/test_failures.c 3)
  whorl_add_mpi_program(mpi mpi/test_same_results.c 2 4)
  set(devices CPU)
  whorl_add_mpi_program(docs "${PROJECT_SOURCE_DIR}/docs/examples/ranks.c" 3)
endif()

# These start pvbatch and pvserver themselves.
if(WHORL_PLUGIN AND PARAVIEW_USE_MPI)
  set(devices CPU)
  list(APPEND WHORL_TEST_ENVIRONMENT ${mpi_environment} OPENBLAS_NUM_THREADS=1)
  file(GLOB scripts CONFIGURE_DEPENDS mpi/test_*.py)
  foreach(script IN LISTS scripts)
    whorl_add_test(mpi "${script}" "${WHORL_PYTHON}" "${script}")
  endforeach()
endif()
