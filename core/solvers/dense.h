/* The solvers' small dense problems. Matrices are stored by columns. After an error nothing is done. */
#ifndef WHORL_SOLVERS_DENSE_H
#define WHORL_SOLVERS_DENSE_H

#include <complex.h>

#include "base/context.h"
#include "sets/block.h"

typedef double complex whorl_complex;

/* Inverts a Hermitian matrix that is positive semi-definite, once its diagonal is raised by that fraction. */
void whorl_dense_invert(whorl_context *context, int n, whorl_complex *matrix, double raise);

/* at[column][row] */
typedef struct {
  whorl_complex at[MOST_BASIS][MOST_BASIS];
} whorl_matrix;

/* The pencil (A, M) on the span of `size` vectors. */
typedef struct {
  int size;
  whorl_matrix a, m;
  /* Set by whorl_rayleigh_ritz(): the new vectors in terms of the old. */
  whorl_matrix combination;
  int modes;                 /* the first are Ritz vectors */
  double values[MOST_BASIS]; /* theirs, ascending */
  double growth;             /* by how much the combination may magnify rounding errors in the pencil */
  whorl_matrix scratch[3];
} whorl_pencil;

/* Replaces the vectors by up to `wanted` Ritz vectors, followed by the directions in which the old vectors
 * listed in `moved` differ from those; all are M-orthonormal. A vector that would take the growth past
 * `most_growth` is not used, and earlier ones have precedence. */
void whorl_rayleigh_ritz(whorl_context *context, whorl_pencil *pencil, int wanted, const int *moved,
                         int moved_count, double most_growth);

#endif
