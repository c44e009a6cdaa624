/* Copies the matrices of a block's points to shared memory, in the order in which they lie in global
 * memory and without passing through registers. Every copy is in flight at once. */
#ifndef WHORL_KERNELS_CUDA_STAGING_CUH
#define WHORL_KERNELS_CUDA_STAGING_CUH

#include "divisor.cuh"

#include <cuda_pipeline_primitives.h>

namespace {

constexpr int PACK = 16 / sizeof(real);
constexpr int SHARED_REALS = 48 * 1024 / sizeof(real);

struct alignas(16) Pack {
  real value[PACK];
};

template <bool COMPLEX> __device__ cplx shared_number(const real *place) {
  if constexpr (COMPLEX) {
    return *reinterpret_cast<const cplx *>(place);
  } else {
    return c_make(*place, 0);
  }
}

/* Counts through the entries of many matrices, along rows or columns, whichever lie closer. */
struct EntryOrder {
  bool down_columns, contiguous;
  Divisor line, lines;

  EntryOrder(const matrix_batch &m, int width)
      : down_columns(m.columns == 1 ||
                     (m.rows > 1 && !m.symmetric && std::abs(m.row_stride) < std::abs(m.column_stride))),
        line(down_columns ? m.rows : m.columns), lines(down_columns ? m.columns : m.rows) {
    const int64_t along = down_columns ? m.row_stride : m.column_stride;
    const int64_t across = down_columns ? m.column_stride : m.row_stride, reals = int64_t{line.value} * width;
    contiguous = !m.symmetric && (line.value == 1 || along == width) && (lines.value == 1 || across == reals) &&
                 (m.point_stride == reals * lines.value || m.point_stride == 0);
  }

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

template <bool COMPLEX> __device__ void stage_number(real *to, const real *from) {
  UNROLL for (int part = 0; part <= COMPLEX; ++part) {
    __pipeline_memcpy_async(to + part, from + part, sizeof(real));
  }
}

/* Entry by entry: any layout to any other. Contiguous matrices spare the 64-bit products of their strides. */
template <bool COMPLEX>
__device__ void stage_entries(const matrix_batch &m, const EntryOrder &order, int64_t first, int points,
                              real *to, SharedStrides strides) {
  const real *from = m.data + first * m.point_stride;
  const unsigned count = order.count(points);
  if (order.contiguous && m.point_stride) {
    const unsigned along = order.down_columns ? strides.row : strides.column;
    const unsigned across = order.down_columns ? strides.column : strides.row;
    const unsigned line_gap = across - order.line.value * along,
                   point_gap = strides.point - order.lines.value * across;
    _Pragma("unroll 4") for (unsigned index = threadIdx.x; index < count; index += blockDim.x) {
      const unsigned line = order.line.quotient(index);
      stage_number<COMPLEX>(to + (index * along + line * line_gap + order.lines.quotient(line) * point_gap),
                            from + index * (1 + COMPLEX));
    }
    return;
  }
  _Pragma("unroll 1") for (unsigned index = threadIdx.x; index < count; index += blockDim.x) {
    int row, column;
    const int point = order.locate(index, row, column);
    stage_number<COMPLEX>(to + point * strides.point + row * strides.row + column * strides.column,
                          from + point * m.point_stride + entry_offset(&m, row, column));
  }
}

/* In packs of 16 bytes, leaving one free after each `line` of them. Returns where the first number went:
 * as far past `to` as `from` is past a pack's start. */
__device__ real *stage_packs(const real *from, int count, const Divisor &line, real *to) {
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
