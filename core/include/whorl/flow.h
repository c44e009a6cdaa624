/* A vector field on a grid, held on the device so that many solves can share one upload. */
#ifndef WHORL_FLOW_H
#define WHORL_FLOW_H

#include "grid.h"

/* Start from zeros. */
typedef struct {
  /* Their components, in order, are the vector's x, y and z: one array of 3, or three of 1. A
   * one-layer grid may have 2, along the two coordinate axes nearest its plane. Vectors that are not
   * finite are invalid. */
  whorl_array parts[3];
  whorl_mask masks[WHORL_MAX_MASKS]; /* those without data are ignored */
  whorl_precision precision;
  bool keep_gaps; /* leave small gaps invalid instead of filling them from their neighbours */
} whorl_flow_spec;

typedef struct whorl_flow whorl_flow;

/* Copies the field. The grid must outlive the flow. */
WHORL_API whorl_status whorl_flow_create(const whorl_grid *grid, const whorl_flow_spec *spec,
                                         whorl_flow **flow);
WHORL_API void whorl_flow_destroy(whorl_flow *flow);

#endif
