/* Edge weights, dual area / length, on any refinement or coarsening of a grid. They take the grid lines
 * to meet at right angles. */
#ifndef WHORL_KERNELS_LEVEL_WEIGHTS_H
#define WHORL_KERNELS_LEVEL_WEIGHTS_H

#include "geometry.h"
#include "kernel.h"

typedef struct {
  whorl_lattice lattice, grid; /* the first refines the second */
  int ratio[3];
  whorl_geometry geometry;
  double per_length;
  real *lengths;
} edge_lengths_args;

/* 0 beyond an open end. */
INLINE void edge_lengths(const edge_lengths_args *a, site s) {
  double point[3], own[3];
  FOR_AXES(axis) {
    point[axis] = (double)s.at[axis] / a->ratio[axis];
  }
  position_at(&a->grid, &a->geometry, point, own);
  FOR_AXES(axis) {
    double moved[3] = {point[0], point[1], point[2]}, edge[3];
    moved[axis] = (double)(s.at[axis] + s.has_up[axis]) / a->ratio[axis];
    position_at(&a->grid, &a->geometry, moved, edge);
    FOR_AXES(c) {
      edge[c] = (edge[c] - own[c]) * a->per_length;
    }
    a->lengths[axis * a->lattice.count + s.index] = real_sqrt((real)dot3(edge, edge));
  }
}
SITE_KERNEL(edge_lengths)

typedef struct {
  whorl_lattice lattice;
  float most_aspect; /* a thinner cell counts as thickened to this */
  bool at_cells;
  const uint8_t *valid; /* may be NULL */
  const real *lengths;
  real *out;
} thicken_cells_args, level_weights_args;

/* The length of the edge above a node; at an open end, of the one below. */
INLINE void thicken_cells(const thicken_cells_args *a, site s) {
  real length[3], longest = (real)1e-6;
  FOR_AXES(axis) {
    const real *lengths = a->lengths + axis * a->lattice.count;
    const real above = lengths[s.index], below = lengths[s.down[axis]];
    length[axis] = s.has_up[axis] ? above : below;
    longest = real_max(longest, length[axis]);
  }
  FOR_AXES(axis) {
    a->out[axis * a->lattice.count + s.index] = real_max(length[axis], longest / a->most_aspect);
  }
}
SITE_KERNEL(thicken_cells)

/* The dual cell's width, at a site or at its neighbour `shift` away along another axis. */
INLINE real level_width(const level_weights_args *a, site s, int64_t shift, int axis) {
  const real *lengths = a->lengths + axis * a->lattice.count + shift;
  const real above = lengths[s.index], below = lengths[s.down[axis]];
  const real inner = (above + below) / 2, outer = a->at_cells ? above : above / 2;
  const int edges = s.has_up[axis] + s.has_down[axis];
  return edges == 2 ? inner : edges == 1 ? outer : 1;
}

INLINE void level_weights(const level_weights_args *a, site s) {
  FOR_AXES(axis) {
    const int p = next_axis(axis), q = previous_axis(axis);
    const int64_t edge = axis * a->lattice.count + s.index, shift = s.up[axis] - s.index;
    const real areas = level_width(a, s, 0, p) * level_width(a, s, 0, q) +
                       level_width(a, s, shift, p) * level_width(a, s, shift, q);
    const bool joined = s.has_up[axis] && (!a->valid || (a->valid[s.index] && a->valid[s.up[axis]]));
    a->out[edge] = joined ? areas / (2 * a->lengths[edge]) : 0;
  }
}
SITE_KERNEL(level_weights)

#endif
