/* Products with the stencil, and its quadratic form. */
#ifndef WHORL_KERNELS_STENCIL_H
#define WHORL_KERNELS_STENCIL_H

#include "kernel.h"
#include "stencil_row.h"

typedef struct {
  whorl_lattice lattice;
  const real *angles;
  double inside[3], more_at_end[3]; /* w / m */
  double shift;
  const cplx *x;
  cplx *out;
} plain_apply_args;

/* (M^-1 K + shift) x on a plain grid. */
INLINE cplx plain_apply(const plain_apply_args *a, site s) {
  stencil_row row;
  FOR_AXES(axis) {
    const real up = (real)s.has_up[axis], down = (real)s.has_down[axis];
    const real weight = (real)a->inside[axis] + (real)a->more_at_end[axis] * (1 - up * down);
    row.up[axis] = up * weight;
    row.down[axis] = down * weight;
  }
  return c_add(row_edges(&row, a->angles, a->lattice.count, a->x, s),
               c_scale((real)a->shift, c_load(a->x, s.index)));
}
FIELD_KERNEL(plain_apply)

/* With A = K + shift M,
 *   out = of_x x + (of_b b + of_product A x) / (over_one + over_mass M + over_diagonal diag A),
 * or 0 where the divisor is. That covers products, residuals and Jacobi sweeps. */
typedef struct {
  double shift, of_x, of_b, of_product, over_one, over_mass, over_diagonal;
} stencil_terms;

typedef struct {
  whorl_lattice lattice;
  whorl_stencil stencil;
  stencil_terms terms;
  const cplx *x, *b;
  cplx *out;
} plain_step_args, general_step_args, plain_start_args, general_start_args;

INLINE cplx stencil_step(const plain_step_args *a, site s, bool plain, bool from_zero) {
  const stencil_terms *terms = &a->terms;
  const stencil_row row = row_at(&a->stencil, plain, a->lattice.count, s);
  const real shifted = (real)terms->shift * row.mass;
  const real divisor = (real)terms->over_one + (real)terms->over_mass * row.mass +
                       (real)terms->over_diagonal * (row_diagonal(&row) + shifted);
  const real used = plain || divisor != 0 ? 1 : 0, inverse = real_quotient(used, divisor + (1 - used));
  const cplx source = c_scale((real)terms->of_b * inverse, c_load(a->b, s.index));
  if (from_zero) {
    return source;
  }
  const real of_product = (real)terms->of_product * inverse;
  const real of_x = (real)terms->of_x * used + of_product * (row.site_term + shifted);
  const cplx edges = row_edges(&row, a->stencil.angles, a->lattice.count, a->x, s);
  return c_add(c_add(source, c_scale(of_product, edges)), c_scale(of_x, c_load(a->x, s.index)));
}

INLINE cplx plain_step(const plain_step_args *a, site s) { return stencil_step(a, s, true, false); }
FIELD_KERNEL(plain_step)
INLINE cplx general_step(const general_step_args *a, site s) { return stencil_step(a, s, false, false); }
FIELD_KERNEL(general_step)

/* The same for x = 0. */
INLINE cplx plain_start(const plain_start_args *a, site s) { return stencil_step(a, s, true, true); }
FIELD_KERNEL(plain_start)
INLINE cplx general_start(const general_start_args *a, site s) { return stencil_step(a, s, false, true); }
FIELD_KERNEL(general_start)

enum { FORM_K, FORM_M, FORM_TERMS };

typedef struct {
  whorl_lattice lattice;
  whorl_stencil stencil;
  const cplx *x;
} plain_forms_args, general_forms_args;

/* x^H K x and x^H M x. The first is a sum of squared edge differences, in which nothing cancels. */
INLINE void stencil_forms(const plain_forms_args *a, site s, bool plain, double *sums) {
  const stencil_row row = row_at(&a->stencil, plain, a->lattice.count, s);
  const cplx here = c_load(a->x, s.index);
  real edges = 0;
  FOR_AXES(axis) {
    const cplx chord = c_conj(c_chord(a->stencil.angles[axis * a->lattice.count + s.index]));
    edges += row.up[axis] * c_norm2(edge_difference(chord, c_load(a->x, s.up[axis]), here));
  }
  sums[FORM_K] += edges + row.site_term * c_norm2(here);
  sums[FORM_M] += row.mass * c_norm2(here);
}

INLINE void plain_forms(const plain_forms_args *a, site s, double *sums) { stencil_forms(a, s, true, sums); }
SITE_SUM_KERNEL(plain_forms, FORM_TERMS)
INLINE void general_forms(const general_forms_args *a, site s, double *sums) {
  stencil_forms(a, s, false, sums);
}
SITE_SUM_KERNEL(general_forms, FORM_TERMS)

#endif
