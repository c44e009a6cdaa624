/* The topology of a grid: how many nodes it has and which are neighbours.
 * Node (i, j, k) has index i + n[0] (j + n[1] k). A value on edges is stored as three planes of
 * `count` entries; entry `index` of plane `axis` belongs to the edge from that node upwards. */
#ifndef WHORL_KERNELS_LATTICE_H
#define WHORL_KERNELS_LATTICE_H

#include "prelude.h"

typedef struct {
  int n[3];
  bool wraps[3]; /* a periodic axis has an edge from its last node to its first */
  int halo[2];   /* z planes at the low and high end that another rank owns: read, never visited */
  int64_t count; /* n[0] n[1] n[2] */
} whorl_lattice;

/* The shape of one of the caller's arrays, in the lattice's order of axes. */
typedef struct {
  int n[3];
  int64_t stride[3], count;
} whorl_layout;

INLINE int64_t layout_index(const whorl_layout *layout, const int at[3]) {
  return at[0] * layout->stride[0] + at[1] * layout->stride[1] + at[2] * layout->stride[2];
}

/* The entry at `at` + `direction` along each axis whose bit is set in `corner`, held within the array. */
INLINE int64_t layout_corner(const whorl_layout *layout, const int at[3], int corner, int direction) {
  int moved[3];
  FOR_AXES(axis) {
    moved[axis] = int_max(0, int_min(at[axis] + (corner >> axis & 1) * direction, layout->n[axis] - 1));
  }
  return layout_index(layout, moved);
}

/* One node and its neighbours. Beyond an open end the neighbour is the node itself, so that a load
 * is always safe and a difference vanishes. */
typedef struct {
  int at[3];
  int64_t index, up[3], down[3];
  bool has_up[3], has_down[3];
} site;

INLINE int64_t lattice_stride(const whorl_lattice *lattice, int axis) {
  return axis == 0 ? 1 : axis == 1 ? lattice->n[0] : (int64_t)lattice->n[0] * lattice->n[1];
}

INLINE int64_t lattice_index(const whorl_lattice *lattice, int i, int j, int k) {
  return i + lattice_stride(lattice, 1) * j + lattice_stride(lattice, 2) * k;
}

/* The number of edges in one line along an axis. */
INLINE int lattice_edges(const whorl_lattice *lattice, int axis) {
  return lattice->n[axis] - !lattice->wraps[axis];
}

INLINE site site_at(const whorl_lattice *lattice, int i, int j, int k) {
  site s;
  s.at[0] = i;
  s.at[1] = j;
  s.at[2] = k;
  s.index = lattice_index(lattice, i, j, k);
  FOR_AXES(axis) {
    const int last = lattice->n[axis] - 1;
    const int64_t stride = lattice_stride(lattice, axis), across = lattice->wraps[axis] ? last * stride : 0;
    s.up[axis] = s.index + (s.at[axis] < last ? stride : -across);
    s.down[axis] = s.index + (s.at[axis] > 0 ? -stride : across);
    s.has_up[axis] = (s.at[axis] < last) | lattice->wraps[axis];
    s.has_down[axis] = (s.at[axis] > 0) | lattice->wraps[axis];
  }
  return s;
}

INLINE site site_of(const whorl_lattice *lattice, int64_t index) {
  const int64_t row = index / lattice->n[0];
  return site_at(lattice, (int)(index % lattice->n[0]), (int)(row % lattice->n[1]), (int)(row / lattice->n[1]));
}

/* The site one step down, round the end even of an open axis. */
INLINE site site_below(const whorl_lattice *lattice, site s, int axis) {
  s.at[axis] = (s.at[axis] > 0 ? s.at[axis] : lattice->n[axis]) - 1;
  return site_at(lattice, s.at[0], s.at[1], s.at[2]);
}

/* The node one step up along both axes. */
INLINE int64_t site_diagonal(site s, int first, int second) { return s.up[first] + s.up[second] - s.index; }

/* A corner of the cell above a site: bit `axis` of `corner` selects the upper side. */
INLINE int64_t corner_index(site low, int corner) {
  int64_t index = low.index;
  FOR_AXES(axis) {
    index += (corner >> axis & 1) ? low.up[axis] - low.index : 0;
  }
  return index;
}

/* The face at a site with normal `axis` is spanned by these two axes, in right-handed order. */
INLINE int next_axis(int axis) { return axis == 2 ? 0 : axis + 1; }
INLINE int previous_axis(int axis) { return axis == 0 ? 2 : axis - 1; }

INLINE bool site_has_face(site s, int axis) {
  return s.has_up[next_axis(axis)] & s.has_up[previous_axis(axis)];
}

/* Whether all four corners of a face are valid. */
INLINE bool face_is_valid(const uint8_t *valid, site s, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis);
  return valid[s.index] & valid[s.up[p]] & valid[s.up[q]] & valid[site_diagonal(s, p, q)];
}

/* The sum of an edge value round a face. Opposite edges are paired first, which cancels a uniform flow. */
INLINE real face_curl(const real *edges, int64_t count, site s, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis);
  const real *along_p = edges + p * count, *along_q = edges + q * count;
  return (along_p[s.index] - along_p[s.up[q]]) + (along_q[s.up[p]] - along_q[s.index]);
}

#endif
