/* A structured grid: uniform, rectilinear or curvilinear. Its nodes, where the data lie, are its
 * points or its cell centres. */
#ifndef WHORL_GRID_H
#define WHORL_GRID_H

#include "array.h"
#include "team.h"

typedef enum { WHORL_AT_POINTS, WHORL_AT_CELLS } whorl_centering;

typedef enum {
  WHORL_OPEN,
  WHORL_PERIODIC,         /* the last plane of nodes is followed by the first */
  WHORL_PERIODIC_REPEATED /* the last plane of nodes is a copy of the first */
} whorl_wrap;

/* Start from zeros. Point (i, j, k) is at
 *   origin + x[i] axes[0] + y[j] axes[1] + z[k] axes[2],
 * where x[i] is coordinates[0][i] if that is given, else i spacing[0]. If `positions` has data, it
 * gives every point instead, and an axis whose first and last points coincide is closed. */
typedef struct {
  int64_t points[3];
  whorl_centering centering;
  whorl_wrap wrap[3];
  double origin[3];
  double spacing[3];
  double axes[3][3];            /* all zeros: x, y and z */
  const double *coordinates[3]; /* on the host; ascending or descending */
  whorl_array positions;        /* on the host; 3 components */

  /* Optional. All the above then describes the whole grid, but `positions` and every other array, read or
   * written, lie on this rank's piece. The pieces may overlap, and without their ghosts must cover all points
   * (and cells, for cell arrays). A rank whose piece is empty still gives each array's type and components,
   * with any pointer but NULL. */
  whorl_team *team;
  whorl_piece piece; /* counts points */
} whorl_grid_spec;

enum { WHORL_MAX_MASKS = 4 };

/* Marks nodes as invalid. A hidden point hides its cells; a hidden cell hides its points, unless one of
 * them is hidden already. */
typedef struct {
  whorl_array array; /* 1 component */
  whorl_centering centering;
  unsigned hidden_bits; /* 0: NaN or a value that rounds to 0 hides; else any of these bits does */
} whorl_mask;

typedef struct whorl_grid whorl_grid;

/* Copies what it needs. A plane of constant k holds at most 2^30 points. */
WHORL_API whorl_status whorl_grid_create(whorl_context *context, const whorl_grid_spec *spec,
                                         whorl_grid **grid);
/* Destroy what was made from a grid first. */
WHORL_API void whorl_grid_destroy(whorl_grid *grid);

/* The number of tuples in an array on the grid's nodes, a repeated plane included; in a team, on this
 * rank's piece. */
WHORL_API int64_t whorl_grid_tuples(const whorl_grid *grid);

/* Finds whether the last plane of host arrays on the nodes is a copy of the first along `axis`, to within a
 * small part of the change from one plane to the next. It reads the spec's points, centering, team and piece.
 */
WHORL_API whorl_status whorl_ends_match(whorl_context *context, const whorl_grid_spec *spec,
                                        const whorl_array *arrays, int array_count, int axis, bool *match);

#endif
