/* Traces the zero lines of a complex field. */
#ifndef WHORL_LINES_TRACE_H
#define WHORL_LINES_TRACE_H

#include <whorl/lines.h>

#include "levels/levels.h"
#include "sets/trace.h"

typedef struct {
  const whorl_grid *grid;
  whorl_engine engine;
  const whorl_level *level; /* a refinement of the grid; its turns are the gauge, NULL for none */
  int ratio[3];
  const void *psi;
  const void *velocity; /* on the grid, for the swirl; may be NULL */
  double circulation;   /* of each line */
  int smoothing;        /* passes, each of which evens out about one cell of the level */
} whorl_tracing;

/* Fills `lines`, directed along the curl of the phase. Unless NULL, *loop_error receives the rms of
 * flux - winding, in turns, over rectangles half as wide as the grid; that needs a gauge. */
void whorl_trace(const whorl_tracing *tracing, whorl_lines *lines, double *loop_error);

/* The same for several fields on one level: find the crossings of each, take them all to the host, and draw
 * them. */
typedef struct {
  whorl_crossing *crossings; /* linked, on the engine, until they are taken */
  int64_t count;
  int64_t end_chain, end_line; /* set by drawing: where the next field's start */
} whorl_found;

whorl_found whorl_find_crossings(const whorl_tracing *tracing);
int64_t whorl_count_found(const whorl_found *found, int fields);
whorl_crossing *whorl_take_crossings(const whorl_tracing *tracing, const whorl_found *found, int fields);
/* Frees the crossings. */
void whorl_draw_lines(const whorl_tracing *tracing, whorl_crossing *crossings, whorl_found *found, int fields,
                      whorl_lines *lines);

/* Allocates the arrays for lines->point_count points and lines->line_count lines, and sets the first offset. */
void whorl_lines_allocate(whorl_context *context, whorl_lines *lines, bool with_swirl);

/* A chain of crossings, as fractional node indices of the grid. Along a periodic axis it runs on past the ends.
 * A closed one ends with its first point again, a whole number of periods away. */
typedef struct {
  int64_t start, size; /* among the points */
  bool closed;
  int8_t direction; /* of its first crossing */
} whorl_chain;

typedef struct {
  int64_t count;
  whorl_chain *list;
  double (*points)[3];
  int threads; /* that so many points repay */
} whorl_chains;

/* The host's steps of tracing. The first is for a spread level: it takes over this rank's crossings,
 * those on its nearest ghosts included, and returns those of whole filaments. */
whorl_crossing *whorl_join_crossings(const whorl_tracing *tracing, whorl_crossing *crossings, int64_t *count);
whorl_chains whorl_follow_crossings(const whorl_tracing *tracing, const whorl_crossing *crossings,
                                    whorl_found *found, int fields);
void whorl_chains_free(whorl_chains *chains);

#endif
