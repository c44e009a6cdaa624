file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(whorl SHARED ${sources})
add_library(Whorl::whorl ALIAS whorl)
set_target_properties(whorl PROPERTIES
  C_VISIBILITY_PRESET hidden
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(whorl
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE .)
target_compile_definitions(whorl PRIVATE WHORL_VERSION="${PROJECT_VERSION}")
# A shared LAPACKE loads only beside the LAPACK of its own release, and a ParaView may bring another. Its
# static wrappers need just the few routines that they call.
find_library(WHORL_LAPACKE NAMES liblapacke.a lapacke REQUIRED)
find_library(WHORL_LAPACK lapack REQUIRED)
target_link_libraries(whorl PRIVATE whorl_kernels "${WHORL_LAPACKE}" "${WHORL_LAPACK}")
if(WHORL_MPI)
  target_link_libraries(whorl PRIVATE MPI::MPI_C)
  target_compile_definitions(whorl PRIVATE WHORL_HAS_MPI)
endif()
# The static CUDA runtime stays private, apart from any other copy in the process.
target_link_options(whorl PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
