/* Polylines on the host. On a one-layer grid each line is a single point. */
#ifndef WHORL_LINES_H
#define WHORL_LINES_H

#include "field.h"
#include "flow.h"

/* A line is a whole filament, unless that passes through a periodic boundary: then it is one of the
 * pieces, which share the filament's id, length and `closed`. In a team, each filament is whole on one rank;
 * ids, `filament_count` and `grid_points` are those of the whole grid. */
typedef struct {
  int64_t point_count, line_count, filament_count;

  double *points;      /* x, y, z of each point; a closed line repeats its first point */
  double *grid_points; /* the same as fractional node indices */
  double *swirl;       /* swirling strength at each point; NULL if no flow was given */

  int64_t *offsets; /* line l has points offsets[l] .. offsets[l + 1] - 1 */
  int64_t *filament_id;
  double *circulation; /* on a one-layer grid, signed about the plane's upward normal */
  double *length;
  uint8_t *closed;
} whorl_lines;

/* Start from zeros. */
typedef struct {
  /* Nodes are invalid where it is not finite, and in patches where it is exactly 0, such as a zero boundary. */
  whorl_field field;
  whorl_mask masks[WHORL_MAX_MASKS];
  whorl_precision precision;
  /* Optional, on the same grid and in the same precision: the phase is compared along each edge after taking
   * off the flow's angle, so it may turn by any amount between nodes. */
  const whorl_flow *gauge;
  double strength; /* of the gauge, and the circulation of each line */
} whorl_zero_line_spec;

/* The lines on which a complex field is 0, directed so that its phase turns anticlockwise round them. */
WHORL_API whorl_status whorl_zero_lines(const whorl_grid *grid, const whorl_zero_line_spec *spec,
                                        whorl_lines *lines);

/* Frees the arrays and zeroes the struct. */
WHORL_API void whorl_lines_free(whorl_lines *lines);

/* Interpolates a host array on the grid's nodes at every point of the lines, into `values` of the
 * same type and components. Values that are not finite are skipped; integers take the nearest node. */
WHORL_API whorl_status whorl_lines_sample(const whorl_grid *grid, const whorl_lines *lines,
                                          const whorl_array *array, void *values);

#endif
