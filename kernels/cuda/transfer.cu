/* Copies between ordinary host memory and the device. One cudaMemcpy is bound by a single thread's
 * copy into pinned memory, so several threads each feed the bus through two small pinned slots. */
#include "state.cuh"

#include <algorithm>
#include <cstring>
#include <omp.h>

namespace {

constexpr size_t CHUNK = size_t{2} << 20U, PAGE = 4096;

bool prepare_slots(cuda_backend *cuda) {
  for (cudaEvent_t &event : cuda->slot_done) {
    if (!event && !cuda_ok(cuda, cudaEventCreateWithFlags(&event, cudaEventDisableTiming))) {
      return false;
    }
  }
  return cuda->staging || cuda_ok(cuda, cudaMallocHost(&cuda->staging, TRANSFER_SLOTS * CHUNK));
}

/* One thread's share: chunks thread, thread + threads, ... Each turn starts one chunk and finishes
 * the one before, so that the host copy of one overlaps the bus transfer of the other. */
cudaError_t move_share(cuda_backend *cuda, char *to, const char *from, size_t bytes, cudaMemcpyKind kind) {
  const bool up = kind == cudaMemcpyHostToDevice;
  const size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
  const size_t turns = std::max<size_t>(bytes / (threads * CHUNK) + 1, std::min<size_t>(4, bytes / CHUNK / 2));
  const size_t chunk = (bytes / (threads * turns) / PAGE + 1) * PAGE, stride = threads * chunk;
  cudaError_t error = cudaSetDevice(cuda->ordinal);
  const auto note = [&](cudaError_t result) { error = error == cudaSuccess ? result : error; };
  size_t slot = 2 * thread;
  for (size_t start = thread * chunk; start < bytes + stride; start += stride, slot ^= 1U) {
    if (start < bytes) {
      char *pinned = cuda->staging + slot * CHUNK;
      const size_t size = std::min(chunk, bytes - start);
      if (up) {
        memcpy(pinned, from + start, size);
      }
      note(cudaMemcpyAsync(up ? to + start : pinned, up ? pinned : from + start, size, kind, stream_of(cuda)));
      note(cudaEventRecord(cuda->slot_done[slot], stream_of(cuda)));
    }
    if (start >= stride) {
      const size_t before = start - stride;
      note(cudaEventSynchronize(cuda->slot_done[slot ^ 1U]));
      if (!up) {
        memcpy(to + before, cuda->staging + (slot ^ 1U) * CHUNK, std::min(chunk, bytes - before));
      }
    }
  }
  return error;
}

void move(whorl_backend *backend, void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  cudaStream_t stream = enter_device(backend);
  if (bytes < 2 * CHUNK) {
    cuda_ok(backend, cudaMemcpyAsync(to, from, bytes, kind, stream));
    cuda_ok(backend, cudaStreamSynchronize(stream));
    return;
  }
  if (!prepare_slots(cuda_of(backend))) {
    return;
  }
  int error = cudaSuccess;
#pragma omp parallel num_threads(whorl_helper_threads()) reduction(max : error)
  error = move_share(cuda_of(backend), static_cast<char *>(to), static_cast<const char *>(from), bytes, kind);
  cuda_ok(backend, static_cast<cudaError_t>(error));
}

} // namespace

void whorl_cuda_upload(whorl_backend *backend, void *device, const void *host, size_t bytes) {
  move(backend, device, host, bytes, cudaMemcpyHostToDevice);
}

void whorl_cuda_download(whorl_backend *backend, void *host, const void *device, size_t bytes) {
  move(backend, host, device, bytes, cudaMemcpyDeviceToHost);
}
