/* The pointwise steps of the iterative solvers. */
#ifndef WHORL_KERNELS_SOLVERS_H
#define WHORL_KERNELS_SOLVERS_H

#include "kernel.h"

INLINE double wide_dot(cplx a, cplx b) { return (double)a.re * b.re + (double)a.im * b.im; }

/* 1 / m, or 0 at a node that is left out. */
INLINE real inverse_mass(real mass) {
  const real kept = mass > 0 ? 1 : 0;
  return real_quotient(kept, mass + (1 - kept));
}

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  uint32_t seed;
  cplx *out;
} white_noise_args;

/* Every M-normal mode gets about the same share. */
INLINE void white_noise(const white_noise_args *a, int64_t i) {
  const int64_t number = i + a->lattice.offset;
  const cplx z = c_make(random_uniform(a->seed, 2 * number), random_uniform(a->seed, 2 * number + 1));
  c_store(a->out, i, c_scale(real_sqrt(inverse_mass(a->mass[i])), z));
}
NODE_KERNEL(white_noise)

enum { DOT_RE, DOT_IM, DOT_X_MASS, DOT_Y_OVER_MASS, DOT_TERMS };

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  const cplx *x, *y;
} dot_fields_args;

/* x^H y, x^H M x and y^H M^-1 y */
INLINE void dot_fields(const dot_fields_args *a, int64_t i, double *sums) {
  const cplx x = c_load(a->x, i), y = c_load(a->y, i);
  sums[DOT_RE] += wide_dot(x, y);
  sums[DOT_IM] += wide_dot(c_make(-x.im, x.re), y);
  sums[DOT_X_MASS] += a->mass[i] * wide_dot(x, x);
  sums[DOT_Y_OVER_MASS] += inverse_mass(a->mass[i]) * wide_dot(y, y);
}
NODE_SUM_KERNEL(dot_fields, DOT_TERMS)

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  double momentum, step, shift;
  const cplx *x, *b, *product; /* the last is K x */
  cplx *previous;              /* receives the next x */
} chebyshev_step_args;

INLINE void chebyshev_step(const chebyshev_step_args *a, int64_t i) {
  const real momentum = (real)a->momentum, step = (real)a->step;
  const cplx defect = c_scale(step * inverse_mass(a->mass[i]), c_sub(c_load(a->b, i), c_load(a->product, i)));
  const cplx x = c_load(a->x, i), moved = c_scale(momentum, c_sub(x, c_load(a->previous, i)));
  c_store(a->previous, i, c_add(x, c_add(moved, c_sub(defect, c_scale(step * (real)a->shift, x)))));
}
NODE_KERNEL(chebyshev_step)

#endif
