/* Places the nodes of a curvilinear grid and surveys its cells. */
#ifndef WHORL_KERNELS_CURVILINEAR_H
#define WHORL_KERNELS_CURVILINEAR_H

#include "geometry.h"
#include "kernel.h"
#include "typed.h"

typedef struct {
  whorl_lattice lattice;
  whorl_layout points;
  typed_array positions;
  bool at_cells;
  double *nodes;
} place_nodes_args;

INLINE void place_nodes(const place_nodes_args *a, site s) {
  const int corners = a->at_cells ? 8 : 1;
  FOR_AXES(c) {
    double sum = 0;
    for (int corner = 0; corner < corners; ++corner) {
      sum += typed_load(a->positions, layout_corner(&a->points, s.at, corner, 1), c);
    }
    a->nodes[c * a->lattice.count + s.index] = a->at_cells ? sum / 8 : sum;
  }
}
SITE_KERNEL(place_nodes)

enum {
  SURVEY_RIGHT_HANDED, /* cells */
  SURVEY_LEFT_HANDED,
  SURVEY_NOT_FINITE,
  SURVEY_LENGTH,                     /* three sums of edge lengths */
  SURVEY_NORMAL = SURVEY_LENGTH + 3, /* the sum of the area vectors of the faces of constant k */
  SURVEY_TERMS = SURVEY_NORMAL + 3
};

typedef struct {
  whorl_lattice lattice;
  whorl_geometry geometry;
} survey_cells_args;

/* Handedness is judged at each cell's lowest corner; on one layer, against the normal in geometry.axes[2]. */
INLINE void survey_cells(const survey_cells_args *a, site s, double *sums) {
  double edge[3][3], normal[3], length[3];
  FOR_AXES(axis) {
    FOR_AXES(c) {
      edge[axis][c] = curved_edge(&a->geometry, a->lattice.count, s, axis, c);
    }
    length[axis] = sqrt(dot3(edge[axis], edge[axis]));
  }
  const bool finite = is_finite(length[0] + length[1] + length[2]);
  cross3(edge[0], edge[1], normal);
  const bool flat = a->lattice.n[2] == 1;
  const double volume = flat ? dot3(normal, a->geometry.axes[2]) : dot3(normal, edge[2]);
  const double negligible = 1e-6 * length[0] * length[1] * (flat ? 1 : length[2]);
  sums[SURVEY_RIGHT_HANDED] += volume > negligible ? 1 : 0;
  sums[SURVEY_LEFT_HANDED] += volume < -negligible ? 1 : 0;
  sums[SURVEY_NOT_FINITE] += finite ? 0 : 1;
  FOR_AXES(axis) {
    sums[SURVEY_LENGTH + axis] += finite ? length[axis] : 0;
    sums[SURVEY_NORMAL + axis] += finite ? normal[axis] : 0;
  }
}
SITE_SUM_KERNEL(survey_cells, SURVEY_TERMS)

#endif
