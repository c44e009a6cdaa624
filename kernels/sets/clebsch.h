/* Descent on the Clebsch energy (see spinor.h), its value, and the sums that its strength is chosen by. */
#ifndef WHORL_KERNELS_CLEBSCH_H
#define WHORL_KERNELS_CLEBSCH_H

#include "kernel.h"
#include "spinor.h"

typedef struct {
  whorl_lattice lattice;
  int repeats; /* of a soft step */
  clebsch_terms terms;
  cplx *out; /* holds the step before terms.psi, and receives the one after */
  float step, momentum;
  float stiffness; /* of the norm, in a soft step */
} clebsch_step_args, clebsch_soft_step_args;

/* One heavy-ball step on the unit spinors. The phase and the tilt are each scaled by their own stiffness,
 * which for the tilt is smaller by about eps^2 + 1 - m^2. */
INLINE void clebsch_step(const clebsch_step_args *a, site s) {
  const int64_t count = a->lattice.count;
  const spinor own = spinor_load(a->terms.psi, count, s.index), before = spinor_load(a->out, count, s.index);
  const spinor_force force = force_at(&a->terms, count, s, own);
  const real phase =
      -a->momentum * spinor_along(own, before).im - real_quotient(a->step * force.phase, force.phase_stiffness);
  const cplx tilt = c_sub(c_scale(-a->momentum, spinor_across(own, before)),
                          c_scale(real_quotient(a->step, force.tilt_stiffness), force.tilt));
  spinor_store(a->out, count, s.index, spinor_unit(spinor_from(own, c_make(1, phase), tilt)));
}
SITE_KERNEL(clebsch_step)

INLINE spinor add_transported(spinor sum, real weight, cplx link, spinor other) {
  const cplx factor = c_scale(weight, link);
  return spinor_make(c_fma(factor, other.a, sum.a), c_fma(factor, other.b, sum.b));
}

/* At eps = 1 the energy is the sum of w |exp(-i t) psi_j - psi_i|^2. This steps along that, with |psi| only
 * drawn towards 1. A spinor can then pass through zero, which changes the map's Hopf invariant. */
INLINE void clebsch_soft_step(const clebsch_soft_step_args *a, site s) {
  const int64_t count = a->lattice.count;
  const cplx *psi = a->terms.psi;
  spinor sum = spinor_make(c_make(0, 0), c_make(0, 0));
  real total = 0;
  FOR_AXES(axis) {
    const real *weights = a->terms.weights + axis * count;
    const link_word *links = a->terms.links + axis * count;
    const real up = weights[s.index], down = weights[s.down[axis]] * (s.has_down[axis] ? 1 : 0);
    sum = add_transported(sum, up, link_unpack(links[s.index]), spinor_load(psi, count, s.up[axis]));
    sum = add_transported(sum, down, c_conj(link_unpack(links[s.down[axis]])),
                          spinor_load(psi, count, s.down[axis]));
    total += up + down;
  }
  const spinor own = spinor_load(psi, count, s.index), before = spinor_load(a->out, count, s.index);
  const real growth = a->stiffness * real_max(1 - c_norm2(own.a) - c_norm2(own.b), -1);
  const real keep = 1 + a->momentum + a->step * (growth - (total > 0 ? 1 : 0));
  const real pull = real_quotient(a->step / LINK_ONE, real_max(total, (real)1e-30));
  c_store(a->out, s.index,
          c_sub(c_add(c_scale(keep, own.a), c_scale(pull, sum.a)), c_scale(a->momentum, before.a)));
  c_store(a->out + count, s.index,
          c_sub(c_add(c_scale(keep, own.b), c_scale(pull, sum.b)), c_scale(a->momentum, before.b)));
}
HOST_INLINE void clebsch_soft_step_next(clebsch_soft_step_args *a) {
  cplx *latest = a->out;
  a->out = (cplx *)a->terms.psi;
  a->terms.psi = latest;
}
REPEATED_SITE_KERNEL(clebsch_soft_step)

typedef struct {
  whorl_lattice lattice;
  clebsch_terms terms;
  float keep, gain;
  real *correction;
  real *corrected; /* the angles with it */
} clebsch_refill_args;

/* correction = keep correction - gain misfit, except near a zero of psi, where the misfit means nothing. */
INLINE void clebsch_refill(const clebsch_refill_args *a, site s) {
  const int64_t count = a->lattice.count;
  const spinor own = spinor_load(a->terms.psi, count, s.index);
  FOR_AXES(axis) {
    const int64_t edge = axis * count + s.index;
    const spinor other = spinor_load(a->terms.psi, count, s.up[axis]);
    const real trust = real_min(1, 2 * c_norm2(spinor_along(own, other)));
    const real turns = a->terms.turns[edge];
    const real correction = a->keep * a->correction[edge] - a->gain * trust * misfit_turns(own, other, turns);
    a->correction[edge] = correction;
    a->corrected[edge] = turns - real_round(turns) + correction;
  }
}
SITE_KERNEL(clebsch_refill)

typedef struct {
  whorl_lattice lattice;
  float noise;
  uint32_t seed;
  cplx *psi, *previous;
} clebsch_start_args;

/* Normalises an interpolated field and puts it at rest. The noise turns each spinor a little about a
 * random axis, and keeps only the tilt: it leaves the phase alone and has no gauge of its own. */
INLINE void clebsch_start(const clebsch_start_args *a, int64_t node) {
  const spinor psi = spinor_unit(spinor_load(a->psi, a->lattice.count, node));
  const int64_t number = node + a->lattice.offset;
  const cplx jitter = c_make(a->noise * random_uniform(a->seed, 2 * number),
                             a->noise * random_uniform(a->seed, 2 * number + 1));
  const real spin = a->noise * random_uniform(~a->seed, number);
  const spinor turned = spinor_make(c_sub(c_mul(c_make(0, spin), psi.a), c_mul(jitter, psi.b)),
                                    c_sub(c_mul(c_conj(jitter), psi.a), c_mul(c_make(0, spin), psi.b)));
  const spinor started = spinor_unit(spinor_from(psi, c_make(1, 0), spinor_across(psi, turned)));
  spinor_store(a->psi, a->lattice.count, node, started);
  spinor_store(a->previous, a->lattice.count, node, started);
}
NODE_KERNEL(clebsch_start)

/* Sums over the edges, with angles in turns: of the energy, w alpha^2 and w t^2; by axis, of w alpha and w. */
enum {
  FIT_ENERGY,
  FIT_MISFIT2,
  FIT_FLOW2,
  FIT_MISFIT,
  FIT_WEIGHT = FIT_MISFIT + 3,
  FIT_TERMS = FIT_WEIGHT + 3
};

typedef struct {
  whorl_lattice lattice;
  clebsch_terms terms;
  double twist[3]; /* see whorl_clebsch */
} clebsch_measure_args;

/* 1 - m and 1 - cos alpha are formed without cancellation, so single precision resolves a good fit. */
INLINE void clebsch_measure(const clebsch_measure_args *a, site s, double *sums) {
  const int64_t count = a->lattice.count;
  const spinor own = spinor_load(a->terms.psi, count, s.index);
  real energy = 0, misfit2 = 0, flow2 = 0;
  FOR_AXES(axis) {
    const spinor other = spinor_load(a->terms.psi, count, s.up[axis]);
    const real weight = a->terms.weights[axis * count + s.index],
               turns = a->terms.turns[axis * count + s.index];
    const real misfit = misfit_turns(own, other, turns), versine = -c_chord(misfit).re;
    const real m = real_sqrt(c_norm2(spinor_along(own, other))),
               gap = c_norm2(spinor_across(own, other)) / (1 + m);
    const real breach = real_max(SAFE_OVERLAP - m, 0), flow = turns - (real)a->twist[axis];
    energy +=
        weight * ((1 + m) * versine + a->terms.smoothness2 * gap * (2 - versine) + BARRIER * breach * breach);
    misfit2 += weight * misfit * misfit;
    flow2 += weight * flow * flow;
    sums[FIT_MISFIT + axis] += weight * misfit;
    sums[FIT_WEIGHT + axis] += weight;
  }
  sums[FIT_ENERGY] += energy;
  sums[FIT_MISFIT2] += misfit2;
  sums[FIT_FLOW2] += flow2;
}
SITE_SUM_KERNEL(clebsch_measure, FIT_TERMS)

/* Sums of |w|, w^2 and |grad w|, where w is the vector of fluxes through a node's three faces. */
enum { VORTICITY_SIZE, VORTICITY_SQUARE, VORTICITY_SLOPE, VORTICITY_TERMS };

typedef struct {
  whorl_lattice lattice;
  const real *edges;
  const uint8_t *valid; /* may be NULL */
} sum_vorticity_args;

INLINE void sum_vorticity(const sum_vorticity_args *a, site s, double *sums) {
  bool inner = !a->valid || a->valid[s.index];
  FOR_AXES(axis) {
    inner &= s.at[axis] + 2 < a->lattice.n[axis] || a->lattice.n[axis] == 1;
  }
  real square = 0, slope2 = 0;
  FOR_AXES(axis) {
    if (inner && site_has_face(s, axis)) {
      const real flux = face_curl(a->edges, a->lattice.count, s, axis);
      square += flux * flux;
      FOR_AXES(along) {
        const real step = face_curl(a->edges + (s.up[along] - s.index), a->lattice.count, s, axis) - flux;
        slope2 += step * step;
      }
    }
  }
  sums[VORTICITY_SIZE] += real_sqrt(square);
  sums[VORTICITY_SQUARE] += square;
  sums[VORTICITY_SLOPE] += real_sqrt(slope2);
}
SITE_SUM_KERNEL(sum_vorticity, VORTICITY_TERMS)

#endif
