#include "solvers/dense.h"

#include <lapacke.h>
#include <string.h>

static bool lapack_ok(whorl_context *context, lapack_int info) {
  if (info != 0) {
    whorl_fail(
        context, WHORL_INVALID_INPUT,
        "The solver broke down (LAPACK status %d): the operator's values span too wide a range. Check the "
        "strength and the potential, or use double precision.",
        (int)info);
  }
  return whorl_ok(context);
}

void whorl_dense_invert(whorl_context *context, int n, whorl_complex *matrix, double raise) {
  if (!whorl_ok(context)) {
    return;
  }
  for (int i = 0; i < n; ++i) {
    const double diagonal = creal(matrix[i * n + i]);
    matrix[i * n + i] = diagonal == 0 ? 1 : diagonal * (1 + raise);
  }
  if (lapack_ok(context, LAPACKE_zpotrf(LAPACK_COL_MAJOR, 'L', n, matrix, n))) {
    lapack_ok(context, LAPACKE_zpotri(LAPACK_COL_MAJOR, 'L', n, matrix, n));
  }
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < column; ++row) {
      matrix[column * n + row] = conj(matrix[row * n + column]);
    }
  }
}

/* x^H y */
static whorl_complex dot(const whorl_complex *x, const whorl_complex *y, int n) {
  double re = 0, im = 0;
  for (int i = 0; i < n; ++i) {
    re += creal(x[i]) * creal(y[i]) + cimag(x[i]) * cimag(y[i]);
    im += creal(x[i]) * cimag(y[i]) - cimag(x[i]) * creal(y[i]);
  }
  return re + im * I;
}

/* y += factor x */
static void add_multiple(whorl_complex factor, const whorl_complex *x, whorl_complex *y, int n) {
  for (int i = 0; i < n; ++i) {
    y[i] += factor * x[i];
  }
}

/* out = the sum of weights[j] columns[j] */
static void combine(whorl_complex (*columns)[MOST_BASIS], const whorl_complex *weights, int count, int n,
                    whorl_complex *out) {
  memset(out, 0, sizeof *out * n);
  for (int j = 0; j < count; ++j) {
    add_multiple(weights[j], columns[j], out, n);
  }
}

/* form = basis^H form basis, from n x n to count x count. */
static void project(whorl_matrix *form, int n, const whorl_matrix *basis, int count, whorl_matrix *scratch) {
  for (int j = 0; j < count; ++j) {
    combine(form->at, basis->at[j], n, n, scratch->at[j]);
  }
  for (int j = 0; j < count; ++j) {
    for (int i = 0; i <= j; ++i) {
      form->at[j][i] = dot(basis->at[i], scratch->at[j], n);
      form->at[i][j] = conj(form->at[j][i]);
    }
  }
}

/* Gram-Schmidt on coefficients. Writes an M-orthonormal basis and M times it, and returns its size. */
static int orthonormalise(whorl_pencil *pencil, double most_growth, whorl_matrix *basis,
                          whorl_matrix *weighted) {
  const int n = pencil->size;
  int rank = 0;
  pencil->growth = 1;
  for (int j = 0; j < n; ++j) {
    whorl_complex *v = basis->at[rank], *mv = weighted->at[rank];
    memset(v, 0, sizeof *v * n);
    v[j] = 1;
    for (int step = 0; step < 2 * rank; ++step) {
      add_multiple(-dot(weighted->at[step % rank], v, j + 1), basis->at[step % rank], v, j);
    }
    combine(pencil->m.at, v, j + 1, n, mv);
    double parts = 0;
    for (int i = 0; i <= j; ++i) {
      parts += creal(v[i] * conj(v[i])) * creal(pencil->m.at[i][i]);
    }
    const double norm2 = creal(dot(v, mv, n));
    if (norm2 * most_growth > parts) {
      pencil->growth = fmax(pencil->growth, parts / norm2);
      for (int i = 0; i < n; ++i) {
        v[i] /= sqrt(norm2);
        mv[i] /= sqrt(norm2);
      }
      ++rank;
    }
  }
  return rank;
}

/* The directions are found among the other Ritz vectors by a QR factorisation, which is stable however
 * small the step was. */
void whorl_rayleigh_ritz(whorl_context *context, whorl_pencil *pencil, int wanted, const int *moved,
                         int moved_count, double most_growth) {
  if (!whorl_ok(context)) {
    return;
  }
  const int n = pencil->size;
  whorl_matrix *basis = &pencil->scratch[0], *ritz = &pencil->scratch[1], *work = &pencil->scratch[2];
  const int rank = orthonormalise(pencil, most_growth, basis, work);
  memcpy(ritz->at, pencil->a.at, sizeof ritz->at[0] * n);
  project(ritz, n, basis, rank, work);
  if (!lapack_ok(context, rank > 0 ? LAPACKE_zheev(LAPACK_COL_MAJOR, 'V', 'L', rank, ritz->at[0], MOST_BASIS,
                                                   pencil->values)
                                   : -1)) {
    return;
  }
  whorl_matrix *vectors = &pencil->combination;
  for (int j = 0; j < rank; ++j) {
    combine(basis->at, ritz->at[j], rank, n, vectors->at[j]);
  }
  const int modes = pencil->modes = int_min(wanted, rank), others = rank - modes;
  const int directions = int_min(moved_count, others);
  if (directions > 0) {
    for (int j = 0; j < directions; ++j) {
      for (int i = 0; i < others; ++i) {
        work->at[j][i] = dot(vectors->at[modes + i], pencil->m.at[moved[j]], n);
      }
    }
    whorl_complex reflectors[MOST_BASIS];
    lapack_ok(context,
              LAPACKE_zgeqrf(LAPACK_COL_MAJOR, others, directions, work->at[0], MOST_BASIS, reflectors));
    lapack_ok(context, LAPACKE_zungqr(LAPACK_COL_MAJOR, others, directions, directions, work->at[0], MOST_BASIS,
                                      reflectors));
    for (int j = 0; j < directions; ++j) {
      combine(vectors->at + modes, work->at[j], others, n, basis->at[j]);
    }
    memcpy(vectors->at + modes, basis->at, sizeof basis->at[0] * directions);
  }
  pencil->size = modes + directions;
  project(&pencil->a, n, vectors, pencil->size, work);
  project(&pencil->m, n, vectors, pencil->size, work);
}
