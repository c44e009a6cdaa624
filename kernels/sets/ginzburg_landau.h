/* The quartic term of the Ginzburg-Landau energy, stiffness m (1 - |psi|^2)^2 / 2, with stiffness = 1 / xi^2.
 */
#ifndef WHORL_KERNELS_GINZBURG_LANDAU_H
#define WHORL_KERNELS_GINZBURG_LANDAU_H

#include "kernel.h"

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  double stiffness;
  const cplx *psi;
  cplx *gradient; /* holds K psi, and receives half the energy's gradient */
} complete_gradient_args;

/* Sums the quartic term. */
INLINE void complete_gradient(const complete_gradient_args *a, int64_t i, double *sum) {
  const cplx psi = c_load(a->psi, i);
  const real deficit = 1 - c_norm2(psi), pull = (real)a->stiffness * a->mass[i] * deficit;
  c_store(a->gradient, i, c_sub(c_load(a->gradient, i), c_scale(pull, psi)));
  *sum += pull * deficit / 2;
}
NODE_SUM_KERNEL(complete_gradient, 1)

typedef struct {
  whorl_lattice lattice;
  const real *mass;
  const cplx *psi, *direction;
} expand_quartic_args;

/* The coefficients of step^2, step^3 and step^4 in m (1 - |psi + step direction|^2)^2 / 2. */
INLINE void expand_quartic(const expand_quartic_args *a, int64_t i, double *sums) {
  const cplx psi = c_load(a->psi, i), direction = c_load(a->direction, i);
  const real along = c_mul(c_conj(psi), direction).re, square = c_norm2(direction), mass = a->mass[i];
  sums[0] += mass * (2 * along * along - (1 - c_norm2(psi)) * square);
  sums[1] += mass * 2 * along * square;
  sums[2] += (double)(mass * square) * square / 2;
}
NODE_SUM_KERNEL(expand_quartic, 3)

typedef struct {
  whorl_lattice lattice;
  const cplx *psi, *x;
  cplx *out;
} take_phase_args, add_phase_args;

/* The part of x that turns the phase of psi, faded out in the cores. */
INLINE cplx phase_part(const take_phase_args *a, int64_t i) {
  const cplx psi = c_load(a->psi, i);
  return c_mul(c_make(0, c_mul(c_conj(psi), c_load(a->x, i)).im / real_max(c_norm2(psi), 1)), psi);
}

INLINE void take_phase(const take_phase_args *a, int64_t i) { c_store(a->out, i, phase_part(a, i)); }
NODE_KERNEL(take_phase)

/* Half, since short waves of the phase are in `out` already. */
INLINE void add_phase(const add_phase_args *a, int64_t i) {
  c_store(a->out, i, c_add(c_load(a->out, i), c_scale((real)0.5, phase_part(a, i))));
}
NODE_KERNEL(add_phase)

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
