/* Sums and statistics of values on edges. */
#ifndef WHORL_KERNELS_EDGES_H
#define WHORL_KERNELS_EDGES_H

#include "geometry.h"
#include "kernel.h"

typedef struct {
  whorl_lattice lattice;
  const real *edges;
} total_edges_args;

INLINE void total_edges(const total_edges_args *a, int64_t node, double *sums) {
  FOR_AXES(axis) {
    sums[axis] += a->edges[axis * a->lattice.count + node];
  }
}
NODE_SUM_KERNEL(total_edges, 3)

typedef struct {
  int64_t count; /* nodes */
  real *edges;
  double shift[3];
} shift_edges_args;

INLINE void shift_edges(const shift_edges_args *a, int64_t node) {
  FOR_AXES(axis) {
    a->edges[axis * a->count + node] += (real)a->shift[axis];
  }
}
ITEM_KERNEL(shift_edges)

/* Three sums of |flux|, three counts of faces, and the sum of |circulation| over edges. */
enum { FLUX_SIZE, FLUX_FACES = 3, FLUX_EDGE_SIZE = 6, FLUX_TERMS };
/* Bins are logarithmic from a threshold up. Copies of the histogram keep the threads' additions apart. */
enum { BINS_AN_OCTAVE = 8, FLUX_BINS = 32 * BINS_AN_OCTAVE, HISTOGRAM_COPIES = 16 };

typedef struct {
  whorl_lattice lattice;
  const real *edges;
  const uint8_t *valid;
  double threshold[3];
  uint32_t *histogram; /* [HISTOGRAM_COPIES][3][FLUX_BINS] */
} sum_flux_args, sum_masked_flux_args, count_large_flux_args;

INLINE void add_flux(const sum_flux_args *a, site s, bool masked, double *sums) {
  real edge_size = 0;
  FOR_AXES(axis) {
    const real counts = (site_has_face(s, axis) & (!masked || face_is_valid(a->valid, s, axis))) ? 1 : 0;
    sums[FLUX_SIZE + axis] += counts * real_abs(face_curl(a->edges, a->lattice.count, s, axis));
    sums[FLUX_FACES + axis] += counts;
    edge_size += real_abs(a->edges[axis * a->lattice.count + s.index]);
  }
  sums[FLUX_EDGE_SIZE] += edge_size;
}

INLINE void sum_flux(const sum_flux_args *a, site s, double *sums) { add_flux(a, s, false, sums); }
SITE_SUM_KERNEL(sum_flux, FLUX_TERMS)
INLINE void sum_masked_flux(const sum_masked_flux_args *a, site s, double *sums) { add_flux(a, s, true, sums); }
SITE_SUM_KERNEL(sum_masked_flux, FLUX_TERMS)

INLINE void count_large_flux(const count_large_flux_args *a, site s) {
  FOR_AXES(axis) {
    const real flux = real_abs(face_curl(a->edges, a->lattice.count, s, axis)),
               threshold = (real)a->threshold[axis];
    if (flux > threshold && site_has_face(s, axis) && (!a->valid || face_is_valid(a->valid, s, axis))) {
      const int bin = (int)fminf(BINS_AN_OCTAVE * log2f((float)(flux / threshold)), FLUX_BINS - 1);
      atomic_add_u32(&a->histogram[((s.at[1] + s.at[2]) % HISTOGRAM_COPIES * 3 + axis) * FLUX_BINS + bin], 1);
    }
  }
}
SITE_KERNEL(count_large_flux)

typedef struct {
  whorl_lattice lattice;
  const real *edges;
  const uint8_t *valid; /* may be NULL */
} sum_density_args;

/* The sums of |B| and |B|^2, where B is the vector of the fluxes through a site's three faces. */
INLINE void sum_density(const sum_density_args *a, site s, double *sums) {
  real square = 0;
  FOR_AXES(axis) {
    const real flux = face_curl(a->edges, a->lattice.count, s, axis);
    square += site_has_face(s, axis) && (!a->valid || face_is_valid(a->valid, s, axis)) ? flux * flux : 0;
  }
  sums[0] += real_sqrt(square);
  sums[1] += square;
}
SITE_SUM_KERNEL(sum_density, 2)

/* The trapezoid rule errs on an edge by a twelfth of the velocity's second difference along it. This takes
 * that difference at the edge's lower node. */
typedef struct {
  whorl_lattice lattice;
  whorl_geometry geometry;
  const real *velocity;
  double scale;
  real *edges;
} edge_errors_args;

/* Sums the change of velocity along each edge times its length, in the 1-norm. */
INLINE void edge_errors(const edge_errors_args *a, site s, double *changes) {
  const int64_t count = a->lattice.count;
  FOR_AXES(axis) {
    real error = 0, change = 0, length = 0;
    FOR_AXES(c) {
      const real *u = a->velocity + c * count, ahead = u[s.up[axis]] - u[s.index];
      const real along = (real)(a->scale * (a->geometry.nodes ? curved_edge(&a->geometry, count, s, axis, c)
                                                              : a->geometry.axes[axis][c] *
                                                                    a->geometry.step[axis][s.at[axis]]));
      error += (ahead - (u[s.index] - u[s.down[axis]])) * along / 12;
      change += real_abs(ahead);
      length += real_abs(along);
    }
    a->edges[axis * count + s.index] = s.has_down[axis] ? error : 0;
    *changes += change * length;
  }
}
SITE_SUM_KERNEL(edge_errors, 1)

#endif
