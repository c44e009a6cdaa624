/* Brings a small block of a strided array into contiguous memory, where loops over it vectorise
 * whatever the length of its rows. */
#ifndef WHORL_KERNELS_CPU_BLOCKS_H
#define WHORL_KERNELS_CPU_BLOCKS_H

#include "prelude.h"

#include <string.h>

enum { BLOCK_REALS = 8192 / sizeof(real) };
/* How far ahead to prefetch: a page, since the processor's own prefetching stops at the end of each. */
enum { AHEAD = 4096 / sizeof(real) };

INLINE void prefetch(const real *x, int count) {
  for (int i = 0; i < count; i += 64 / sizeof(real)) {
    __builtin_prefetch(x + i);
  }
}

INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }

typedef struct {
  int columns, rows;
  int64_t column_stride, row_stride;
} block_shape;

/* Remembers its source, so that a repeated block is gathered once. Set `source` to NULL first. */
typedef struct {
  _Alignas(64) real values[BLOCK_REALS];
  const real *source;
  int size;
} block_buffer;

INLINE bool block_is_contiguous(block_shape shape) {
  return (shape.columns == 1 || shape.column_stride == 1) &&
         (shape.rows == 1 || shape.row_stride == shape.columns);
}

INLINE void gather_rows(real *restrict to, const real *restrict from, block_shape shape) {
  for (int row = 0; row < shape.rows; ++row) {
    for (int column = 0; column < shape.columns; ++column) {
      to[row * shape.columns + column] = from[row * shape.row_stride + column * shape.column_stride];
    }
  }
}

static void gather_strided(real *to, const real *from, block_shape shape) {
  const int size = shape.rows * shape.columns;
  shape.rows = shape.row_stride == 0 ? 1 : shape.rows;
  const bool spreads = shape.column_stride == 0 && shape.row_stride == 1;
  if (spreads && shape.columns == 2) { /* one number for each complex entry or vector */
    gather_rows(to, from, (block_shape){2, shape.rows, 0, 1});
  } else if (spreads && shape.columns == 3) {
    gather_rows(to, from, (block_shape){3, shape.rows, 0, 1});
  } else if (shape.column_stride == 0) {
    gather_rows(to, from, (block_shape){shape.columns, shape.rows, 0, shape.row_stride});
  } else {
    gather_rows(to, from, shape);
  }
  for (int filled = shape.rows * shape.columns; filled < size; filled *= 2) {
    memcpy(to + filled, to, int_min(filled, size - filled) * sizeof(real));
  }
}

/* The blocks read through one buffer differ only in their start, and in being cut short. */
INLINE const real *gather_block(block_buffer *buffer, const real *from, block_shape shape) {
  if (block_is_contiguous(shape)) {
    return from;
  }
  if (buffer->source != from || buffer->size < shape.rows * shape.columns) {
    gather_strided(buffer->values, from, shape);
    buffer->source = from;
    buffer->size = shape.rows * shape.columns;
  }
  return buffer->values;
}

#endif
