/* The CUDA back end's state, shared by its launchers and services. */
#ifndef WHORL_KERNELS_CUDA_STATE_CUH
#define WHORL_KERNELS_CUDA_STATE_CUH

#include "backend.h"
#include "csr_matrix.h"

#include <cstdio>
#include <cuda_runtime.h>

enum { SUM_BLOCKS = 1024, TRANSFER_SLOTS = 2 * WHORL_MOST_HELPERS };

struct cuda_backend : whorl_backend {
  int ordinal, multiprocessors;
  cudaMemPool_t pool;
  cudaStream_t other_lane;
  cudaEvent_t marked;
  unsigned *arrivals,
      arrived;        /* blocks at grid-wide barriers: the count on the device, and its value once idle */
  double *block_sums; /* SUM_BLOCKS x WHORL_MAX_SUMS, pinned: reducing kernels write straight to the host */
  char *staging;      /* TRANSFER_SLOTS pinned chunks, allocated by the first large transfer */
  cudaEvent_t slot_done[TRANSFER_SLOTS];
};

inline cuda_backend *cuda_of(whorl_backend *backend) { return static_cast<cuda_backend *>(backend); }
inline cudaStream_t stream_of(whorl_backend *backend) { return static_cast<cudaStream_t>(backend->stream); }

/* Records the first error as the back end's fault. */
inline bool cuda_ok(whorl_backend *backend, cudaError_t error) {
  if (error == cudaSuccess) {
    return true;
  }
  cudaGetLastError();
  if (backend->fault == WHORL_FAULT_NONE) {
    backend->fault = error == cudaErrorMemoryAllocation ? WHORL_FAULT_MEMORY : WHORL_FAULT_DEVICE;
    (void)snprintf(backend->fault_detail, sizeof backend->fault_detail, "%s", cudaGetErrorString(error));
  }
  return false;
}

/* Makes the back end's GPU the calling thread's, and returns its stream. */
inline cudaStream_t enter_device(whorl_backend *backend) {
  cuda_ok(backend, cudaSetDevice(cuda_of(backend)->ordinal));
  return stream_of(backend);
}

void whorl_cuda_upload(whorl_backend *backend, void *device, const void *host, size_t bytes);
void whorl_cuda_download(whorl_backend *backend, void *host, const void *device, size_t bytes);
void whorl_cuda_scan(whorl_backend *backend, uint32_t *values, int64_t count);
/* out = scale matrix x */
void whorl_cuda_multiply(whorl_backend *backend, csr_matrix *matrix, bool is_double, double scale,
                         const void *x, void *out);

#endif
