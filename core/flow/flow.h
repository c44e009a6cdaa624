/* The flow as the core sees it. */
#ifndef WHORL_FLOW_FLOW_H
#define WHORL_FLOW_FLOW_H

#include <whorl/flow.h>

#include "grid/grid.h"

struct whorl_flow {
  const whorl_grid *grid;
  whorl_engine engine;
  /* Three planes, x, y and z, on grid->lattice. It is finite everywhere: at invalid nodes it continues
   * the valid ones smoothly, or is 0 under `keep_gaps`. */
  void *velocity;
  uint8_t *valid; /* 1 or 0 a node; NULL if all are valid */
  int64_t valid_count;
  bool has_filled_gaps;
  double rounding; /* the relative rounding error of the velocity */
};

/* Writes scale (u_i + u_j)/2 . (x_j - x_i) on every edge of grid->lattice, valid or not.
 * With scale = 1 / strength these are the angles in turns. */
void whorl_flow_circulations(const whorl_flow *flow, double scale, void *edges);

/* Turns the node states (see node_state.h) in flow->valid into flags, sets valid_count and, unless
 * `keep_gaps`, fills in the velocity. */
void whorl_flow_resolve_gaps(whorl_flow *flow, bool keep_gaps);

#endif
