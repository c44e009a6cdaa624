/* The CUDA back end: one stream and one memory pool. The runtime is linked statically and finds the
 * driver when first called, so the library loads where there is no GPU. */
#include "state.cuh"

#include <new>
#include <utility>

namespace {

void *cuda_allocate(whorl_backend *self, size_t bytes) {
  void *buffer = nullptr;
  const cudaError_t error =
      cudaMallocFromPoolAsync(&buffer, bytes ? bytes : 1, cuda_of(self)->pool, enter_device(self));
  return cuda_ok(self, error) ? buffer : nullptr;
}

void cuda_release(whorl_backend *self, void *buffer) {
  cuda_ok(self, cudaFreeAsync(buffer, enter_device(self)));
}

void cuda_synchronize(whorl_backend *self) { cuda_ok(self, cudaStreamSynchronize(enter_device(self))); }

void cuda_trim(whorl_backend *self) {
  cuda_synchronize(self);
  cuda_ok(self, cudaMemPoolTrimTo(cuda_of(self)->pool, 0));
}

uint64_t pool_bytes(whorl_backend *self, cudaMemPoolAttr attribute) {
  uint64_t bytes = 0;
  cuda_ok(self, cudaMemPoolGetAttribute(cuda_of(self)->pool, attribute, &bytes));
  return bytes;
}

size_t cuda_available(whorl_backend *self) {
  size_t free = 0, total = 0;
  enter_device(self);
  cuda_ok(self, cudaMemGetInfo(&free, &total));
  return free + pool_bytes(self, cudaMemPoolAttrReservedMemCurrent) -
         pool_bytes(self, cudaMemPoolAttrUsedMemCurrent);
}

size_t cuda_take_peak(whorl_backend *self) {
  const uint64_t peak = pool_bytes(self, cudaMemPoolAttrUsedMemHigh);
  uint64_t zero = 0;
  cuda_ok(self, cudaMemPoolSetAttribute(cuda_of(self)->pool, cudaMemPoolAttrUsedMemHigh, &zero));
  return peak;
}

void cuda_zero(whorl_backend *self, void *buffer, size_t bytes) {
  cuda_ok(self, cudaMemsetAsync(buffer, 0, bytes, enter_device(self)));
}

void cuda_copy(whorl_backend *self, void *to, const void *from, size_t bytes) {
  cuda_ok(self, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, enter_device(self)));
}

void cuda_mark(whorl_backend *self) {
  cuda_ok(self, cudaEventRecord(cuda_of(self)->marked, enter_device(self)));
  cuda_ok(self, cudaStreamWaitEvent(cuda_of(self)->other_lane, cuda_of(self)->marked));
}

void cuda_switch_lanes(whorl_backend *self) {
  self->stream = std::exchange(cuda_of(self)->other_lane, stream_of(self));
}

void cuda_close(whorl_backend *self) {
  cuda_backend *cuda = cuda_of(self);
  if (self->stream) {
    cuda_synchronize(self);
    cudaStreamDestroy(stream_of(self));
  }
  if (cuda->other_lane) {
    cudaStreamDestroy(cuda->other_lane);
  }
  if (cuda->marked) {
    cudaEventDestroy(cuda->marked);
  }
  for (cudaEvent_t event : cuda->slot_done) {
    if (event) {
      cudaEventDestroy(event);
    }
  }
  if (cuda->pool) {
    cudaMemPoolDestroy(cuda->pool);
  }
  cudaFree(cuda->arrivals);
  cudaFreeHost(cuda->staging);
  cudaFreeHost(cuda->block_sums);
  cudaGetLastError();
  delete cuda;
}

__global__ void probe() {}

bool start(cuda_backend *cuda) {
  cudaDeviceProp device{};
  cudaFuncAttributes has_code{};
  cudaStream_t stream = nullptr;
  cudaMemPoolProps pool{};
  pool.allocType = cudaMemAllocationTypePinned;
  pool.location = {cudaMemLocationTypeDevice, cuda->ordinal};
  uint64_t keep_everything = UINT64_MAX;
  const bool started =
      cuda_ok(cuda, cudaSetDevice(cuda->ordinal)) &&
      cuda_ok(cuda, cudaGetDeviceProperties(&device, cuda->ordinal)) &&
      cuda_ok(cuda, cudaFuncGetAttributes(&has_code, probe)) &&
      cuda_ok(cuda, cudaStreamCreate(&stream)) && /* ordered with a caller's work on the default stream */
      cuda_ok(cuda, cudaStreamCreateWithFlags(&cuda->other_lane, cudaStreamNonBlocking)) &&
      cuda_ok(cuda, cudaEventCreateWithFlags(&cuda->marked, cudaEventDisableTiming)) &&
      cuda_ok(cuda, cudaMemPoolCreate(&cuda->pool, &pool)) &&
      cuda_ok(cuda, cudaMemPoolSetAttribute(cuda->pool, cudaMemPoolAttrReleaseThreshold, &keep_everything)) &&
      cuda_ok(cuda, cudaMalloc(&cuda->arrivals, sizeof *cuda->arrivals)) &&
      cuda_ok(cuda, cudaMemsetAsync(cuda->arrivals, 0, sizeof *cuda->arrivals, stream)) &&
      cuda_ok(cuda, cudaMallocHost(&cuda->block_sums, sizeof(double) * SUM_BLOCKS * WHORL_MAX_SUMS));
  cuda->stream = stream;
  cuda->multiprocessors = device.multiProcessorCount;
  (void)snprintf(cuda->name, sizeof cuda->name, "GPU (%.100s)", device.name);
  return started;
}

} // namespace

int whorl_cuda_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

whorl_backend *whorl_cuda_open(int ordinal, char *reason, size_t reason_size) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    (void)snprintf(reason, reason_size, "no NVIDIA driver is installed");
    return nullptr;
  }
  auto *cuda = new (std::nothrow) cuda_backend();
  if (!cuda) {
    (void)snprintf(reason, reason_size, "the host is out of memory");
    return nullptr;
  }
  cuda->ordinal = ordinal;
  cuda->target = WHORL_TARGET_CUDA;
  cuda->close = cuda_close;
  cuda->allocate = cuda_allocate;
  cuda->release = cuda_release;
  cuda->trim = cuda_trim;
  cuda->available = cuda_available;
  cuda->take_peak = cuda_take_peak;
  cuda->zero = cuda_zero;
  cuda->copy = cuda_copy;
  cuda->upload = whorl_cuda_upload;
  cuda->download = whorl_cuda_download;
  cuda->synchronize = cuda_synchronize;
  cuda->mark = cuda_mark;
  cuda->switch_lanes = cuda_switch_lanes;
  cuda->scan = whorl_cuda_scan;
  if (!start(cuda)) {
    (void)snprintf(reason, reason_size, "%s", cuda->fault_detail);
    cuda_close(cuda);
    return nullptr;
  }
  return cuda;
}
