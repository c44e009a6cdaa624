/* What is derived from a solved Clebsch map. */
#ifndef WHORL_KERNELS_CLEBSCH_FIELDS_H
#define WHORL_KERNELS_CLEBSCH_FIELDS_H

#include "geometry.h"
#include "kernel.h"
#include "spinor.h"

/* Sums of the spin and of 1: over the valid nodes; weighted by the squared flux; and that times a ramp
 * across the grid. */
enum { SPIN_PLAIN, SPIN_VORTICAL = 4, SPIN_RAMPED = 8, SPIN_TERMS = 12 };

typedef struct {
  whorl_lattice lattice;
  clebsch_terms terms;
  const uint8_t *valid;  /* may be NULL */
  uint32_t *largest_gap; /* 1 - m, in units of GAP_UNIT */
  double per_flux2;      /* the inverse of a squared flux below which fluid counts as still */
} sum_spins_args, sum_still_steps_args, find_largest_gap_args;

#define GAP_UNIT 0x1p-24

INLINE real squared_flux(const sum_spins_args *a, site s) {
  real sum = 0;
  FOR_AXES(axis) {
    const real flux = face_curl(a->terms.turns, a->lattice.count, s, axis);
    sum += site_has_face(s, axis) && (!a->valid || face_is_valid(a->valid, s, axis)) ? flux * flux : 0;
  }
  return sum;
}

INLINE void sum_spins(const sum_spins_args *a, site s, double *sums) {
  const bool valid = !a->valid || a->valid[s.index];
  const real flux2 = squared_flux(a, s);
  real spin[4] = {0, 0, 0, 1}, ramp = 0;
  spinor_spin(spinor_load(a->terms.psi, a->lattice.count, s.index), spin);
  FOR_AXES(axis) {
    ramp += (real)(axis + 2) * (((real)s.at[axis] + (real)0.5) / (real)a->lattice.n[axis] - (real)0.5);
  }
  UNROLL for (int c = 0; c < 4; ++c) {
    sums[SPIN_PLAIN + c] += valid ? spin[c] : 0;
    sums[SPIN_VORTICAL + c] += flux2 * spin[c];
    sums[SPIN_RAMPED + c] += flux2 * ramp * spin[c];
  }
}
SITE_SUM_KERNEL(sum_spins, SPIN_TERMS)

/* The 3 x 3 sum of ds ds^T over the spin's steps along the edges in still fluid. */
INLINE void sum_still_steps(const sum_still_steps_args *a, site s, double *sums) {
  const int64_t count = a->lattice.count;
  const real stirred = 1 + squared_flux(a, s) * (real)a->per_flux2;
  real own[3], other[3];
  spinor_spin(spinor_load(a->terms.psi, count, s.index), own);
  FOR_AXES(axis) {
    const real weight = a->terms.weights[axis * count + s.index] > 0 ? 1 / (stirred * stirred) : 0;
    spinor_spin(spinor_load(a->terms.psi, count, s.up[axis]), other);
    UNROLL for (int entry = 0; entry < 9; ++entry) {
      sums[entry] += weight * (other[entry / 3] - own[entry / 3]) * (other[entry % 3] - own[entry % 3]);
    }
  }
}
SITE_SUM_KERNEL(sum_still_steps, 9)

INLINE void find_largest_gap(const find_largest_gap_args *a, site s) {
  const int64_t count = a->lattice.count;
  const spinor own = spinor_load(a->terms.psi, count, s.index);
  real least = 1;
  FOR_AXES(axis) {
    const real square = c_norm2(spinor_along(own, spinor_load(a->terms.psi, count, s.up[axis])));
    least = a->terms.weights[axis * count + s.index] > 0 ? real_min(least, square) : least;
  }
  atomic_max_u32(a->largest_gap, (uint32_t)((1 - real_sqrt(least)) / (real)GAP_UNIT));
}
SITE_KERNEL(find_largest_gap)

typedef struct {
  int64_t count;
  double factors[2][2]; /* two complex numbers */
  const cplx *psi;
  cplx *out;
} mix_spinor_args;

INLINE void mix_spinor(const mix_spinor_args *a, int64_t node) {
  const spinor psi = spinor_load(a->psi, a->count, node);
  const cplx first = c_make((real)a->factors[0][0], (real)a->factors[0][1]);
  const cplx second = c_make((real)a->factors[1][0], (real)a->factors[1][1]);
  c_store(a->out, node, c_fma(first, psi.a, c_mul(second, psi.b)));
}
ITEM_KERNEL(mix_spinor)

typedef struct {
  whorl_lattice lattice, grid, finest; /* the first is the caller's tuples, a repeated plane included */
  int ratio[3];
  whorl_geometry geometry;
  clebsch_terms terms;
  const uint8_t *valid;           /* on the finest level; may be NULL */
  const real *velocity, *misfits; /* for the fitted velocity */
  double strength, twist[3], energy_unit;
  real *out; /* interleaved */
} export_spinor_args, export_spin_args, export_tube_level_args, export_fit_velocity_args, export_gradient_args;

INLINE site picked_site(const whorl_lattice *lattice, site tuple, const int ratio[3]) {
  int at[3];
  FOR_AXES(axis) {
    at[axis] = tuple.at[axis] * ratio[axis] < lattice->n[axis] ? tuple.at[axis] * ratio[axis] : 0;
  }
  return site_at(lattice, at[0], at[1], at[2]);
}

/* Zero at an invalid node. */
INLINE spinor picked_spinor(const export_spinor_args *a, site tuple) {
  const int64_t node = picked_site(&a->finest, tuple, a->ratio).index;
  return spinor_scale(c_make(!a->valid || a->valid[node] ? 1 : 0, 0),
                      spinor_load(a->terms.psi, a->finest.count, node));
}

/* Takes the twist out again, so that the spinor fits the flow's own angles. */
INLINE void write_spinor(const export_spinor_args *a, site tuple, spinor psi) {
  double turns = 0;
  FOR_AXES(axis) {
    turns -= a->twist[axis] * a->ratio[axis] * tuple.at[axis];
  }
  psi = spinor_scale(c_turn((real)(turns - rint(turns))), psi);
  c_store((cplx *)a->out, 2 * tuple.index, psi.a);
  c_store((cplx *)a->out, 2 * tuple.index + 1, psi.b);
}

INLINE void export_spinor(const export_spinor_args *a, site s) { write_spinor(a, s, picked_spinor(a, s)); }
SITE_KERNEL(export_spinor)

INLINE void export_spin(const export_spin_args *a, site s) {
  spinor_spin(picked_spinor(a, s), a->out + 3 * s.index);
}
SITE_KERNEL(export_spin)

INLINE void export_tube_level(const export_tube_level_args *a, site s) {
  a->out[s.index] = real_min(2 * c_norm2(picked_spinor(a, s).a) - 1, 1);
}
SITE_KERNEL(export_tube_level)

INLINE void export_gradient(const export_gradient_args *a, site s) {
  const spinor own = picked_spinor(a, s);
  const spinor_force force = force_at(&a->terms, a->finest.count, picked_site(&a->finest, s, a->ratio), own);
  const real scale = 2 * (real)a->energy_unit;
  write_spinor(a, s, spinor_from(own, c_make(0, scale * force.phase), c_scale(scale, force.tilt)));
}
SITE_KERNEL(export_gradient)

typedef struct {
  whorl_lattice lattice;
  clebsch_terms terms;
  real *misfits;
} find_misfits_args;

INLINE void find_misfits(const find_misfits_args *a, site s) {
  const int64_t count = a->lattice.count;
  const spinor own = spinor_load(a->terms.psi, count, s.index);
  FOR_AXES(axis) {
    const int64_t edge = axis * count + s.index;
    a->misfits[edge] = misfit_turns(own, spinor_load(a->terms.psi, count, s.up[axis]), a->terms.turns[edge]);
  }
}
SITE_KERNEL(find_misfits)

/* The vector between two places along one axis of the finest level, through a site. */
INLINE void span_along(const export_fit_velocity_args *a, site s, int axis, const int ends[2], double span[3]) {
  const double low = (double)ends[0] / a->ratio[axis], high = (double)ends[1] / a->ratio[axis];
  if (!a->geometry.nodes) {
    const double length =
        coordinate_at(&a->grid, &a->geometry, axis, high) - coordinate_at(&a->grid, &a->geometry, axis, low);
    FOR_AXES(c) {
      span[c] = length * a->geometry.axes[axis][c];
    }
    return;
  }
  double positions[2][3];
  for (int end = 0; end < 2; ++end) {
    double point[3];
    FOR_AXES(c) {
      point[c] = c != axis ? (double)s.at[c] / a->ratio[c] : end ? high : low;
    }
    position_at(&a->grid, &a->geometry, point, positions[end]);
  }
  FOR_AXES(c) {
    span[c] = positions[1][c] - positions[0][c];
  }
}

/* The misfit along the one or two edges at a node, and the vector that they span. With no edge to a valid
 * node there is no misfit. */
INLINE double misfit_along(const export_fit_velocity_args *a, site s, int axis, double span[3]) {
  const int64_t count = a->finest.count;
  const real *weights = a->terms.weights + axis * count, *misfits = a->misfits + axis * count;
  const bool up = weights[s.index] > 0, down = s.has_down[axis] && weights[s.down[axis]] > 0;
  const int ends[2] = {s.at[axis] - (down || (!up && s.has_down[axis])),
                       s.at[axis] + (up || (!down && s.has_up[axis]))};
  span_along(a, s, axis, ends, span);
  return a->strength * ((up ? misfits[s.index] : 0) + (down ? misfits[s.down[axis]] : 0));
}

/* The flow's vector, plus the one whose circulations along the node's edges are the misfits. On one layer
 * the map has no velocity along the normal. */
INLINE void export_fit_velocity(const export_fit_velocity_args *a, site tuple) {
  const int unrefined[3] = {1, 1, 1};
  const site s = picked_site(&a->finest, tuple, a->ratio);
  const int64_t node = picked_site(&a->grid, tuple, unrefined).index;
  double u[3], span[3][3], misfit[3], dual[3][3];
  FOR_AXES(axis) {
    u[axis] = a->velocity[axis * a->grid.count + node];
    misfit[axis] = misfit_along(a, s, axis, span[axis]);
  }
  if (a->grid.n[2] == 1) {
    cross3(span[0], span[1], span[2]);
    misfit[2] = -dot3(u, span[2]);
  }
  FOR_AXES(axis) {
    cross3(span[next_axis(axis)], span[previous_axis(axis)], dual[axis]);
  }
  const double volume = dot3(span[0], dual[0]);
  const double most = sqrt(dot3(span[0], span[0]) * dot3(dual[0], dual[0]));
  const double per_volume = fabs(volume) > 1e-6 * most ? 1 / volume : 0; /* a collapsed cell says nothing */
  FOR_AXES(c) {
    const double fit =
        u[c] + per_volume * (misfit[0] * dual[0][c] + misfit[1] * dual[1][c] + misfit[2] * dual[2][c]);
    a->out[3 * tuple.index + c] = !a->valid || a->valid[s.index] ? (real)fit : 0;
  }
}
SITE_KERNEL(export_fit_velocity)

#endif
