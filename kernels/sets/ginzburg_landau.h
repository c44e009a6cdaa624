/* The quartic term of the Ginzburg-Landau energy, stiffness m (1 - |psi|^2)^2 / 2, with stiffness = 1 / xi^2.
 */
#ifndef WHORL_KERNELS_GINZBURG_LANDAU_H
#define WHORL_KERNELS_GINZBURG_LANDAU_H

#include "kernel.h"

INLINE real c_dot(cplx a, cplx b) { return a.re * b.re + a.im * b.im; }

/* The quartic term, and the gradient's products with the last iteration's two fields. */
enum { GRADIENT_QUARTIC, GRADIENT_SMOOTHED, GRADIENT_DIRECTION, GRADIENT_TERMS };

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  double stiffness;
  const cplx *psi, *smoothed, *direction;
  cplx *gradient; /* holds K psi, and receives half the energy's gradient */
} complete_gradient_args;

INLINE void complete_gradient(const complete_gradient_args *a, int64_t i, double *sums) {
  const cplx psi = c_load(a->psi, i);
  const real deficit = 1 - c_norm2(psi), pull = (real)a->stiffness * a->mass[i] * deficit;
  const cplx gradient = c_sub(c_load(a->gradient, i), c_scale(pull, psi));
  c_store(a->gradient, i, gradient);
  sums[GRADIENT_QUARTIC] += pull * deficit / 2;
  sums[GRADIENT_SMOOTHED] += c_dot(gradient, c_load(a->smoothed, i));
  sums[GRADIENT_DIRECTION] += c_dot(gradient, c_load(a->direction, i));
}
NODE_SUM_KERNEL(complete_gradient, GRADIENT_TERMS)

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  const cplx *psi, *direction;
} expand_quartic_args;

/* The coefficients of step^2, step^3 and step^4 in m (1 - |psi + step direction|^2)^2 / 2. */
INLINE void expand_quartic(const expand_quartic_args *a, int64_t i, double *sums) {
  const cplx psi = c_load(a->psi, i), direction = c_load(a->direction, i);
  const real along = c_dot(psi, direction), square = c_norm2(direction), mass = a->mass[i];
  sums[0] += mass * (2 * along * along - (1 - c_norm2(psi)) * square);
  sums[1] += mass * 2 * along * square;
  sums[2] += (double)(mass * square) * square / 2;
}
NODE_SUM_KERNEL(expand_quartic, 3)

typedef struct {
  whorl_lattice lattice;
  const cplx *psi;
  cplx *whole, *stiff, *soft;
} split_modes_args, join_modes_args;

/* The part of x that the quartic term resists: what changes the modulus of psi, faded out in the cores. */
INLINE cplx stiff_part(cplx psi, cplx x) {
  return c_scale(real_quotient(c_dot(psi, x), real_max(c_norm2(psi), 1)), psi);
}

INLINE void split_modes(const split_modes_args *a, int64_t i) {
  const cplx whole = c_load(a->whole, i), stiff = stiff_part(c_load(a->psi, i), whole);
  c_store(a->stiff, i, stiff);
  c_store(a->soft, i, c_sub(whole, stiff));
}
NODE_KERNEL(split_modes)

/* The adjoint. `whole` may be the memory of either part. */
INLINE void join_modes(const join_modes_args *a, int64_t i) {
  const cplx soft = c_load(a->soft, i);
  c_store(a->whole, i, c_add(soft, stiff_part(c_load(a->psi, i), c_sub(c_load(a->stiff, i), soft))));
}
NODE_KERNEL(join_modes)

typedef struct {
  whorl_lattice lattice;
  double softness;
  cplx *psi;
} saturate_args;

/* Moduli well above the root of `softness` become 1. */
INLINE void saturate(const saturate_args *a, int64_t i) {
  const cplx psi = c_load(a->psi, i);
  c_store(a->psi, i, c_scale(1 / real_sqrt(c_norm2(psi) + (real)a->softness), psi));
}
NODE_KERNEL(saturate)

#endif
