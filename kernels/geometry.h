/* Where a lattice's nodes are, and the circulation of a velocity along its edges. */
#ifndef WHORL_KERNELS_GEOMETRY_H
#define WHORL_KERNELS_GEOMETRY_H

#include "lattice.h"

typedef struct {
  /* Straight grids: node (i, j, k) is at origin + sum over the axes of coordinate[axis][i + 1] axes[axis].
   * Entries 0 and n + 1 lie beyond the ends. step[axis][i] is the signed distance from node i to the
   * next, 0 at an open end. */
  double origin[3], axes[3][3];
  const double *coordinate[3], *step[3];
  /* Curvilinear grids: three planes of positions; NULL on a straight grid. */
  const double *nodes;
  /* The shift from a node to its periodic copy; 0 across the seam of an O-grid. */
  double period[3][3];
} whorl_geometry;

/* Component c of the edge from a site upwards along `axis`, on a curvilinear grid. */
INLINE double curved_edge(const whorl_geometry *geometry, int64_t count, site s, int axis, int c) {
  const double *x = geometry->nodes + c * count;
  return x[s.up[axis]] - x[s.index] + (s.at_seam[axis] ? geometry->period[axis][c] : 0);
}

/* scale (u_i + u_j)/2 . (x_j - x_i) on the edge from a site upwards; 0 beyond an open end.
 * `velocity` is three planes. Pass `curved` as a constant. */
INLINE real edge_circulation(const whorl_geometry *geometry, bool curved, const real *velocity, int64_t count,
                             site s, int axis, double scale) {
  real sum = 0;
  FOR_AXES(c) {
    const real *u = velocity + c * count;
    const double along =
        curved ? curved_edge(geometry, count, s, axis, c) * (scale / 2) : geometry->axes[axis][c];
    sum += (u[s.index] + u[s.up[axis]]) * (real)along;
  }
  return curved ? sum : sum * (real)(geometry->step[axis][s.at[axis]] * (scale / 2));
}

/* The cell round a point given in fractional node indices. Past an open end it is the last cell,
 * with a fraction outside 0 .. 1. A point on a face is in the cell below it, so that a rank reads no further
 * than its ghosts. */
typedef struct {
  site low;
  double fraction[3];
  int laps[3]; /* whole periods between the point and that cell */
} lattice_cell;

/* The cell's lower node along one axis. */
INLINE int cell_along(const whorl_lattice *lattice, int axis, double x, int *laps) {
  const int n = lattice->n[axis];
  *laps = lattice->wraps[axis] ? (x >= n) - (x < 0) : 0;
  return int_max(0, int_min((int)ceil(x - *laps * n) - 1, lattice_edges(lattice, axis) - 1));
}

INLINE lattice_cell cell_at(const whorl_lattice *lattice, const double point[3]) {
  lattice_cell cell;
  int low[3];
  FOR_AXES(axis) {
    const int n = lattice->n[axis];
    low[axis] = cell_along(lattice, axis, point[axis], &cell.laps[axis]);
    cell.fraction[axis] = n > 1 ? point[axis] - cell.laps[axis] * n - low[axis] : 0;
  }
  cell.low = site_at(lattice, low[0], low[1], low[2]);
  return cell;
}

INLINE double corner_weight(const lattice_cell *cell, int corner) {
  double weight = 1;
  FOR_AXES(axis) {
    weight *= (corner >> axis & 1) ? cell->fraction[axis] : 1 - cell->fraction[axis];
  }
  return weight;
}

/* On a straight grid, at a fractional node index from -1 to n. */
INLINE double coordinate_at(const whorl_lattice *lattice, const whorl_geometry *geometry, int axis,
                            double place) {
  const int low = int_max(0, int_min((int)(place + 1), lattice->n[axis]));
  const double *x = geometry->coordinate[axis] + low;
  return x[0] + (place + 1 - low) * (x[1] - x[0]);
}

/* The position of a point given in fractional node indices, from -1 to n. */
INLINE void position_at(const whorl_lattice *lattice, const whorl_geometry *geometry, const double point[3],
                        double position[3]) {
  FOR_AXES(c) {
    position[c] = geometry->origin[c];
  }
  if (!geometry->nodes) {
    FOR_AXES(axis) {
      const double along = coordinate_at(lattice, geometry, axis, point[axis]);
      FOR_AXES(c) {
        position[c] += along * geometry->axes[axis][c];
      }
    }
    return;
  }
  const lattice_cell cell = cell_at(lattice, point);
  for (int corner = 0; corner < 8; ++corner) {
    const double weight = corner_weight(&cell, corner);
    FOR_AXES(c) {
      position[c] += weight * geometry->nodes[c * lattice->count + corner_index(cell.low, corner)];
    }
  }
  FOR_AXES(axis) {
    const double periods = cell.laps[axis] + (cell.low.at_seam[axis] ? cell.fraction[axis] : 0);
    FOR_AXES(c) {
      position[c] += periods * geometry->period[axis][c];
    }
  }
}

INLINE void cross3(const double a[3], const double b[3], double product[3]) {
  FOR_AXES(c) {
    product[c] = a[next_axis(c)] * b[previous_axis(c)] - a[previous_axis(c)] * b[next_axis(c)];
  }
}

INLINE double dot3(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

#endif
