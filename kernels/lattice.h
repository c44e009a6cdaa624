/* The topology of a grid: how many nodes it has, which are neighbours, and which this rank holds.
 * On one rank node (i, j, k) has index i + n[0] (j + n[1] k). A value on edges is stored as three planes of
 * `count` entries; entry `index` of plane `axis` belongs to the edge from that node upwards. */
#ifndef WHORL_KERNELS_LATTICE_H
#define WHORL_KERNELS_LATTICE_H

#include "prelude.h"

/* Places along an axis are always those of the whole lattice; only indices are a rank's own. */
typedef struct {
  int n[3];
  bool wraps[3]; /* a periodic axis has an edge from its last node to its first */
  int64_t total; /* n[0] n[1] n[2] */

  /* Kernels visit the nodes from `low` to before `high`, which the rank owns. It stores `size` nodes from
   * `first` on, round the end of a periodic axis: its own, and ghosts of its neighbours'. */
  int low[3], high[3], first[3], size[3];
  int ghosts;     /* planes on each side, where there are that many */
  int seam[3];    /* the stored places from the last node to its upper neighbour; 0 at an open end */
  int64_t count;  /* size[0] size[1] size[2] */
  int64_t offset; /* from an owned node's index to its index on one rank */

  int split;   /* the one axis along which a rank may lack nodes: the last that has several, or z */
  bool spread; /* over the ranks; else the one that `leads` has all nodes, and the others none */
  bool leads;
  int most_gathered; /* a coarser lattice of up to so many nodes is not worth spreading */
} whorl_lattice;

/* The shape of one of the caller's arrays, in the lattice's order of axes, and the part of it that is at hand.
 */
typedef struct {
  int n[3], first[3];
  int64_t stride[3], count;
} whorl_layout;

/* Where a place along an axis is stored. */
INLINE int stored_place(const int first[3], const int n[3], int axis, int at) {
  return axis == 0 ? at : at - first[axis] + (at < first[axis] ? n[axis] : 0);
}

INLINE int64_t layout_index(const whorl_layout *layout, const int at[3]) {
  int64_t index = 0;
  FOR_AXES(axis) {
    index += stored_place(layout->first, layout->n, axis, at[axis]) * layout->stride[axis];
  }
  return index;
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
  bool at_seam[3]; /* the edge upwards leads round to the first node */
} site;

HOST_INLINE int64_t lattice_stride(const whorl_lattice *lattice, int axis) {
  return axis == 0 ? 1 : axis == 1 ? lattice->n[0] : (int64_t)lattice->n[0] * lattice->size[1];
}

/* The part of an index that a place along one axis makes. */
INLINE int64_t lattice_offset(const whorl_lattice *lattice, int axis, int at) {
  return stored_place(lattice->first, lattice->n, axis, at) * lattice_stride(lattice, axis);
}

INLINE int64_t lattice_index(const whorl_lattice *lattice, int i, int j, int k) {
  return i + lattice_offset(lattice, 1, j) + lattice_offset(lattice, 2, k);
}

/* The number of places along an axis that kernels visit. */
HOST_INLINE int lattice_span(const whorl_lattice *lattice, int axis) {
  return lattice->high[axis] - lattice->low[axis];
}

/* The nodes that kernels visit have consecutive indices. */
HOST_INLINE int64_t lattice_visited(const whorl_lattice *lattice) {
  return (int64_t)lattice->n[0] * lattice_span(lattice, 1) * lattice_span(lattice, 2);
}

HOST_INLINE int64_t lattice_start(const whorl_lattice *lattice) {
  return lattice->n[0] * (lattice->low[1] + (int64_t)lattice->n[1] * lattice->low[2]) - lattice->offset;
}

INLINE bool lattice_owns(const whorl_lattice *lattice, int64_t index) {
  return (uint64_t)(index - lattice_start(lattice)) < (uint64_t)lattice_visited(lattice);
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
    const int64_t stride = lattice_stride(lattice, axis), across = lattice->seam[axis] * stride;
    s.up[axis] = s.index + (s.at[axis] < last ? stride : across);
    s.down[axis] = s.index + (s.at[axis] > 0 ? -stride : -across);
    s.has_up[axis] = (s.at[axis] < last) | lattice->wraps[axis];
    s.has_down[axis] = (s.at[axis] > 0) | lattice->wraps[axis];
    s.at_seam[axis] = (s.at[axis] == last) & lattice->wraps[axis];
  }
  return s;
}

INLINE site site_of(const whorl_lattice *lattice, int64_t index) {
  const int64_t row = index / lattice->n[0];
  const int j = (int)(row % lattice->size[1]) + lattice->first[1],
            k = (int)(row / lattice->size[1]) + lattice->first[2];
  return site_at(lattice, (int)(index % lattice->n[0]), j < lattice->n[1] ? j : j - lattice->n[1],
                 k < lattice->n[2] ? k : k - lattice->n[2]);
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
