/* The CUDA launchers. Each kernel set is compiled with them once per precision, inside an unnamed
 * namespace. Threads run along a whole z plane, so accesses coalesce whatever the row length. */
#ifndef WHORL_KERNELS_CUDA_LAUNCH_CUH
#define WHORL_KERNELS_CUDA_LAUNCH_CUH

#include "state.cuh"

#include <algorithm>
#include <math.h>

namespace {

#include "kernel.h"

constexpr int BLOCK = 256;
constexpr int FIELD_DEPTH = 2; /* z planes that one thread of a field kernel computes */

#define LAUNCHER(name) \
  extern "C" void WHORL_JOIN(name, WHORL_VARIANT)(whorl_backend * backend, const void *args, \
                                                  [[maybe_unused]] double *sums)

template <class Args> using SiteFunction = void(const Args *, site);
template <class Args> using FieldFunction = cplx(const Args *, site);
template <class Args> using ItemFunction = void(const Args *, int64_t);

constexpr int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }

template <class... Parameters, class... Arguments>
void launch(whorl_backend *backend, void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
            const Arguments &...arguments) {
  if (grid.x > 0) {
    const cudaLaunchConfig_t config = {grid, block, shared_bytes, enter_device(backend), nullptr, 0};
    cuda_ok(backend, cudaLaunchKernelEx(&config, kernel, arguments...));
  }
}

/* Blocks for a lattice: x covers a plane; y and z, since each is limited to 65535, count groups of planes. */
[[maybe_unused]] dim3 plane_grid(const whorl_lattice &lattice, int depth) {
  const int64_t groups = divide_up(lattice.n[2] - lattice.halo[0] - lattice.halo[1], depth);
  const int64_t rounds = divide_up(groups, 65535);
  return dim3(divide_up(int64_t{lattice.n[0]} * lattice.n[1], BLOCK), divide_up(groups, rounds), rounds);
}

/* Finds this thread's first site; false if it has none. */
INLINE bool thread_site(const whorl_lattice &lattice, int depth, int *i, int *j, int *k) {
  const unsigned place = blockIdx.x * BLOCK + threadIdx.x;
  *j = static_cast<int>(place / static_cast<unsigned>(lattice.n[0]));
  *i = static_cast<int>(place) - *j * lattice.n[0];
  *k = static_cast<int>(blockIdx.z * gridDim.y + blockIdx.y) * depth + lattice.halo[0];
  return *j < lattice.n[1] && *k < lattice.n[2] - lattice.halo[1];
}

template <class Args, SiteFunction<Args> function>
__global__ void __launch_bounds__(BLOCK) each_site(const __grid_constant__ Args a) {
  int i, j, k;
  if (thread_site(a.lattice, 1, &i, &j, &k)) {
    function(&a, site_at(&a.lattice, i, j, k));
  }
}

/* All loads come before the first store, which keeps more of them in flight. */
template <class Args, FieldFunction<Args> function>
__global__ void __launch_bounds__(BLOCK) each_field_site(const __grid_constant__ Args a) {
  int i, j, k;
  if (!thread_site(a.lattice, FIELD_DEPTH, &i, &j, &k)) {
    return;
  }
  const int last = a.lattice.n[2] - a.lattice.halo[1] - 1;
  cplx values[FIELD_DEPTH];
  UNROLL for (int d = 0; d < FIELD_DEPTH; ++d) {
    values[d] = function(&a, site_at(&a.lattice, i, j, int_min(k + d, last)));
  }
  UNROLL for (int d = 0; d < FIELD_DEPTH; ++d) {
    if (k + d <= last) {
      a.out[lattice_index(&a.lattice, i, j, k + d)] = values[d];
    }
  }
}

template <class Args, ItemFunction<Args> function>
__global__ void __launch_bounds__(BLOCK) each_item(const __grid_constant__ Args a) {
  const int64_t item = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  if (item < a.count) {
    function(&a, item);
  }
}

template <int TERMS> __device__ void write_block_sums(const double *sums, double *block_sums) {
  __shared__ double warp_sums[BLOCK / 32][TERMS];
  UNROLL for (int term = 0; term < TERMS; ++term) {
    double sum = sums[term];
    UNROLL for (int lanes = 16; lanes > 0; lanes /= 2) { sum += __shfl_down_sync(~0U, sum, lanes); }
    if (threadIdx.x % 32 == 0) {
      warp_sums[threadIdx.x / 32][term] = sum;
    }
  }
  __syncthreads();
  if (threadIdx.x < TERMS) {
    double sum = 0;
    for (const auto &warp : warp_sums) {
      sum += warp[threadIdx.x];
    }
    block_sums[blockIdx.x * TERMS + threadIdx.x] = sum;
  }
}

template <class Args, int TERMS, void function(const Args *, site, double *)>
__global__ void __launch_bounds__(BLOCK) sum_sites(const __grid_constant__ Args a, double *block_sums) {
  const unsigned nx = a.lattice.n[0], plane = nx * a.lattice.n[1], step = gridDim.x * BLOCK;
  const unsigned first = blockIdx.x * BLOCK + threadIdx.x, place_step = step % plane, k_step = step / plane;
  double sums[TERMS] = {};
  unsigned place = first % plane;
  for (int k = first / plane + a.lattice.halo[0]; k < a.lattice.n[2] - a.lattice.halo[1]; k += k_step) {
    function(&a, site_at(&a.lattice, place % nx, place / nx, k), sums);
    place += place_step;
    if (place >= plane) {
      place -= plane;
      ++k;
    }
  }
  write_block_sums<TERMS>(sums, block_sums);
}

template <class Args, int TERMS, void function(const Args *, int64_t, double *)>
__global__ void __launch_bounds__(BLOCK) sum_items(const __grid_constant__ Args a, double *block_sums) {
  double sums[TERMS] = {};
  for (int64_t item = blockIdx.x * BLOCK + threadIdx.x; item < a.count; item += gridDim.x * BLOCK) {
    function(&a, item, sums);
  }
  write_block_sums<TERMS>(sums, block_sums);
}

template <class Args>
void launch_sum(whorl_backend *backend, void (*kernel)(Args, double *), const Args &a, int64_t count, int terms,
                double *sums) {
  double *block_sums = cuda_of(backend)->block_sums;
  const int blocks = static_cast<int>(std::min<int64_t>(SUM_BLOCKS, divide_up(count, BLOCK)));
  launch(backend, kernel, blocks, BLOCK, 0, a, block_sums);
  backend->synchronize(backend);
  for (int entry = 0; entry < blocks * terms && backend->fault == WHORL_FAULT_NONE; ++entry) {
    sums[entry % terms] += block_sums[entry];
  }
}

#define LAUNCHER_WITH_ARGS(name, statement) \
  LAUNCHER(name) { \
    using Args = name##_args; \
    const Args &a = *static_cast<const Args *>(args); \
    statement; \
  }

#define SITE_KERNEL(name) \
  LAUNCHER_WITH_ARGS(name, launch(backend, each_site<Args, name>, plane_grid(a.lattice, 1), BLOCK, 0, a))
#define FIELD_KERNEL(name) \
  LAUNCHER_WITH_ARGS( \
      name, launch(backend, each_field_site<Args, name>, plane_grid(a.lattice, FIELD_DEPTH), BLOCK, 0, a))
#define ITEM_KERNEL(name) \
  LAUNCHER_WITH_ARGS(name, launch(backend, each_item<Args, name>, divide_up(a.count, BLOCK), BLOCK, 0, a))
#define SITE_SUM_KERNEL(name, terms) \
  LAUNCHER_WITH_ARGS(name, launch_sum(backend, sum_sites<Args, terms, name>, a, a.lattice.count, terms, sums))
#define ITEM_SUM_KERNEL(name, terms) \
  LAUNCHER_WITH_ARGS(name, launch_sum(backend, sum_items<Args, terms, name>, a, a.count, terms, sums))
#define CUSTOM_KERNEL(name)

} // namespace

#endif
