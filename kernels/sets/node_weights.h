/* The weight of each tuple of a caller's array in a mean: its size on a curvilinear grid, and its validity.
 * Every lattice here is the shape of such an array. */
#ifndef WHORL_KERNELS_NODE_WEIGHTS_H
#define WHORL_KERNELS_NODE_WEIGHTS_H

#include "geometry.h"
#include "kernel.h"
#include "node_state.h"
#include "typed.h"

typedef struct {
  whorl_lattice lattice; /* the cells */
  whorl_layout points;
  typed_array positions;
  double scale; /* keeps sizes within the range of `real` */
  real *sizes;
} measure_cells_args;

/* The volume, area or length that a cell's mean edges span: the root of their Gram determinant. */
INLINE double cell_size(const whorl_layout *points, typed_array positions, const int at[3]) {
  double edge[3][3] = {{0}}, gram[3][3], minors[3];
  for (int corner = 0; corner < 8; ++corner) {
    const int64_t point = layout_corner(points, at, corner, 1);
    FOR_AXES(c) {
      const double x = typed_load(positions, point, c) / 4;
      FOR_AXES(axis) {
        edge[axis][c] += (corner >> axis & 1) ? x : -x;
      }
    }
  }
  FOR_AXES(p) {
    FOR_AXES(q) {
      gram[p][q] = points->n[p] > 1 && points->n[q] > 1 ? dot3(edge[p], edge[q]) : p == q;
    }
  }
  cross3(gram[1], gram[2], minors);
  return sqrt(fabs(dot3(gram[0], minors)));
}

INLINE void measure_cells(const measure_cells_args *a, site s) {
  a->sizes[s.index] = (real)(a->scale * cell_size(&a->points, a->positions, s.at));
}
SITE_KERNEL(measure_cells)

typedef struct {
  whorl_lattice lattice; /* the tuples */
  whorl_layout cells;
  const real *sizes; /* of the cells; NULL for 1 */
  bool at_points;
  whorl_layout nodes;    /* a repeated plane is left out */
  const uint8_t *states; /* of the nodes; NULL if all are valid */
  real *weights;
} weigh_nodes_args;

INLINE void weigh_nodes(const weigh_nodes_args *a, site s) {
  real weight = a->sizes ? 0 : 1;
  for (int corner = 0; a->sizes && corner < (a->at_points ? 8 : 1); ++corner) {
    bool inside = true;
    FOR_AXES(axis) {
      inside &= (unsigned)(s.at[axis] - (corner >> axis & 1)) < (unsigned)a->cells.n[axis];
    }
    weight += inside ? a->sizes[layout_corner(&a->cells, s.at, corner, -1)] : 0;
  }
  int node[3];
  FOR_AXES(axis) {
    node[axis] = s.at[axis] < a->nodes.n[axis] ? s.at[axis] : 0;
  }
  a->weights[s.index] = a->states && a->states[layout_index(&a->nodes, node)] != NODE_VALID ? 0 : weight;
}
SITE_KERNEL(weigh_nodes)

#endif
