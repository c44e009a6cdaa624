/* Unit spinors in C^2, and the Clebsch energy of an edge between two of them.
 *
 * With c = exp(-i t) own^H other = m exp(i alpha), an edge of weight 1 has the energy
 *
 *   (1 + m)(1 - cos alpha) + eps^2 (1 - m)(1 + cos alpha) + BARRIER max(0, SAFE_OVERLAP - m)^2.
 *
 * The first two terms are those of Chern, Knöppel, Pinkall and Schröder. Under them alone a tear (m = 0)
 * costs only 2 eps^2. The third forbids that, and vanishes on a resolved map. */
#ifndef WHORL_KERNELS_SPINOR_H
#define WHORL_KERNELS_SPINOR_H

#include "lattice.h"
#include "link.h"

#define SAFE_OVERLAP ((real)0.75)
#define BARRIER ((real)2)

INLINE real inverse_sqrt(real x) {
#ifdef __CUDACC__
  return REAL_FUNCTION(rsqrt)(x);
#else
  return 1 / real_sqrt(x);
#endif
}

/* A field of spinors is two planes of complex numbers. */
typedef struct {
  cplx a, b;
} spinor;

INLINE spinor spinor_make(cplx a, cplx b) {
  const spinor psi = {a, b};
  return psi;
}
INLINE spinor spinor_load(const cplx *field, int64_t count, int64_t index) {
  return spinor_make(c_load(field, index), c_load(field + count, index));
}
INLINE void spinor_store(cplx *field, int64_t count, int64_t index, spinor psi) {
  c_store(field, index, psi.a);
  c_store(field + count, index, psi.b);
}
INLINE spinor spinor_scale(cplx z, spinor psi) { return spinor_make(c_mul(z, psi.a), c_mul(z, psi.b)); }

/* (1, 0) in place of a spinor too small to have a direction. */
INLINE spinor spinor_unit(spinor psi) {
  const real square = c_norm2(psi.a) + c_norm2(psi.b);
  const real scale = inverse_sqrt(real_max(square, (real)1e-30));
  return spinor_make(c_make(square > (real)1e-30 ? scale * psi.a.re : 1, scale * psi.a.im),
                     c_scale(scale, psi.b));
}

/* A spinor psi and its partner (-conj b, conj a) are a basis. These are the coordinates of `other` in it. */
INLINE cplx spinor_along(spinor psi, spinor other) {
  return c_fma(c_conj(psi.a), other.a, c_mul(c_conj(psi.b), other.b));
}
INLINE cplx spinor_across(spinor psi, spinor other) {
  return c_sub(c_mul(psi.a, other.b), c_mul(psi.b, other.a));
}
INLINE spinor spinor_from(spinor psi, cplx along, cplx across) {
  return spinor_make(c_sub(c_mul(along, psi.a), c_mul(across, c_conj(psi.b))),
                     c_fma(across, c_conj(psi.a), c_mul(along, psi.b)));
}

INLINE void spinor_spin(spinor psi, real spin[3]) {
  const cplx transverse = c_scale(2, c_mul(c_conj(psi.a), psi.b));
  spin[0] = transverse.re;
  spin[1] = transverse.im;
  spin[2] = c_norm2(psi.a) - c_norm2(psi.b);
}

/* alpha / 2 pi: by how much the map's circulation along an edge exceeds the flow's, in strengths. */
INLINE real misfit_turns(spinor own, spinor other, real turns) {
  const real excess = c_turns_of(spinor_along(own, other)) - (turns - real_round(turns));
  return excess - real_round(excess);
}

/* What the energy of a spinor field depends on. */
typedef struct {
  const real *turns, *weights; /* a missing edge has weight 0 */
  const link_word *links;
  const cplx *psi;
  float smoothness2; /* eps^2 */
} clebsch_terms;

/* Half the energy's derivatives as psi moves by i phase psi + tilt partner, and bounds on half its
 * second derivatives. */
typedef struct {
  real phase, phase_stiffness, tilt_stiffness;
  cplx tilt;
} spinor_force;

INLINE void add_edge_force(const clebsch_terms *terms, spinor own, spinor other, cplx link, real weight,
                           spinor_force *force) {
  const cplx along = spinor_along(own, other), across = spinor_across(own, other);
  const real square = c_norm2(along) + (real)1e-12, per_m = inverse_sqrt(square), m = square * per_m;
  const cplx direction = c_scale(per_m, along);
  const cplx turn = c_scale(1 / LINK_ONE, c_mul(link, direction)); /* exp(i alpha) */
  const real eps2 = terms->smoothness2, wall = BARRIER * real_max(SAFE_OVERLAP - m, 0);
  const real by_m = (1 - eps2) / 2 - (1 + eps2) / 2 * turn.re - wall;
  const real by_alpha = turn.im * ((1 - eps2) / 2 + (1 + eps2) / 2 * m);
  force->phase -= weight * by_alpha;
  force->tilt =
      c_fma(c_make(weight * by_m, -weight * by_alpha * per_m), c_mul(c_conj(direction), across), force->tilt);
  force->phase_stiffness += weight;
  force->tilt_stiffness += weight * (eps2 - 1 + (per_m + real_abs(turn.im)) * per_m + wall);
}

INLINE spinor_force force_at(const clebsch_terms *terms, int64_t count, site s, spinor own) {
  spinor_force force = {0, (real)1e-30, (real)1e-30, {0, 0}};
  FOR_AXES(axis) {
    const real *weights = terms->weights + axis * count;
    const link_word *links = terms->links + axis * count;
    add_edge_force(terms, own, spinor_load(terms->psi, count, s.up[axis]), link_unpack(links[s.index]),
                   weights[s.index], &force);
    add_edge_force(terms, own, spinor_load(terms->psi, count, s.down[axis]),
                   c_conj(link_unpack(links[s.down[axis]])), weights[s.down[axis]] * (s.has_down[axis] ? 1 : 0),
                   &force);
  }
  return force;
}

#endif
