/* Brings a caller's vector field onto the lattice, and turns it into angles on the edges. */
#ifndef WHORL_KERNELS_FLOW_H
#define WHORL_KERNELS_FLOW_H

#include "geometry.h"
#include "kernel.h"
#include "node_state.h"
#include "typed.h"

enum { IMPORT_INVALID, IMPORT_SPEED, IMPORT_TERMS };

typedef struct {
  whorl_lattice lattice;
  whorl_layout layout;
  typed_array source[3]; /* for x, y and z; without data the component is 0 */
  int component[3];
  real *velocity; /* 0 at invalid nodes */
  uint8_t *state;
} import_velocity_args;

INLINE void import_velocity(const import_velocity_args *a, site s, double *sums) {
  const int64_t tuple = layout_index(&a->layout, s.at);
  double u[3];
  FOR_AXES(c) {
    u[c] = a->source[c].data ? typed_load(a->source[c], tuple, a->component[c]) : 0;
  }
  const double speed = fabs(u[0]) + fabs(u[1]) + fabs(u[2]);
  if (!is_finite(speed) && a->state[s.index] == NODE_VALID) {
    a->state[s.index] = NODE_MISSING;
  }
  const bool valid = a->state[s.index] == NODE_VALID;
  FOR_AXES(c) {
    a->velocity[c * a->lattice.count + s.index] = valid ? (real)u[c] : 0;
  }
  sums[IMPORT_INVALID] += valid ? 0 : 1;
  sums[IMPORT_SPEED] += valid ? speed : 0;
}
SITE_SUM_KERNEL(import_velocity, IMPORT_TERMS)

typedef struct {
  whorl_lattice lattice;
  whorl_geometry geometry;
  const real *velocity;
  double scale;
  real *edges;
} straight_circulation_args, curved_circulation_args;

INLINE void write_circulations(const straight_circulation_args *a, site s, bool curved) {
  const int64_t count = a->lattice.count;
  real value[3];
  FOR_AXES(axis) {
    value[axis] = edge_circulation(&a->geometry, curved, a->velocity, count, s, axis, a->scale);
  }
  FOR_AXES(axis) {
    a->edges[axis * count + s.index] = value[axis];
  }
}

INLINE void straight_circulation(const straight_circulation_args *a, site s) {
  write_circulations(a, s, false);
}
SITE_KERNEL(straight_circulation)

INLINE void curved_circulation(const curved_circulation_args *a, site s) { write_circulations(a, s, true); }
SITE_KERNEL(curved_circulation)

#endif
