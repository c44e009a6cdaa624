/* The connection Laplacian as a stencil:
 *   (K x)_i = d_i x_i + sum over the neighbours j of w_ij (x_i - exp(-2 pi i t_ij) x_j).
 * A node of mass 0 is left out: its d and the weights of its edges are 0. */
#ifndef WHORL_KERNELS_STENCIL_ROW_H
#define WHORL_KERNELS_STENCIL_ROW_H

#include "lattice.h"

typedef struct {
  const real *angles;           /* t on the edges, in turns */
  const real *weights;          /* w on the edges, 0 beyond an open end; NULL on a plain grid */
  const real *site_term, *mass; /* d, from the potential and from walls, and m */
  /* A plain grid is uniform and whole, with d = 0. Inside it m = 1 and w is `coupling`; a node at an open
   * end keeps `end_share` of its dual cell. */
  double coupling[3], end_share;
} whorl_stencil;

/* One row of K and M. */
typedef struct {
  real up[3], down[3], site_term, mass;
} stencil_row;

/* Pass `plain` as a constant. */
INLINE stencil_row row_at(const whorl_stencil *stencil, bool plain, int64_t count, site s) {
  stencil_row row;
  real share[3];
  FOR_AXES(axis) {
    share[axis] = s.has_up[axis] == s.has_down[axis] ? 1 : (real)stencil->end_share;
  }
  FOR_AXES(axis) {
    const real uniform = (real)stencil->coupling[axis] * share[next_axis(axis)] * share[previous_axis(axis)];
    row.up[axis] = plain ? uniform * (real)s.has_up[axis] : stencil->weights[axis * count + s.index];
    row.down[axis] = (plain ? uniform : stencil->weights[axis * count + s.down[axis]]) * (real)s.has_down[axis];
  }
  row.site_term = plain ? 0 : stencil->site_term[s.index];
  row.mass = plain ? share[0] * share[1] * share[2] : stencil->mass[s.index];
  return row;
}

INLINE real row_diagonal(const stencil_row *row) {
  return row->site_term + (row->up[0] + row->down[0]) + (row->up[1] + row->down[1]) +
         (row->up[2] + row->down[2]);
}

/* (1 + chord) there - here. Differences come first, so a smooth field keeps its digits. */
INLINE cplx edge_difference(cplx chord, cplx there, cplx here) {
  return c_fma(chord, there, c_sub(there, here));
}

/* The sum over the row's edges of w_ij (x_i - exp(-2 pi i t_ij) x_j). */
INLINE cplx row_edges(const stencil_row *row, const real *angles, int64_t count, const cplx *x, site s) {
  const cplx here = c_load(x, s.index);
  cplx sum = c_make(0, 0);
  FOR_AXES(axis) {
    const real *t = angles + axis * count;
    const cplx above = edge_difference(c_conj(c_fast_chord(t[s.index])), c_load(x, s.up[axis]), here);
    const cplx below = edge_difference(c_fast_chord(t[s.down[axis]]), c_load(x, s.down[axis]), here);
    sum = c_sub(c_sub(sum, c_scale(row->up[axis], above)), c_scale(row->down[axis], below));
  }
  return sum;
}

#endif
