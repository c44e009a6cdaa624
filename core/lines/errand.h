/* Evaluates something at points anywhere in a grid. In a team, each goes to the rank that owns its cell. */
#ifndef WHORL_LINES_ERRAND_H
#define WHORL_LINES_ERRAND_H

#include "grid/grid.h"
#include "team/route.h"

typedef struct {
  int64_t count;
  const double *points; /* that this rank is to evaluate at */
  whorl_route route;
} whorl_errand;

/* The points are fractional node indices on the host; `point_axis` tells where each of the lattice's axes is in
 * one. */
whorl_errand whorl_errand_begin(const whorl_grid *grid, const double *points, int64_t count,
                                const int point_axis[3]);
/* Host memory for an answer of so many bytes at each of errand->points, which whorl_errand_answer() then turns
 * into `values` at the caller's points. */
void *whorl_errand_room(const whorl_errand *errand, size_t bytes, void *values);
void whorl_errand_answer(const whorl_errand *errand, void *room, size_t bytes, void *values);
void whorl_errand_end(whorl_errand *errand);

#endif
