/* Tells gaps in the data from obstacles, and continues the velocity into both. */
#ifndef WHORL_KERNELS_GAPS_H
#define WHORL_KERNELS_GAPS_H

#include "kernel.h"
#include "node_state.h"

enum {
  LARGEST_PATCH = 127, /* so that an offset within a patch fits a byte */
  BOUNDARY_SIZE = 16,  /* what a node on an open boundary counts for: its patch is not enclosed */
  PATCH_START = 0x808080
};
enum { PATCHES_MISSING, PATCHES_MASKED, PATCH_NODES, PATCH_TERMS };

typedef struct {
  whorl_lattice lattice;
  const uint8_t *state;
  int largest;
  uint8_t *obstacle; /* set at every invalid node; cleared in small patches */
} find_small_patches_args;

/* `offset` holds one byte an axis, z highest, with PATCH_START for no offset. */
INLINE site patch_site(const whorl_lattice *lattice, site start, int offset) {
  int at[3];
  FOR_AXES(axis) {
    const int n = lattice->n[axis], moved = start.at[axis] + (offset >> 8 * axis & 0xFF) - 0x80;
    at[axis] = moved >= 0 && moved < n ? moved : (moved % n + n) % n;
  }
  return site_at(lattice, at[0], at[1], at[2]);
}

INLINE int add_to_patch(int *patch, int count, int offset) {
  for (int known = 0; known < count; ++known) {
    if (patch[known] == offset) {
      return count;
    }
  }
  patch[count] = offset;
  return count + 1;
}

/* A patch is a connected set of invalid nodes. Its lowest node floods it; a flood gives up as soon as
 * it meets a lower node or grows too large, so large patches cost little. */
INLINE void find_small_patches(const find_small_patches_args *a, site start, double *sums) {
  if (a->state[start.index] == NODE_VALID) {
    return;
  }
  int patch[LARGEST_PATCH + 7], count = 1, size = 0;
  patch[0] = PATCH_START;
  for (int next = 0; next < count; ++next) {
    const site s = patch_site(&a->lattice, start, patch[next]);
    bool enclosed = true;
    FOR_AXES(axis) {
      const int step = 1 << 8 * axis;
      if (s.has_down[axis] && a->state[s.down[axis]] != NODE_VALID) {
        if (patch[next] - step < PATCH_START) {
          return;
        }
        count = add_to_patch(patch, count, patch[next] - step);
      }
      if (s.has_up[axis] && a->state[s.up[axis]] != NODE_VALID) {
        count = add_to_patch(patch, count, patch[next] + step);
      }
      enclosed &= s.has_down[axis] == s.has_up[axis];
    }
    size += enclosed ? 1 : BOUNDARY_SIZE;
    if (size + count - next - 1 > a->largest) {
      return;
    }
  }
  for (int node = 0; node < count; ++node) {
    a->obstacle[patch_site(&a->lattice, start, patch[node]).index] = 0;
  }
  sums[PATCHES_MISSING] += a->state[start.index] == NODE_MISSING;
  sums[PATCHES_MASKED] += a->state[start.index] == NODE_MASKED;
  sums[PATCH_NODES] += count;
}
SITE_SUM_KERNEL(find_small_patches, PATCH_TERMS)

typedef struct {
  whorl_lattice lattice;
  const uint8_t *in;
  const uint8_t *bound; /* NULL: shrink by one node; else grow by one, within this set */
  uint8_t *out;
} reshape_set_args;

INLINE void reshape_set(const reshape_set_args *a, site s) {
  int members = a->in[s.index] != 0;
  FOR_AXES(axis) {
    members += (a->in[s.down[axis]] != 0) + (a->in[s.up[axis]] != 0);
  }
  a->out[s.index] = a->bound ? (members > 0) & (a->bound[s.index] != 0) : members == 7;
}
SITE_KERNEL(reshape_set)

typedef struct {
  whorl_lattice lattice;
  const uint8_t *obstacle, *wide;
  int ragged; /* the states whose obstacles keep only their wide parts */
  uint8_t *state;
} mark_gaps_args;

INLINE void mark_gaps(const mark_gaps_args *a, int64_t node) {
  const int state = a->state[node];
  const bool gap = (a->obstacle[node] == 0) | (((state & a->ragged) != 0) & (a->wide[node] == 0));
  a->state[node] = (uint8_t)(((state != NODE_VALID) & gap) ? NODE_GAP : state);
}
NODE_KERNEL(mark_gaps)

typedef struct {
  whorl_lattice lattice;
  uint8_t *state;
} states_to_flags_args;

INLINE void states_to_flags(const states_to_flags_args *a, int64_t node, double *valid_count) {
  const bool valid = (a->state[node] == NODE_VALID) | (a->state[node] == NODE_GAP);
  a->state[node] = valid;
  *valid_count += valid;
}
NODE_SUM_KERNEL(states_to_flags, 1)

/* One level of a pyramid whose nodes are the means of blocks of 2 x 2 x 2. */
typedef struct {
  whorl_lattice lattice, other; /* the level visited; the one above or below it */
  real *velocity, *other_velocity;
  uint8_t *state, *other_state;
  int repeats, parity;
} average_known_args, inherit_unknown_args, smooth_gaps_args;

INLINE void average_known(const average_known_args *a, site s) {
  const site low = site_at(&a->other, 2 * s.at[0], 2 * s.at[1], 2 * s.at[2]);
  real sum[3] = {0, 0, 0}, known = 0;
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    const int64_t child = corner_index(low, corner);
    const real weight = a->other_state[child] == NODE_VALID; /* the others hold 0 */
    FOR_AXES(c) {
      sum[c] += a->other_velocity[c * a->other.count + child];
    }
    known += weight;
  }
  FOR_AXES(c) {
    a->velocity[c * a->lattice.count + s.index] = sum[c] / real_max(known, 1);
  }
  a->state[s.index] = known > 0 ? NODE_VALID : NODE_GAP;
}
SITE_KERNEL(average_known)

INLINE void inherit_unknown(const inherit_unknown_args *a, site s) {
  if (a->state[s.index] != NODE_VALID) {
    const int64_t parent = lattice_index(&a->other, s.at[0] / 2, s.at[1] / 2, s.at[2] / 2);
    FOR_AXES(c) {
      a->velocity[c * a->lattice.count + s.index] = a->other_velocity[c * a->other.count + parent];
    }
  }
}
SITE_KERNEL(inherit_unknown)

/* Half a red-black Gauss-Seidel sweep of Laplace's equation. On a boundary it acts along the boundary,
 * which keeps a linear field exact; a corner has only one side to go by. */
INLINE void smooth_gaps(const smooth_gaps_args *a, site s) {
  if (a->state[s.index] != NODE_GAP || ((s.at[0] + s.at[1] + s.at[2]) & 1) != a->parity) {
    return;
  }
  bool used[3], corner = true;
  FOR_AXES(axis) {
    corner &= !(s.has_down[axis] && s.has_up[axis]);
  }
  int neighbours = 0;
  FOR_AXES(axis) {
    used[axis] = corner || (s.has_down[axis] && s.has_up[axis]);
    neighbours += used[axis] * (s.has_down[axis] + s.has_up[axis]);
  }
  FOR_AXES(c) {
    real *u = a->velocity + c * a->lattice.count, change = 0;
    FOR_AXES(axis) {
      change += used[axis] ? (u[s.down[axis]] - u[s.index]) + (u[s.up[axis]] - u[s.index]) : 0;
    }
    u[s.index] += change / (real)int_max(neighbours, 1);
  }
}
HOST_INLINE void smooth_gaps_next(smooth_gaps_args *a) { a->parity ^= 1; }
REPEATED_SITE_KERNEL(smooth_gaps)

#endif
