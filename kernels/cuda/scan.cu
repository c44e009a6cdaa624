/* The prefix sum, alone in its file because CUB is slow to compile. */
#include "state.cuh"

#include <cub/device/device_scan.cuh>

void whorl_cuda_scan(whorl_backend *backend, uint32_t *values, int64_t count) {
  cudaStream_t stream = enter_device(backend);
  size_t bytes = 0;
  cuda_ok(backend, cub::DeviceScan::ExclusiveSum(nullptr, bytes, values, count, stream));
  if (void *scratch = backend->allocate(backend, bytes)) {
    cuda_ok(backend, cub::DeviceScan::ExclusiveSum(scratch, bytes, values, count, stream));
    backend->release(backend, scratch);
  }
}
