/* Descent on the Ginzburg-Landau energy with unit weights, and the correction of its angles. */
#ifndef WHORL_KERNELS_RELAX_H
#define WHORL_KERNELS_RELAX_H

#include "kernel.h"
#include "link.h"

typedef struct {
  whorl_lattice lattice;
  int repeats;
  const link_word *links;
  cplx *psi;
  cplx *out; /* holds the step before psi, and receives the one after */
  float step, momentum;
  float stiffness; /* 1 / xi^2, in cells */
} relax_step_args;

/* One heavy-ball step along -(K psi - stiffness (1 - |psi|^2) psi). */
INLINE cplx relax_step(const relax_step_args *a, site s) {
  cplx sum = c_make(0, 0);
  int degree = 0;
  FOR_AXES(axis) {
    const link_word *links = a->links + axis * a->lattice.count;
    const link_word up = links[s.index], down = links[s.down[axis]] & (s.has_down[axis] ? ~(link_word)0 : 0);
    sum = c_fma(link_unpack(up), c_load(a->psi, s.up[axis]), sum);
    sum = c_fma(c_conj(link_unpack(down)), c_load(a->psi, s.down[axis]), sum);
    degree += (up != 0) + (down != 0);
  }
  const cplx psi = c_load(a->psi, s.index);
  const real growth = a->stiffness * real_max(1 - c_norm2(psi), -1); /* bounded, so that no start is unstable */
  const cplx kept = c_scale(1 + a->momentum + a->step * (growth - (real)degree), psi);
  return c_sub(c_add(kept, c_scale(a->step / LINK_ONE, sum)), c_scale(a->momentum, c_load(a->out, s.index)));
}
HOST_INLINE void relax_step_next(relax_step_args *a) {
  cplx *latest = a->out;
  a->out = a->psi;
  a->psi = latest;
}
REPEATED_FIELD_KERNEL(relax_step)

typedef struct {
  whorl_lattice lattice;
  float softness; /* moduli well above its root become 1 */
  float noise;
  uint32_t seed;
  cplx *psi, *previous;
} restart_args;

/* Sharpens an interpolated field and puts it at rest. The noise multiplies, so it has no gauge of its own. */
INLINE void restart(const restart_args *a, int64_t node) {
  const cplx psi = c_load(a->psi, node);
  const real scale = real_sqrt((1 + a->softness) / (c_norm2(psi) + a->softness));
  const int64_t number = node + a->lattice.offset;
  const cplx factor = c_make(1 + a->noise * random_uniform(a->seed, 2 * number),
                             a->noise * random_uniform(a->seed, 2 * number + 1));
  const cplx started = c_mul(c_scale(scale, psi), factor);
  c_store(a->psi, node, started);
  c_store(a->previous, node, started);
}
NODE_KERNEL(restart)

typedef struct {
  whorl_lattice lattice;
  const cplx *psi, *previous;
} sum_motion_args;

INLINE void sum_motion(const sum_motion_args *a, int64_t node, double *sum) {
  *sum += c_norm2(c_sub(c_load(a->psi, node), c_load(a->previous, node)));
}
NODE_SUM_KERNEL(sum_motion, 1)

typedef struct {
  whorl_lattice lattice;
  const real *turns;
  const link_word *links;
  const cplx *psi;
  float twist[3]; /* added to each angle */
  real *shortfall;
} measure_shortfall_args;

/* min(1, 4 |psi|^2) (t - d): how far the phase's step falls short of the angle, away from the cores. */
INLINE void measure_shortfall(const measure_shortfall_args *a, site s) {
  FOR_AXES(axis) {
    const int64_t edge = axis * a->lattice.count + s.index;
    const cplx step = c_mul(c_load(a->psi, s.up[axis]), c_conj(c_load(a->psi, s.index)));
    const real lag = a->turns[edge] + a->twist[axis] - c_turns_of(step);
    const real weight = real_min(1, 4 * real_sqrt(c_norm2(step))) * (a->links[edge] != 0 ? 1 : 0);
    a->shortfall[edge] = weight * (lag - real_round(lag));
  }
}
SITE_KERNEL(measure_shortfall)

/* out = keep out + gain (in, diffused by one step) + shift */
typedef struct {
  whorl_lattice lattice;
  int repeats; /* of the diffusion, back and forth between the two buffers */
  real *in, *out;
  float keep, gain, shift[3];
} diffuse_edges_args, accumulate_edges_args;

/* The step adds a variance of 2/7 of a cell squared along each axis. */
INLINE real diffused(const diffuse_edges_args *a, site s, int c) {
  const real *in = a->in + c * a->lattice.count;
  real sum = in[s.index];
  FOR_AXES(axis) {
    const bool past_last_edge =
        axis == c && s.at[axis] + 1 == lattice_edges(&a->lattice, axis) && !a->lattice.wraps[axis];
    const real own = in[s.index], above = in[s.up[axis]];
    sum += in[s.down[axis]] + (past_last_edge ? own : above);
  }
  return sum * (s.has_up[c] ? (real)(1.0 / 7) : 0);
}

INLINE void diffuse_edges(const diffuse_edges_args *a, site s) {
  FOR_AXES(c) {
    a->out[c * a->lattice.count + s.index] = diffused(a, s, c);
  }
}
HOST_INLINE void diffuse_edges_next(diffuse_edges_args *a) {
  real *latest = a->out;
  a->out = a->in;
  a->in = latest;
}
REPEATED_SITE_KERNEL(diffuse_edges)

INLINE void accumulate_edges(const accumulate_edges_args *a, site s) {
  FOR_AXES(c) {
    real *out = a->out + c * a->lattice.count + s.index;
    *out = a->keep * *out + a->gain * diffused(a, s, c) + a->shift[c];
  }
}
SITE_KERNEL(accumulate_edges)

#endif
