# The Eigen header's test and examples, where Eigen is installed.
find_package(Eigen3 3.4 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(NOTICE "Whorl: Eigen 3.4 was not found, so whorl/eigen.h goes untested")
  return()
endif()

function(whorl_add_eigen_test folder source devices)
  cmake_path(GET source STEM target)
  add_executable(${target} "${source}")
  target_link_libraries(${target} PRIVATE Whorl::whorl Eigen3::Eigen)
  whorl_add_test(${folder} "${source}" ${target} <DEVICE>)
endfunction()

whorl_add_eigen_test(core core/test_eigen.cpp "CPU;GPU")
target_compile_options(test_eigen PRIVATE -O0) # optimising Eigen is slow
whorl_add_eigen_test(docs "${PROJECT_SOURCE_DIR}/docs/examples/eigen_arrays.cpp" CPU)
if(WHORL_CUDA)
  whorl_add_eigen_test(docs "${PROJECT_SOURCE_DIR}/docs/examples/eigen_kernel.cu" GPU)
  target_compile_options(eigen_kernel PRIVATE --expt-relaxed-constexpr --diag-suppress=20012) # both for Eigen
  set_target_properties(eigen_kernel PROPERTIES CUDA_ARCHITECTURES 75-virtual) # one compilation serves every GPU
endif()
