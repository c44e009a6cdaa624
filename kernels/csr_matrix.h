/* A complex CSR matrix on a device. */
#ifndef WHORL_KERNELS_CSR_MATRIX_H
#define WHORL_KERNELS_CSR_MATRIX_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int64_t rows, entries;
  bool wide; /* 64-bit indices */
  void *offsets, *columns, *values;
  /* What a back end keeps between products, set by the first. */
  void *plan;
  void (*destroy_plan)(void *plan);
} csr_matrix;

#endif
