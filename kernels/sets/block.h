/* Inner products and linear combinations of a block of complex fields. These are tall, thin matrix products
 * that BLAS does badly: the columns lie apart, the sums need double precision and the result is in place. */
#ifndef WHORL_KERNELS_BLOCK_H
#define WHORL_KERNELS_BLOCK_H

#include "kernel.h"

enum { MOST_BLOCK = 40, MOST_BASIS = 3 * MOST_BLOCK };

/* Adds basis_i^H M v_j to m[j][i] and basis_i^H products_j to a[j][i], where v are the last `columns` of the
 * basis. The results are on the host, with MOST_BASIS complex numbers a column. */
typedef struct {
  int64_t count;
  const real *mass;
  int size, columns;
  const cplx *basis[MOST_BASIS], *products[MOST_BLOCK];
  double *m, *a;
} block_gram_args;
CUSTOM_KERNEL(block_gram)

/* The four sums for one entry: re and im for M, then for A. */
enum { GRAM_TERMS = 4 };

/* out_j = the sum of weights[j][i] basis_i. The fields of `out` may be those of the basis. The weights are on
 * the host, laid out as above. */
typedef struct {
  int64_t count;
  int size, columns;
  const cplx *basis[MOST_BASIS];
  cplx *out[2 * MOST_BLOCK];
  const double *weights;
} block_combine_args;
CUSTOM_KERNEL(block_combine)

/* For the launchers, on the host. */
static inline __attribute__((unused)) void add_gram_terms(const block_gram_args *a, int row, int column,
                                                          const double *terms) {
  const int at = 2 * (column * MOST_BASIS + row);
  a->m[at] += terms[0];
  a->m[at + 1] += terms[1];
  a->a[at] += terms[2];
  a->a[at + 1] += terms[3];
}

/* Writes the weights as table[i * width + j], with zeros past the last column. */
static inline __attribute__((unused)) void pack_weights(const block_combine_args *a, int width, cplx *table) {
  for (int entry = 0; entry < a->size * width; ++entry) {
    const int column = entry % width, at = 2 * (column * MOST_BASIS + entry / width);
    table[entry].re = column < a->columns ? (real)a->weights[at] : 0;
    table[entry].im = column < a->columns ? (real)a->weights[at + 1] : 0;
  }
}

#endif
