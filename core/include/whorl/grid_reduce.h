/* Reductions along a grid's axes, which weigh each node by its size and leave out invalid ones. */
#ifndef WHORL_GRID_REDUCE_H
#define WHORL_GRID_REDUCE_H

#include "grid.h"
#include "tensor.h"

/* A cell weighs its size, and a point an equal share of each cell that it touches. That halves the points
 * at an open end, as the trapezoidal rule does. */
typedef enum {
  WHORL_WEIGHTS_AUTOMATIC, /* by size, but the ends of an axis of equal cells count in full: a plain mean */
  WHORL_WEIGHTS_CELL_SIZE,
  WHORL_WEIGHTS_EQUAL
} whorl_weighting;

/* Start from zeros. */
typedef struct {
  whorl_reduction reduction;
  whorl_weighting weighting;         /* for all but a sum, whose weights are equal */
  whorl_mask masks[WHORL_MAX_MASKS]; /* those without data are ignored */
} whorl_grid_reduction;

/* whorl_reduce() for an array on the grid's nodes, of shape (z, y, x, components). The repeated plane of
 * a periodic axis counts once. In a team, `a` is this rank's piece, in row-major order, and every rank
 * receives the whole result. */
WHORL_API whorl_status whorl_grid_reduce(whorl_context *context, const whorl_grid_spec *grid,
                                         const whorl_grid_reduction *how, const whorl_tensor *a,
                                         const whorl_tensor *result);

#endif
