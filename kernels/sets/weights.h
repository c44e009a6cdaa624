/* The masses and weights of an orthogonal grid, with its mask, potential and walls. */
#ifndef WHORL_KERNELS_WEIGHTS_H
#define WHORL_KERNELS_WEIGHTS_H

#include "geometry.h"
#include "kernel.h"
#include "stencil_row.h"
#include "typed.h"

typedef struct {
  whorl_lattice lattice;
  whorl_geometry geometry;
  const double *width[3]; /* straight grids: of the dual cells */
  double axis_length[3];  /* straight grids: of geometry.axes */
  bool at_cells, zero_boundary;
  double per_mass, per_weight; /* the inverse units */
  const uint8_t *valid;        /* may be NULL */
  whorl_layout layout;
  typed_array potential; /* may have no data */
  real *weights, *site_term, *mass;
} place_masses_args, place_weights_args, count_skewed_args;

/* Inlined at each of their many uses, the curvilinear parts would take ten times as long to compile. */
#ifdef __CUDACC__
#define CURVED static __device__ __noinline__
#else
#define CURVED static __attribute__((noinline, unused))
#endif

CURVED double curved_length(const place_masses_args *a, site s, int axis) {
  double edge[3];
  FOR_AXES(c) {
    edge[c] = curved_edge(&a->geometry, a->lattice.count, s, axis, c);
  }
  return sqrt(dot3(edge, edge));
}

CURVED double curved_width(const place_masses_args *a, site s, int axis) {
  const double below = s.has_down[axis] ? curved_length(a, site_below(&a->lattice, s, axis), axis) : 0;
  const double both = below + curved_length(a, s, axis);
  return a->lattice.n[axis] == 1 ? 1 : a->at_cells && s.has_up[axis] != s.has_down[axis] ? both : both / 2;
}

INLINE double dual_width(const place_masses_args *a, site s, int axis) {
  return a->geometry.nodes ? curved_width(a, s, axis) : a->width[axis][s.at[axis]] * a->axis_length[axis];
}

INLINE double dual_area(const place_masses_args *a, site s, int axis) {
  return dual_width(a, s, next_axis(axis)) * dual_width(a, s, previous_axis(axis));
}

/* Counts the nodes that are kept. */
INLINE void place_masses(const place_masses_args *a, site s, double *sums) {
  const double potential = a->potential.data ? typed_load(a->potential, layout_index(&a->layout, s.at), 0) : 0;
  bool kept = is_finite(potential) && (!a->valid || a->valid[s.index]);
  FOR_AXES(axis) {
    kept = kept && !(a->zero_boundary && !a->at_cells && s.has_up[axis] != s.has_down[axis]);
  }
  const double volume = dual_area(a, s, 0) * dual_width(a, s, 0);
  a->mass[s.index] = kept ? (real)(volume * a->per_mass) : 0;
  a->site_term[s.index] = kept ? (real)(volume * a->per_weight * potential) : 0;
  sums[0] += kept ? 1 : 0;
}
SITE_SUM_KERNEL(place_masses, 1)

CURVED double curved_weight(const place_weights_args *a, site s, int axis) {
  const double both = dual_area(a, s, axis) + dual_area(a, site_of(&a->lattice, s.up[axis]), axis);
  return both / 2 / curved_length(a, s, axis);
}

/* Of the edge upwards from a site or, if `down`, from the site below it. */
INLINE double edge_weight(const place_weights_args *a, site s, int axis, bool down) {
  if (a->geometry.nodes) {
    return curved_weight(a, down ? site_below(&a->lattice, s, axis) : s, axis) * a->per_weight;
  }
  const int at = down ? (s.at[axis] > 0 ? s.at[axis] : a->lattice.n[axis]) - 1 : s.at[axis];
  return dual_area(a, s, axis) / (fabs(a->geometry.step[axis][at]) * a->axis_length[axis]) * a->per_weight;
}

/* Under a zero boundary, an edge to a node that is left out ends at a wall; so does an outer cell face. */
INLINE void place_weights(const place_weights_args *a, site s) {
  const bool kept = a->mass[s.index] > 0;
  double walls = 0;
  FOR_AXES(axis) {
    const double weight = kept && s.has_up[axis] ? edge_weight(a, s, axis, false) : 0;
    const bool joined = a->mass[s.up[axis]] > 0;
    a->weights[axis * a->lattice.count + s.index] = joined ? (real)weight : 0;
    if (kept && a->zero_boundary) {
      walls += joined ? 0 : weight;
      walls += a->mass[s.down[axis]] > 0 ? 0 : edge_weight(a, s, axis, true);
      if (s.has_up[axis] != s.has_down[axis]) {
        walls += 2 * dual_area(a, s, axis) / dual_width(a, s, axis) * a->per_weight;
      }
    }
  }
  a->site_term[s.index] += (real)walls;
}
SITE_KERNEL(place_weights)

/* Counts the faces of a curvilinear grid whose midlines are over 1 degree from a right angle, and the
 * edges of no length. */
CURVED void count_skewed(const count_skewed_args *a, site s, double *sums) {
  FOR_AXES(axis) {
    const int p = next_axis(axis), q = previous_axis(axis);
    const site beside_p = site_of(&a->lattice, s.up[p]), beside_q = site_of(&a->lattice, s.up[q]);
    const int64_t count = a->lattice.count;
    double u[3], v[3];
    FOR_AXES(c) {
      u[c] = curved_edge(&a->geometry, count, s, p, c) + curved_edge(&a->geometry, count, beside_q, p, c);
      v[c] = curved_edge(&a->geometry, count, s, q, c) + curved_edge(&a->geometry, count, beside_p, q, c);
    }
    sums[0] += site_has_face(s, axis) && dot3(u, v) * dot3(u, v) > 3e-4 * dot3(u, u) * dot3(v, v) ? 1 : 0;
    sums[1] += s.has_up[axis] && curved_length(a, s, axis) <= 1e-9 * a->axis_length[axis] ? 1 : 0;
  }
}
SITE_SUM_KERNEL(count_skewed, 2)

typedef struct {
  whorl_lattice lattice;
  whorl_stencil stencil;
  real *weights, *site_term, *mass; /* the first two may be NULL */
} spell_out_plain_args;

/* Writes a plain grid's coefficients as planes. */
INLINE void spell_out_plain(const spell_out_plain_args *a, site s) {
  const stencil_row row = row_at(&a->stencil, true, a->lattice.count, s);
  a->mass[s.index] = row.mass;
  if (a->weights) {
    a->site_term[s.index] = 0;
    FOR_AXES(axis) {
      a->weights[axis * a->lattice.count + s.index] = row.up[axis];
    }
  }
}
SITE_KERNEL(spell_out_plain)

/* Floats as unsigned integers in the same order. */
typedef union {
  float value;
  uint32_t bits;
} float_bits;

INLINE uint32_t order_key(float value) {
  const float_bits number = {value};
  return number.bits >> 31U ? ~number.bits : number.bits | 0x80000000U;
}

INLINE float order_key_value(uint32_t key) {
  float_bits number;
  number.bits = key >> 31U ? key & 0x7FFFFFFFU : ~key;
  return number.value;
}

enum { BOUND_NOT_FINITE, BOUND_MASS, BOUND_WEIGHT, BOUND_TERMS };

typedef struct {
  whorl_lattice lattice;
  whorl_stencil stencil;
  uint32_t *keys; /* from 0: of minus the lower bound, and of the upper bound */
} bound_spectrum_args;

/* Gershgorin's bounds on the eigenvalues. */
INLINE void bound_spectrum(const bound_spectrum_args *a, site s, double *sums) {
  stencil_row row = row_at(&a->stencil, false, a->lattice.count, s);
  if (row.mass > 0) {
    const float upper = (float)((2 * row_diagonal(&row) - row.site_term) / row.mass);
    atomic_max_u32(a->keys, order_key((float)(-row.site_term / row.mass)));
    atomic_max_u32(a->keys + 1, order_key(upper));
    sums[BOUND_NOT_FINITE] += is_finite(upper) ? 0 : 1;
    sums[BOUND_MASS] += row.mass;
    row.site_term = 0;
    sums[BOUND_WEIGHT] += row_diagonal(&row);
  }
}
SITE_SUM_KERNEL(bound_spectrum, BOUND_TERMS)

#endif
