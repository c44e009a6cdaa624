/* A batch of small matrices, real or complex, one at each point. A vector is a matrix of one column. */
#ifndef WHORL_KERNELS_MATRICES_H
#define WHORL_KERNELS_MATRICES_H

#include "prelude.h"

/* Strides count reals. A matrix that all points share has a point_stride of 0. */
typedef struct {
  real *data;
  int rows, columns;
  int64_t point_stride, row_stride, column_stride;
  bool conjugate;
  bool symmetric; /* 3 x 3, stored as xx, yy, zz, xy, yz, xz, column_stride apart */
} matrix_batch;

INLINE int64_t entry_offset(const matrix_batch *m, int row, int column) {
  if (m->symmetric) {
    return m->column_stride * (row == column ? row : row + column == 1 ? 3 : 7 - row - column);
  }
  return row * m->row_stride + column * m->column_stride;
}

HOST_INLINE matrix_batch transposed(matrix_batch m) {
  const matrix_batch turned = {m.data,          m.columns,    m.rows,      m.point_stride,
                               m.column_stride, m.row_stride, m.conjugate, false};
  return m.symmetric ? m : turned;
}

/* Pass `is_complex` as a constant, here and in every function that takes it. */
INLINE cplx number_at(bool is_complex, const real *place) {
  return c_make(place[0], is_complex ? place[1] : 0);
}

INLINE void put_number(bool is_complex, real *place, cplx z) {
  place[0] = z.re;
  if (is_complex) {
    place[1] = z.im;
  }
}

#endif
