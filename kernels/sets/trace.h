/* Finds where the zero lines of a complex field cross the faces, and links the crossings.
 *
 * With phases and angles in turns, an edge's jump is the whole number k = round(phase_j - phase_i - t).
 * The phase's step along the edge is then d = phase_j - phase_i - k, and a face's winding is the sum of
 * -k round it. Each jump is computed once, so as many lines leave every cell as enter it. */
#ifndef WHORL_KERNELS_TRACE_H
#define WHORL_KERNELS_TRACE_H

#include "kernel.h"

typedef struct {
  double point[3]; /* fractional node indices */
  int64_t node;    /* the lowest corner of the face */
  uint32_t next;   /* the crossing by which the line leaves the cell that it enters here */
  int8_t axis, direction;
} whorl_crossing;

#define NO_CROSSING UINT32_MAX
enum { JUMPS_VALID = 1 << 24 };

typedef struct {
  whorl_lattice lattice;
  const cplx *psi;
  const real *turns; /* NULL for zeros */
  const uint8_t *valid;
  real *phases;
  uint32_t *jumps; /* a byte an axis, modulo 256, and JUMPS_VALID */
  uint32_t *first; /* a node's count of crossings, then the index of its first */
  int64_t count;   /* of crossings */
  whorl_crossing *crossings;
} crossing_args;
typedef crossing_args find_phases_args, find_jumps_args, find_bare_jumps_args, hide_jumps_args,
    count_crossings_args, place_crossings_args, link_crossings_args;

INLINE void find_phases(const find_phases_args *a, site s) {
  a->phases[s.index] = c_turns_of(c_load(a->psi, s.index));
}
SITE_KERNEL(find_phases)

INLINE void write_jumps(const find_jumps_args *a, site s, bool gauged) {
  uint32_t jumps = JUMPS_VALID;
  FOR_AXES(axis) {
    const real turns = gauged ? a->turns[axis * a->lattice.count + s.index] : 0;
    const real jump = real_round(a->phases[s.up[axis]] - a->phases[s.index] - turns);
    const real reduced = jump - 256 * real_round(jump / 256);
    jumps |= ((uint32_t)(int32_t)(real_abs(reduced) <= 128 ? reduced : 0) & 0xFFU) << 8 * axis;
  }
  a->jumps[s.index] = jumps;
}

INLINE void find_jumps(const find_jumps_args *a, site s) { write_jumps(a, s, true); }
SITE_KERNEL(find_jumps)
INLINE void find_bare_jumps(const find_bare_jumps_args *a, site s) { write_jumps(a, s, false); }
SITE_KERNEL(find_bare_jumps)

INLINE void hide_jumps(const hide_jumps_args *a, site s) { a->jumps[s.index] *= a->valid[s.index]; }
SITE_KERNEL(hide_jumps)

INLINE bool face_is_traced(const uint32_t *jumps, site s, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis);
  const uint32_t all = jumps[s.index] & jumps[s.up[p]] & jumps[s.up[q]] & jumps[site_diagonal(s, p, q)];
  return site_has_face(s, axis) & (all >= JUMPS_VALID);
}

INLINE int face_winding(const uint32_t *jumps, site s, int axis) {
  const int p = next_axis(axis), q = previous_axis(axis);
  const uint32_t sum = (jumps[s.up[q]] >> 8 * p) - (jumps[s.index] >> 8 * p) + (jumps[s.index] >> 8 * q) -
                       (jumps[s.up[p]] >> 8 * q);
  return ((int32_t)(sum << 24U) >> 24) * face_is_traced(jumps, s, axis);
}

INLINE int int_abs(int x) { return x < 0 ? -x : x; }

INLINE void count_crossings(const count_crossings_args *a, site s, double *total) {
  int count = 0;
  FOR_AXES(axis) {
    count += int_abs(face_winding(a->jumps, s, axis));
  }
  a->first[s.index] = (uint32_t)count;
  *total += count;
}
SITE_SUM_KERNEL(count_crossings, 1)

INLINE real c_cross(cplx a, cplx b) { return a.re * b.im - a.im * b.re; }
INLINE real clamp_unit(real x) { return x > 0 ? real_min(x, 1) : 0; }

/* The zero of a + b u + c v + d u v that is nearest the unit square, moved into it. */
INLINE void bilinear_root(cplx a, cplx b, cplx c, cplx d, real root[2]) {
  /* At a zero, a + b u is parallel to c + d u: a quadratic in u. */
  const real square = c_cross(b, d), linear = c_cross(a, d) + c_cross(b, c), constant = c_cross(a, c);
  const real spread = real_sqrt(real_max(linear * linear - 4 * square * constant, 0));
  const real half = -(linear + (linear < 0 ? -spread : spread)) / 2;
  real nearest = 2;
  root[0] = root[1] = (real)0.5;
  UNROLL for (int which = 0; which < 2; ++which) {
    const real u = which ? half / square : constant / half;
    const cplx slope = c_add(c, c_scale(u, d));
    const real v = -c_mul(c_add(a, c_scale(u, b)), c_conj(slope)).re / c_norm2(slope);
    const real outside = real_abs(u - clamp_unit(u)) + real_abs(v - clamp_unit(v));
    if (outside < nearest) {
      nearest = outside;
      root[0] = clamp_unit(u);
      root[1] = clamp_unit(v);
    }
  }
}

/* Transports the corners to one gauge, with the face's flux spread evenly over its edges. */
INLINE void face_root(const place_crossings_args *a, site s, int axis, real root[2]) {
  const int p = next_axis(axis), q = previous_axis(axis);
  cplx z[4] = {c_load(a->psi, s.index), c_load(a->psi, s.up[p]), c_load(a->psi, s.up[q]),
               c_load(a->psi, site_diagonal(s, p, q))};
  if (a->turns) {
    const real *along_p = a->turns + p * a->lattice.count, *along_q = a->turns + q * a->lattice.count;
    const real quarter = face_curl(a->turns, a->lattice.count, s, axis) / 4, to_p = quarter - along_p[s.index];
    z[1] = c_mul(c_turn(to_p), z[1]);
    z[2] = c_mul(c_turn(-quarter - along_q[s.index]), z[2]);
    z[3] = c_mul(c_turn(to_p + quarter - along_q[s.up[p]]), z[3]);
  }
  real size = 0;
  UNROLL for (int corner = 0; corner < 4; ++corner) { size += real_abs(z[corner].re) + real_abs(z[corner].im); }
  UNROLL for (int corner = 0; corner < 4; ++corner) { z[corner] = c_scale(1 / size, z[corner]); }
  bilinear_root(z[0], c_sub(z[1], z[0]), c_sub(z[2], z[0]), c_sub(c_add(z[0], z[3]), c_add(z[1], z[2])), root);
}

INLINE int64_t node_of_crossing(const place_crossings_args *a, int64_t item) {
  int64_t node = 0;
  for (int64_t left = a->lattice.count; left > 1; left -= left / 2) {
    node += a->first[node + left / 2] <= item ? left / 2 : 0;
  }
  return node;
}

/* A node's crossings are in the order of their axes, and a face has as many as its winding. */
INLINE void place_crossings(const place_crossings_args *a, int64_t item) {
  const site s = site_of(&a->lattice, node_of_crossing(a, item));
  int earlier = (int)(item - a->first[s.index]);
  FOR_AXES(axis) {
    const int winding = face_winding(a->jumps, s, axis);
    if (earlier >= 0 && earlier < int_abs(winding)) {
      real root[2];
      face_root(a, s, axis, root);
      whorl_crossing crossing = {{0, 0, 0}, s.index, NO_CROSSING, (int8_t)axis, (int8_t)(winding > 0 ? 1 : -1)};
      crossing.point[axis] = s.at[axis];
      crossing.point[next_axis(axis)] = s.at[next_axis(axis)] + (double)root[0];
      crossing.point[previous_axis(axis)] = s.at[previous_axis(axis)] + (double)root[1];
      a->crossings[item] = crossing;
    }
    earlier -= int_abs(winding);
  }
}
ITEM_KERNEL(place_crossings)

enum { MOST_PAIRED = 6 }; /* lines through one cell that are paired by distance; any more, in order */

/* The crossings that enter (sense 1) or leave (sense -1) a cell, in a fixed order. Lists the first
 * MOST_PAIRED. Entering, returns the rank of crossing `wanted`; leaving, the crossing of rank `wanted`. */
INLINE uint32_t list_crossings(const link_crossings_args *a, site cell, int sense, uint32_t listed[MOST_PAIRED],
                               int *count, uint32_t wanted) {
  uint32_t found = NO_CROSSING;
  *count = 0;
  UNROLL for (int face = 0; face < 6; ++face) {
    const int64_t node = face % 2 ? cell.up[face / 2] : cell.index;
    for (uint32_t index = a->first[node]; index < a->first[node + 1]; ++index) {
      if (a->crossings[index].axis == face / 2 &&
          a->crossings[index].direction == (face % 2 ? -sense : sense)) {
        found = sense > 0 && index == wanted              ? (uint32_t)*count
                : sense < 0 && (uint32_t)*count == wanted ? index
                                                          : found;
        if (*count < MOST_PAIRED) {
          listed[*count] = index;
        }
        ++*count;
      }
    }
  }
  return found;
}

INLINE double distance2_in_cell(const link_crossings_args *a, site cell, uint32_t from, uint32_t to) {
  double sum = 0;
  FOR_AXES(axis) { /* the upper face of a periodic axis' last cell is at 0 */
    const double start = a->crossings[from].point[axis], end = a->crossings[to].point[axis];
    const double step =
        (end < cell.at[axis] ? cell.at[axis] + 1 : end) - (start < cell.at[axis] ? cell.at[axis] + 1 : start);
    sum += step * step;
  }
  return sum;
}

/* Every line that enters a cell works out the same pairing, the nearest pair first, and keeps its own part. */
INLINE void link_crossings(const link_crossings_args *a, int64_t item) {
  whorl_crossing *crossing = &a->crossings[item];
  if (!lattice_owns(&a->lattice, crossing->node)) {
    return;
  }
  const site face = site_of(&a->lattice, crossing->node);
  int64_t entered = -1;
  FOR_AXES(axis) {
    if (axis == crossing->axis && (crossing->direction > 0 ? face.has_up[axis] : face.has_down[axis])) {
      entered = crossing->direction > 0 ? face.index : face.down[axis];
    }
  }
  if (entered < 0) {
    return;
  }
  const site cell = entered == face.index ? face : site_of(&a->lattice, entered);
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    if (a->jumps[corner_index(cell, corner)] < JUMPS_VALID) {
      return;
    }
  }
  uint32_t in[MOST_PAIRED], out[MOST_PAIRED];
  int count = 0;
  const uint32_t rank = list_crossings(a, cell, 1, in, &count, (uint32_t)item);
  crossing->next = list_crossings(a, cell, -1, out, &count, rank);
  for (int left = count <= MOST_PAIRED ? count : 0; left > 0 && count > 1; --left) {
    int best_in = 0, best_out = 0;
    double best = 4;
    for (int pair = 0; pair < left * left; ++pair) {
      const double distance2 = distance2_in_cell(a, cell, in[pair / left], out[pair % left]);
      if (distance2 < best) {
        best = distance2;
        best_in = pair / left;
        best_out = pair % left;
      }
    }
    if (in[best_in] == item) {
      crossing->next = out[best_out];
      return;
    }
    in[best_in] = in[left - 1];
    out[best_out] = out[left - 1];
  }
}
ITEM_KERNEL(link_crossings)

/* A rectangle of faces with normal `axis`: rows of `length` faces along `inner`, from node `low`. */
typedef struct {
  int axis, inner, length, rows;
  int low[3];
} whorl_rectangle;

typedef struct {
  int64_t count; /* rectangles x most_rows */
  whorl_lattice lattice;
  const real *turns;
  const uint32_t *jumps;
  const whorl_rectangle *rectangles;
  int most_rows;
  float *excess; /* for each row: the sum of flux - winding over its valid faces, and their number */
} sum_excess_args;

INLINE void sum_excess(const sum_excess_args *a, int64_t item) {
  const whorl_rectangle r = a->rectangles[item / a->most_rows];
  const int row = (int)(item % a->most_rows);
  real excess = 0, faces = 0;
  FOR_AXES(axis) {
    for (int step = 0; axis == r.axis && row < r.rows && step < r.length; ++step) {
      int at[3];
      bool owned = true;
      FOR_AXES(c) {
        at[c] = r.low[c] + (c == axis ? 0 : c == r.inner ? step : row);
        owned &= (at[c] >= a->lattice.low[c]) & (at[c] < a->lattice.high[c]);
      }
      const site s = site_at(&a->lattice, at[0], at[1], at[2]);
      if (owned && face_is_traced(a->jumps, s, axis)) {
        excess += face_curl(a->turns, a->lattice.count, s, axis) - (real)face_winding(a->jumps, s, axis);
        ++faces;
      }
    }
  }
  a->excess[2 * item] = (float)excess;
  a->excess[2 * item + 1] = (float)faces;
}
ITEM_KERNEL(sum_excess)

#endif
