# Enables CUDA. Unless the user names architectures, it builds for those of Turing, Ampere and Ada, Hopper
# and both Blackwells that this nvcc knows, with PTX of the last for what follows.
if(NOT WHORL_NVCC)
  message(FATAL_ERROR "WHORL_CUDA needs nvcc on the PATH or in /usr/local/cuda/bin. Or name it in CUDACXX.")
endif()
set(CMAKE_CUDA_COMPILER "${WHORL_NVCC}" CACHE FILEPATH "CUDA compiler")

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND "${WHORL_NVCC}" --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
  set(architectures "")
  foreach(architecture 75 80 90 100 120)
    if(known MATCHES "sm_${architecture}\n")
      list(APPEND architectures ${architecture}-real)
    endif()
  endforeach()
  string(REGEX REPLACE "-real$" "" architectures "${architectures}")
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(WHORL_CUDA_TOOLKIT "${CUDAToolkit_LIBRARY_ROOT}" CACHE INTERNAL "For .ci/lint")
message(STATUS "Whorl: building for the CPU and for CUDA ${CUDAToolkit_VERSION} (${CMAKE_CUDA_ARCHITECTURES})")
