/* Decides at which nodes a complex field's zeros mean something. */
#ifndef WHORL_KERNELS_TRUST_H
#define WHORL_KERNELS_TRUST_H

#include "kernel.h"
#include "node_state.h"

typedef struct {
  whorl_lattice lattice;
  const cplx *psi;
  const uint8_t *also_valid; /* may be NULL */
  uint8_t *valid;            /* holds node states, and receives flags */
} trust_finite_args, trust_nonzero_args;

INLINE bool is_zero(cplx z) { return (z.re == 0) & (z.im == 0); }

enum { TRUST_NODES, TRUST_ZEROS, TRUST_TERMS };

/* Counts the nodes that remain, and the zeros among them. */
INLINE void trust_finite(const trust_finite_args *a, int64_t node, double *sums) {
  const cplx z = c_load(a->psi, node);
  const bool valid = (a->valid[node] == NODE_VALID) & (!a->also_valid || a->also_valid[node]) & c_is_finite(z);
  a->valid[node] = valid;
  sums[TRUST_NODES] += valid ? 1 : 0;
  sums[TRUST_ZEROS] += (valid & is_zero(z)) ? 1 : 0;
}
NODE_SUM_KERNEL(trust_finite, TRUST_TERMS)

/* A zero line may run through nodes, along one axis. Zeros that spread further are a wall or a hole, where the
 * field has no phase. Takes flags, and counts the nodes that remain. */
INLINE void trust_nonzero(const trust_nonzero_args *a, site s, double *sum) {
  if (is_zero(c_load(a->psi, s.index))) {
    int spread = a->lattice.n[2] == 1;
    FOR_AXES(axis) {
      spread += (s.has_up[axis] && is_zero(c_load(a->psi, s.up[axis]))) ||
                (s.has_down[axis] && is_zero(c_load(a->psi, s.down[axis])));
    }
    a->valid[s.index] &= spread < 2;
  }
  *sum += a->valid[s.index];
}
SITE_SUM_KERNEL(trust_nonzero, 1)

typedef struct {
  whorl_lattice lattice;
  const cplx *psi, *other;
  double turn[2];   /* the phase factor that best takes `other` to psi */
  double tolerance; /* on their difference, relative to psi nearby */
  const real *mass;
  uint8_t *valid;
} trust_agreement_args;

/* Keeps the nodes round which two solutions agree. Counts those with mass that it drops. */
INLINE void trust_agreement(const trust_agreement_args *a, site s, double *sum) {
  const cplx turn = c_make((real)a->turn[0], (real)a->turn[1]);
  double size = 0, error = 0;
  UNROLL for (int arm = 0; arm < 7; ++arm) {
    const int64_t node = arm == 6 ? s.index : arm % 2 ? s.up[arm / 2] : s.down[arm / 2];
    const cplx psi = c_load(a->psi, node);
    size += c_norm2(psi);
    error += c_norm2(c_sub(psi, c_mul(turn, c_load(a->other, node))));
  }
  const bool kept = a->mass[s.index] > 0, agrees = error < a->tolerance * a->tolerance * size;
  a->valid[s.index] = kept && agrees;
  *sum += kept && !agrees ? 1 : 0;
}
SITE_SUM_KERNEL(trust_agreement, 1)

#endif
