/* Brings a caller's vector field onto the lattice, and turns it into angles on the edges. */
#ifndef WHORL_KERNELS_FLOW_H
#define WHORL_KERNELS_FLOW_H

#include "geometry.h"
#include "kernel.h"
#include "node_state.h"
#include "typed.h"

typedef struct {
  whorl_lattice lattice;
  whorl_layout layout; /* the mask's */
  typed_array mask;
  unsigned hidden_bits;
  int direction; /* 0: the mask is on the nodes; 1: on the points of cell nodes; -1: on the cells of point nodes
                  */
  const uint8_t *before; /* direction -1: a copy of the states so far */
  uint8_t *state;
} apply_mask_args;

/* Writers hide every cell that touches a hidden point; its other points still hold good data. */
INLINE bool cell_has_hidden_point(const apply_mask_args *a, site s, int corner) {
  int low[3];
  FOR_AXES(axis) {
    low[axis] = int_max(0, int_min(s.at[axis] - (corner >> axis & 1), a->layout.n[axis] - 1));
  }
  const site cell = site_at(&a->lattice, low[0], low[1], low[2]);
  bool found = false;
  for (int point = 0; point < 8; ++point) {
    found |= a->before[corner_index(cell, point)] != NODE_VALID;
  }
  return found;
}

INLINE void apply_mask(const apply_mask_args *a, site s) {
  for (int corner = 0; corner < (a->direction ? 8 : 1); ++corner) {
    const double value = typed_load(a->mask, layout_corner(&a->layout, s.at, corner, a->direction), 0);
    const bool hidden =
        a->hidden_bits ? is_finite(value) && ((int64_t)value & a->hidden_bits) != 0 : !(value > 0 || value < 0);
    if (hidden && !(a->before && cell_has_hidden_point(a, s, corner))) {
      a->state[s.index] = NODE_MASKED;
    }
  }
}
SITE_KERNEL(apply_mask)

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
