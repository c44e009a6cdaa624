/* Coarsens the operator along one axis at a time.
 *
 * A dropped node takes a x_left + b x_right, each transported along its edge, with a + b = 1. Put into the
 * energy, that gives the edges along the axis exactly. An edge across the axis between two dropped nodes
 * is bounded by a and b times the edges beside it, since the square is convex. So the coarse operator has
 * seven points and is never softer than the Galerkin one: a correction cannot overshoot, whatever the mask,
 * and flux that a coarse face cannot resolve turns into a potential instead of aliasing. */
#ifndef WHORL_KERNELS_MULTIGRID_H
#define WHORL_KERNELS_MULTIGRID_H

#include "kernel.h"
#include "stencil_row.h"

/* For each node along the axis, two nodes of the other lattice with their weights. From a fine node they are
 * its parents, with a and b. From a coarse node they are its dropped neighbours, with b and a, or 0. */
typedef struct {
  const int32_t *below, *above;
  const int32_t *same; /* from a coarse node, the same fine node; from a fine one, 1 if it is dropped */
  const float *low, *high;
} axis_map;

/* The site's index in the other lattice, with `node` for its place along the axis. */
INLINE int64_t mapped_index(const whorl_lattice *other, site s, int axis, int node) {
  return lattice_index(other, axis == 0 ? node : s.at[0], axis == 1 ? node : s.at[1],
                       axis == 2 ? node : s.at[2]);
}

typedef struct {
  whorl_lattice lattice, other;
  axis_map map;
  const real *angles; /* one plane: the fine edges along the axis */
  const cplx *from;
  cplx *out;
} transfer_args;

INLINE cplx interpolated(const transfer_args *a, site s, int axis) {
  const axis_map *map = &a->map;
  const int at = s.at[axis];
  const cplx low = c_scale(map->low[at], c_fast_turn(a->angles[s.down[axis]] * (real)map->same[at]));
  const cplx high = c_scale(map->high[at], c_fast_turn(-a->angles[s.index]));
  return c_fma(low, c_load(a->from, mapped_index(&a->other, s, axis, map->below[at])),
               c_mul(high, c_load(a->from, mapped_index(&a->other, s, axis, map->above[at]))));
}

/* The adjoint. */
INLINE cplx restricted(const transfer_args *a, site s, int axis) {
  const axis_map *map = &a->map;
  const int at = s.at[axis];
  const int64_t below = mapped_index(&a->other, s, axis, map->below[at]);
  const int64_t same = mapped_index(&a->other, s, axis, map->same[at]);
  const int64_t above = mapped_index(&a->other, s, axis, map->above[at]);
  const cplx low = c_scale(map->low[at], c_fast_turn(a->angles[below]));
  const cplx high = c_scale(map->high[at], c_fast_turn(-a->angles[same]));
  return c_fma(low, c_load(a->from, below), c_fma(high, c_load(a->from, above), c_load(a->from, same)));
}

typedef struct {
  whorl_lattice lattice, other;
  axis_map map;
  whorl_stencil fine;
  double shift;
  real *angles, *weights, *site_term;
  real *losses; /* on the edges: what each adds to the site terms at both its ends */
} coarsen_args;

INLINE real shifted_term(const coarsen_args *a, int64_t node) {
  return real_max(a->fine.site_term[node] + (real)a->shift * a->fine.mass[node], 0);
}

INLINE void coarsen(const coarsen_args *a, site s, int axis) {
  const int64_t count = a->other.count, coarse_count = a->lattice.count;
  const int at = s.at[axis];
  const int64_t below = mapped_index(&a->other, s, axis, a->map.below[at]);
  const int64_t here = mapped_index(&a->other, s, axis, a->map.same[at]);
  const int64_t above = mapped_index(&a->other, s, axis, a->map.above[at]);
  const real low = a->map.low[at], high = a->map.high[at], dropped = REAL_FUNCTION(ceil)(high);
  const real *t = a->fine.angles + axis * count, *w = a->fine.weights + axis * count;

  const real far = 1 - high, term_above = shifted_term(a, above);
  const real joined_angle = t[here] + dropped * t[above];
  const real joined = real_max(w[here] * far * far + w[above] * high * high - term_above * high * far, 0);
  const real is_edge = (real)(a->lattice.n[axis] > 1); /* else it is a loop round a periodic axis */
  a->site_term[s.index] = shifted_term(a, here) + low * shifted_term(a, below) + high * term_above +
                          (1 - is_edge) * joined * c_norm2(c_chord(joined_angle));
  a->angles[axis * coarse_count + s.index] = joined_angle;
  a->weights[axis * coarse_count + s.index] = is_edge * joined;
  a->losses[axis * coarse_count + s.index] = 0;

  UNROLL for (int turn = 0; turn < 2; ++turn) {
    const int across = turn ? previous_axis(axis) : next_axis(axis);
    const real *u = a->fine.angles + across * count, *v = a->fine.weights + across * count;
    const int64_t hops = across == 0                               ? s.up[0] - s.index
                         : s.at[across] + 1 < a->lattice.n[across] ? 1
                                                                   : a->other.seam[across];
    const int64_t step = hops * lattice_stride(&a->other, across);
    /* Three edges in parallel, whose phases differ by the flux between them. */
    const real v_low = low * v[below], v_high = high * v[above], total = v[here] + v_low + v_high;
    const cplx spread = c_add(c_scale(v_low, c_chord((u[below] - u[here]) + (t[below + step] - t[below]))),
                              c_scale(v_high, c_chord((u[above] - u[here]) + (t[here] - t[here + step]))));
    const cplx sum = c_make(total + spread.re, spread.im);
    const real weight = real_sqrt(c_norm2(sum));
    const real angle = u[here] + c_turns_of(sum);
    a->angles[across * coarse_count + s.index] = angle - real_round(angle);
    a->weights[across * coarse_count + s.index] = weight;
    a->losses[across * coarse_count + s.index] = /* total - weight, without cancellation */
        real_max(-2 * total * spread.re - c_norm2(spread), 0) / real_max(total + weight, (real)1e-30);
  }
}

/* The axis is a constant in each kernel. */
#define AXIS_KERNELS(name, axis) \
  typedef transfer_args interpolate_##name##_args, correct_##name##_args, restrict_##name##_args; \
  typedef coarsen_args coarsen_##name##_args; \
  INLINE cplx interpolate_##name(const transfer_args *a, site s) { return interpolated(a, s, axis); } \
  INLINE cplx correct_##name(const transfer_args *a, site s) { \
    return c_add(c_load(a->out, s.index), interpolated(a, s, axis)); \
  } \
  INLINE cplx restrict_##name(const transfer_args *a, site s) { return restricted(a, s, axis); } \
  INLINE void coarsen_##name(const coarsen_args *a, site s) { coarsen(a, s, axis); } \
  FIELD_KERNEL(interpolate_##name) \
  FIELD_KERNEL(correct_##name) \
  FIELD_KERNEL(restrict_##name) \
  SITE_KERNEL(coarsen_##name)
AXIS_KERNELS(along_x, 0)
AXIS_KERNELS(along_y, 1)
AXIS_KERNELS(along_z, 2)

typedef coarsen_args add_losses_args;

INLINE void add_losses(const add_losses_args *a, site s) {
  real sum = 0;
  FOR_AXES(axis) {
    const real *losses = a->losses + axis * a->lattice.count;
    sum += losses[s.index] + losses[s.down[axis]] * (real)s.has_down[axis];
  }
  a->site_term[s.index] += sum;
}
SITE_KERNEL(add_losses)

typedef struct {
  int64_t count;
  whorl_lattice lattice;
  whorl_stencil stencil;
  double shift;
  double *matrix; /* complex, by columns; starts as zeros */
} spell_out_matrix_args;

INLINE void add_entry(const spell_out_matrix_args *a, int64_t row, int64_t column, real weight, cplx phase) {
  double *entry = a->matrix + 2 * (row + a->count * column);
  entry[0] += (double)weight * phase.re;
  entry[1] += (double)weight * phase.im;
}

/* K + shift M as a dense matrix. */
INLINE void spell_out_matrix(const spell_out_matrix_args *a, int64_t node) {
  const site s = site_of(&a->lattice, node);
  const stencil_row row = row_at(&a->stencil, false, a->count, s);
  add_entry(a, node, node, row_diagonal(&row) + (real)a->shift * row.mass, c_make(1, 0));
  FOR_AXES(axis) {
    const real *t = a->stencil.angles + axis * a->count;
    add_entry(a, node, s.up[axis], -row.up[axis], c_turn(-t[node]));
    add_entry(a, node, s.down[axis], -row.down[axis], c_turn(t[s.down[axis]]));
  }
}
ITEM_KERNEL(spell_out_matrix)

typedef struct {
  int64_t count;
  const double *matrix; /* complex, by columns */
  const cplx *x;
  cplx *out;
} multiply_dense_args;

INLINE void multiply_dense(const multiply_dense_args *a, int64_t row) {
  double re = 0, im = 0;
  for (int64_t column = 0; column < a->count; ++column) {
    const double *entry = a->matrix + 2 * (row + a->count * column);
    const cplx x = c_load(a->x, column);
    re += entry[0] * x.re - entry[1] * x.im;
    im += entry[0] * x.im + entry[1] * x.re;
  }
  c_store(a->out, row, c_make((real)re, (real)im));
}
ITEM_KERNEL(multiply_dense)

#endif
