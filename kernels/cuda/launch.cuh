/* The CUDA launchers. Each kernel set is compiled with them once per precision, inside an unnamed
 * namespace. */
#ifndef WHORL_KERNELS_CUDA_LAUNCH_CUH
#define WHORL_KERNELS_CUDA_LAUNCH_CUH

#include "state.cuh"

#include <algorithm>
#include <math.h>

namespace {

#include "kernel.h"

constexpr int BLOCK = 256;
/* A block of a field kernel computes a brick, so that most neighbours come from registers or its own cache. */
constexpr int FIELD_WIDTH = 32, FIELD_HEIGHT = BLOCK / FIELD_WIDTH, FIELD_DEPTH = 2;
constexpr int FIELD_BLOCKS_AT_ONCE = sizeof(real) == 4 ? 4 : 2; /* limits the registers */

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
[[maybe_unused]] dim3 plane_grid(const whorl_lattice &lattice, int64_t blocks_in_plane, int depth) {
  if (lattice_visited(&lattice) == 0) {
    return dim3(0);
  }
  const int64_t groups = divide_up(lattice_span(&lattice, 2), depth);
  const int64_t rounds = divide_up(groups, 65535);
  return dim3(blocks_in_plane, divide_up(groups, rounds), rounds);
}

INLINE int block_plane(const whorl_lattice &lattice, int depth) {
  return static_cast<int>(blockIdx.z * gridDim.y + blockIdx.y) * depth + lattice.low[2];
}

/* Threads run along a whole z plane, so accesses coalesce whatever the row length. */
template <class Args, SiteFunction<Args> function>
__global__ void __launch_bounds__(BLOCK) each_site(const __grid_constant__ Args a) {
  const unsigned place = blockIdx.x * BLOCK + threadIdx.x, nx = a.lattice.n[0];
  const int j = static_cast<int>(place / nx) + a.lattice.low[1], k = block_plane(a.lattice, 1);
  if (j < a.lattice.high[1] && k < a.lattice.high[2]) {
    function(&a, site_at(&a.lattice, static_cast<int>(place % nx), j, k));
  }
}

template <class Args> void launch_sites(whorl_backend *backend, void (*kernel)(Args), const Args &a) {
  const int64_t blocks = divide_up(int64_t{a.lattice.n[0]} * lattice_span(&a.lattice, 1), BLOCK);
  launch(backend, kernel, plane_grid(a.lattice, blocks, 1), BLOCK, 0, a);
}

/* The site `planes` above `first`, away from both ends of z: the compiler sees which loads sites share. */
INLINE site site_above(site first, int64_t stride, int planes) {
  site s = first;
  s.at[2] += planes;
  s.index += planes * stride;
  FOR_AXES(axis) {
    s.up[axis] = axis == 2 ? first.index + (planes + 1) * stride : first.up[axis] + planes * stride;
    s.down[axis] = axis == 2 ? first.index + (planes - 1) * stride : first.down[axis] + planes * stride;
  }
  s.has_up[2] = s.has_down[2] = true;
  s.at_seam[2] = false;
  return s;
}

/* All loads come before the first store, which keeps more of them in flight. */
template <class Args, FieldFunction<Args> function>
__global__ void __launch_bounds__(BLOCK, FIELD_BLOCKS_AT_ONCE)
    each_field_site(const __grid_constant__ Args a, unsigned bricks_in_row) {
  const int i = static_cast<int>(blockIdx.x % bricks_in_row * blockDim.x + threadIdx.x);
  const int j = static_cast<int>(blockIdx.x / bricks_in_row * blockDim.y + threadIdx.y) + a.lattice.low[1];
  const int k = block_plane(a.lattice, FIELD_DEPTH);
  if (i >= a.lattice.n[0] || j >= a.lattice.high[1]) {
    return;
  }
  const int end = a.lattice.high[2];
  if (k > 0 && k + FIELD_DEPTH < end) {
    const site first = site_at(&a.lattice, i, j, k);
    const int64_t stride = lattice_stride(&a.lattice, 2);
    cplx values[FIELD_DEPTH];
    UNROLL for (int d = 0; d < FIELD_DEPTH; ++d) { values[d] = function(&a, site_above(first, stride, d)); }
    UNROLL for (int d = 0; d < FIELD_DEPTH; ++d) { a.out[first.index + d * stride] = values[d]; }
    return;
  }
#pragma unroll 1
  for (int plane = k; plane < int_min(k + FIELD_DEPTH, end); ++plane) {
    const site s = site_at(&a.lattice, i, j, plane);
    a.out[s.index] = function(&a, s);
  }
}

template <class Args> void launch_field(whorl_backend *backend, void (*kernel)(Args, unsigned), const Args &a) {
  const int n[2] = {a.lattice.n[0], std::max(1, lattice_span(&a.lattice, 1))};
  dim3 block(FIELD_WIDTH, FIELD_HEIGHT);
  while (block.y >= 2U * n[1]) {
    block = dim3(block.x * 2, block.y / 2);
  }
  const auto in_row = static_cast<unsigned>(divide_up(n[0], block.x));
  launch(backend, kernel, plane_grid(a.lattice, in_row * divide_up(n[1], block.y), FIELD_DEPTH), block, 0, a,
         in_row);
}

/* On a small lattice a pass is shorter than a launch, so one launch makes them all, with at most one block
 * a multiprocessor and a barrier in between. */
constexpr int REPEAT_BLOCK = sizeof(real) == 4 ? 1024 : 512, MOST_SITES_A_THREAD = 4;

template <class Args, FieldFunction<Args> function> __device__ void store_field_site(const Args *a, site s) {
  a->out[s.index] = function(a, s);
}

/* Waits until the count of arrivals reaches `goal`. Cooperative groups have this too, but their header
 * quadruples the time that a kernel set takes to compile. */
INLINE void wait_for_all_blocks(unsigned *arrivals, unsigned goal) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrivals, 1);
    while (static_cast<int>(*static_cast<volatile unsigned *>(arrivals) - goal) < 0) {
    }
    __threadfence();
  }
  __syncthreads();
}

template <class Args, SiteFunction<Args> function, void next(Args *)>
__global__ void __launch_bounds__(REPEAT_BLOCK, 1) repeat_sites(Args a, unsigned *arrivals, unsigned goal) {
  const unsigned nx = a.lattice.n[0], plane = nx * a.lattice.n[1];
  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x, end = a.lattice.count;
  for (int left = a.repeats; left > 0; --left, next(&a)) {
    for (unsigned index = first; index < end; index += gridDim.x * blockDim.x) {
      function(&a, site_at(&a.lattice, index % nx, index % plane / nx, index / plane));
    }
    if (gridDim.x == 1) {
      __syncthreads();
    } else if (left > 1) {
      wait_for_all_blocks(arrivals, goal += gridDim.x);
    }
  }
}

template <class Args, class OnePass>
void launch_repeats(whorl_backend *backend, void (*kernel)(Args, unsigned *, unsigned), void next(Args *),
                    Args a, OnePass one_pass) {
  cuda_backend *cuda = cuda_of(backend);
  const int64_t count = a.lattice.count, multiprocessors = cuda->multiprocessors;
  if (a.repeats < 2 || a.lattice.spread || count == 0 ||
      count > multiprocessors * REPEAT_BLOCK * MOST_SITES_A_THREAD) {
    for (; a.repeats > 0; --a.repeats, next(&a)) {
      one_pass(a);
    }
    return;
  }
  const int64_t blocks = count <= REPEAT_BLOCK ? 1 : std::min(multiprocessors, divide_up(count, BLOCK));
  const int64_t threads =
      divide_up(divide_up(count, blocks * divide_up(count, blocks * REPEAT_BLOCK)), 32) * 32;
  cudaLaunchAttribute together = {};
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = blocks > 1;
  const cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), 0, enter_device(backend), &together, 1};
  if (cuda_ok(backend, cudaLaunchKernelEx(&config, kernel, a, cuda->arrivals, cuda->arrived)) && blocks > 1) {
    cuda->arrived += static_cast<unsigned>(blocks * (a.repeats - 1));
  }
}

template <class Args, ItemFunction<Args> function>
__global__ void __launch_bounds__(BLOCK)
    each_item(const __grid_constant__ Args a, int64_t start, int64_t count) {
  const int64_t item = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  if (item < count) {
    function(&a, start + item);
  }
}

template <class Args>
void launch_items(whorl_backend *backend, void (*kernel)(Args, int64_t, int64_t), const Args &a, int64_t start,
                  int64_t count) {
  launch(backend, kernel, divide_up(count, BLOCK), BLOCK, 0, a, start, count);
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
  const unsigned nx = a.lattice.n[0], plane = nx * lattice_span(&a.lattice, 1), step = gridDim.x * BLOCK;
  const unsigned first = blockIdx.x * BLOCK + threadIdx.x, place_step = step % plane, k_step = step / plane;
  double sums[TERMS] = {};
  unsigned place = first % plane;
  for (int k = first / plane + a.lattice.low[2]; k < a.lattice.high[2]; k += k_step) {
    function(&a, site_at(&a.lattice, place % nx, place / nx + a.lattice.low[1], k), sums);
    place += place_step;
    if (place >= plane) {
      place -= plane;
      ++k;
    }
  }
  write_block_sums<TERMS>(sums, block_sums);
}

template <class Args, int TERMS, void function(const Args *, int64_t, double *)>
__global__ void __launch_bounds__(BLOCK) sum_nodes(const __grid_constant__ Args a, double *block_sums) {
  double sums[TERMS] = {};
  const int64_t start = lattice_start(&a.lattice), end = start + lattice_visited(&a.lattice);
  for (int64_t node = start + blockIdx.x * BLOCK + threadIdx.x; node < end; node += gridDim.x * BLOCK) {
    function(&a, node, sums);
  }
  write_block_sums<TERMS>(sums, block_sums);
}

template <class Args>
void launch_sum(whorl_backend *backend, void (*kernel)(Args, double *), const Args &a, int terms,
                double *sums) {
  double *block_sums = cuda_of(backend)->block_sums;
  const int blocks =
      static_cast<int>(std::min<int64_t>(SUM_BLOCKS, divide_up(lattice_visited(&a.lattice), BLOCK)));
  launch(backend, kernel, blocks, BLOCK, 0, a, block_sums);
  backend->synchronize(backend);
  for (int entry = 0; entry < blocks * terms && backend->fault == WHORL_FAULT_NONE; ++entry) {
    sums[entry % terms] += block_sums[entry];
  }
}

#define LAUNCHER_WITH_ARGS(name, ...) \
  LAUNCHER(name) { \
    using Args = name##_args; \
    const Args &a = *static_cast<const Args *>(args); \
    __VA_ARGS__; \
  }

#define SITE_KERNEL(name) LAUNCHER_WITH_ARGS(name, launch_sites(backend, each_site<Args, name>, a))
#define FIELD_KERNEL(name) LAUNCHER_WITH_ARGS(name, launch_field(backend, each_field_site<Args, name>, a))
#define REPEATED_SITE_KERNEL(name) \
  LAUNCHER_WITH_ARGS( \
      name, launch_repeats(backend, repeat_sites<Args, name, name##_next>, name##_next, a, \
                           [&](const Args &pass) { launch_sites(backend, each_site<Args, name>, pass); }))
#define REPEATED_FIELD_KERNEL(name) \
  LAUNCHER_WITH_ARGS( \
      name, \
      launch_repeats(backend, repeat_sites<Args, store_field_site<Args, name>, name##_next>, name##_next, a, \
                     [&](const Args &pass) { launch_field(backend, each_field_site<Args, name>, pass); }))
#define ITEM_KERNEL(name) LAUNCHER_WITH_ARGS(name, launch_items(backend, each_item<Args, name>, a, 0, a.count))
#define NODE_KERNEL(name) \
  LAUNCHER_WITH_ARGS(name, launch_items(backend, each_item<Args, name>, a, lattice_start(&a.lattice), \
                                        lattice_visited(&a.lattice)))
#define SITE_SUM_KERNEL(name, terms) \
  LAUNCHER_WITH_ARGS(name, launch_sum(backend, sum_sites<Args, terms, name>, a, terms, sums))
#define NODE_SUM_KERNEL(name, terms) \
  LAUNCHER_WITH_ARGS(name, launch_sum(backend, sum_nodes<Args, terms, name>, a, terms, sums))
#define CUSTOM_KERNEL(name)

} // namespace

#endif
