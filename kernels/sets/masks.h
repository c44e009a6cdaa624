/* Marks the nodes that a caller's mask hides. */
#ifndef WHORL_KERNELS_MASKS_H
#define WHORL_KERNELS_MASKS_H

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
        a->hidden_bits ? is_finite(value) && ((int64_t)value & a->hidden_bits) != 0 : !(fabs(value) >= 0.5);
    if (hidden && !(a->before && cell_has_hidden_point(a, s, corner))) {
      a->state[s.index] = NODE_MASKED;
    }
  }
}
SITE_KERNEL(apply_mask)

/* The usual case, several times faster: one byte for each node. */
typedef struct {
  int64_t count;
  const uint8_t *mask;
  uint8_t hidden_bits;
  uint8_t *state;
} apply_byte_mask_args;

INLINE void apply_byte_mask(const apply_byte_mask_args *a, int64_t node) {
  const uint8_t value = a->mask[node], state = a->state[node];
  a->state[node] = (((value & a->hidden_bits) != 0) | ((value | a->hidden_bits) == 0)) ? NODE_MASKED : state;
}
ITEM_KERNEL(apply_byte_mask)

#endif
