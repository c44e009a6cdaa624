/* Copies the matrices of a block's points to shared memory, in the order in which they lie in global
 * memory and without passing through registers. Every copy is in flight at once. */
#ifndef WHORL_KERNELS_CUDA_STAGING_CUH
#define WHORL_KERNELS_CUDA_STAGING_CUH

#include "divisor.cuh"

#include <cuda_pipeline_primitives.h>

namespace {

constexpr int PACK = 16 / sizeof(real);
constexpr int SHARED_REALS = 48 * 1024 / sizeof(real);

template <bool COMPLEX> __device__ cplx shared_number(const real *place) {
  if constexpr (COMPLEX) {
    return *reinterpret_cast<const cplx *>(place);
  } else {
    return c_make(*place, 0);
  }
}

/* Counts through the entries of many matrices, along rows or columns, whichever lie closer. */
struct EntryOrder {
  bool down_columns;
  Divisor line, lines;

  explicit EntryOrder(const matrix_batch &m)
      : down_columns(m.columns == 1 ||
                     (m.rows > 1 && !m.symmetric && std::abs(m.row_stride) < std::abs(m.column_stride))),
        line(down_columns ? m.rows : m.columns), lines(down_columns ? m.columns : m.rows) {}

  __device__ int count(int points) const { return points * static_cast<int>(line.value * lines.value); }
  /* Returns the point. */
  __device__ int locate(unsigned index, int &row, int &column) const {
    const int inner = static_cast<int>(line.split(index)), outer = static_cast<int>(lines.split(index));
    row = down_columns ? inner : outer;
    column = down_columns ? outer : inner;
    return static_cast<int>(index);
  }
};

/* In reals. */
struct SharedStrides {
  int point, row, column;
};

/* Entry by entry: any layout to any other. */
template <bool COMPLEX>
__device__ void stage_entries(const matrix_batch &m, const EntryOrder &order, int64_t first, int points,
                              real *to, SharedStrides strides) {
  const real *from = m.data + first * m.point_stride;
  _Pragma("unroll 1") for (int index = threadIdx.x; index < order.count(points); index += blockDim.x) {
    int row, column;
    const int point = order.locate(index, row, column);
    UNROLL for (int part = 0; part <= COMPLEX; ++part) {
      __pipeline_memcpy_async(to + point * strides.point + row * strides.row + column * strides.column + part,
                              from + point * m.point_stride + entry_offset(&m, row, column) + part,
                              sizeof(real));
    }
  }
}

/* In packs of 16 bytes, leaving one free after each `line` of them. Returns where the first number went:
 * as far past `to` as `from` is past a pack's start. */
[[maybe_unused]] __device__ real *stage_packs(const real *from, int count, const Divisor &line, real *to) {
  const int lead = static_cast<int>(reinterpret_cast<uintptr_t>(from) / sizeof(real) % PACK);
  const int first = lead > 0, last = (lead + count) / PACK;
  for (int pack = first + threadIdx.x; pack < last; pack += blockDim.x) {
    __pipeline_memcpy_async(to + (pack + line.quotient(pack)) * PACK, from + (pack * PACK - lead), 16);
  }
  const int thread = threadIdx.x,
            place = thread < first * PACK ? thread : (max(first, last) - first) * PACK + thread;
  if (place >= lead && place < lead + count) { /* in a partial pack at either end */
    __pipeline_memcpy_async(to + place, from + (place - lead), sizeof(real));
  }
  return to + lead;
}

__device__ void await_staging() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

} // namespace

#endif
