/* Traces the zero lines of a complex field. */
#ifndef WHORL_LINES_TRACE_H
#define WHORL_LINES_TRACE_H

#include <whorl/lines.h>

#include "levels/levels.h"
#include "sets/trace.h"

typedef struct {
  const whorl_grid *grid;
  whorl_engine engine;
  const whorl_level *level; /* a refinement of the grid; its turns are the gauge, zeros for none */
  int ratio[3];
  const void *psi;
  const void *velocity; /* on the grid, for the swirl; may be NULL */
  double circulation;   /* of each line */
  int smoothing;        /* passes, each of which evens out about one cell of the level */
} whorl_tracing;

/* Fills `lines`, directed along the curl of the phase. Unless NULL, *loop_error receives the rms of
 * flux - winding, in turns, over rectangles half as wide as the grid. */
void whorl_trace(const whorl_tracing *tracing, whorl_lines *lines, double *loop_error);

/* Allocates the arrays for lines->point_count points and lines->line_count lines, and sets the first offset.
 * grid_points has room for one point more. */
void whorl_lines_allocate(whorl_context *context, whorl_lines *lines, bool with_swirl);

/* Chains of crossings, as fractional node indices of the grid. Along a periodic axis they run on past
 * the ends. A closed chain ends with its first point again, a whole number of periods away. */
typedef struct {
  int64_t count;
  int64_t *offsets;
  uint8_t *closed;
  int8_t *direction; /* of each chain's first crossing */
  double (*points)[3];
} whorl_chains;

/* The host's steps of whorl_trace(). The first is for a spread level: it takes over this rank's crossings,
 * those on its nearest ghosts included, and returns those of whole filaments. */
whorl_crossing *whorl_join_crossings(const whorl_tracing *tracing, whorl_crossing *crossings, int64_t *count);
whorl_chains whorl_follow_crossings(const whorl_tracing *tracing, const whorl_crossing *crossings,
                                    int64_t count);
void whorl_chains_free(whorl_chains *chains);
void whorl_chains_to_lines(const whorl_tracing *tracing, const whorl_chains *chains, whorl_lines *lines);

#endif
