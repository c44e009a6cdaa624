/* The grid as the core sees it. Axes with one node come last, which changes no index and keeps
 * rows long; every member but `spec_axis` is in that order. */
#ifndef WHORL_GRID_GRID_H
#define WHORL_GRID_GRID_H

#include <whorl/grid.h>

#include "base/memory.h"
#include "geometry.h"

struct whorl_grid {
  whorl_context *context;
  int spec_axis[3]; /* which of the caller's axes each is */
  whorl_centering centering;

  whorl_lattice lattice;      /* the nodes: a repeated last plane is left out */
  whorl_layout points, cells; /* the caller's arrays */
  whorl_layout tuples;        /* whichever of the two lies on the nodes */

  /* Its tables are on the device. On one layer, axes[2] is the unit normal whose largest component
   * is positive. */
  whorl_geometry geometry;
  bool left_handed;
  double mean_spacing[3]; /* 0 along an axis of one node */

  /* Straight grids, on the host, n entries each: geometry.step, and the width of each node's dual
   * cell, which ends at the grid's boundary (1 along an axis of one point). */
  double *step[3], *width[3];

  void *device_tables;
};

whorl_lattice whorl_lattice_make(const int n[3], const bool wraps[3]);

/* The steps of whorl_grid_create() that set the geometry. The curvilinear one may close an axis. */
void whorl_grid_set_straight(whorl_grid *grid, const whorl_grid_spec *spec);
void whorl_grid_set_curvilinear(whorl_grid *grid, const whorl_grid_spec *spec);

/* Sets each node of the lattice to NODE_VALID or NODE_MASKED. Masks without data are ignored. */
void whorl_grid_read_masks(const whorl_grid *grid, whorl_engine engine, const whorl_mask masks[WHORL_MAX_MASKS],
                           uint8_t *states);

/* Scales a vector to unit length, with its largest component positive. */
void whorl_upward_normal(double normal[3]);

#endif
