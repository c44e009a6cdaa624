#include "lines/errand.h"

#include <stdlib.h>

whorl_errand whorl_errand_begin(const whorl_grid *grid, const double *points, int64_t count,
                                const int point_axis[3]) {
  if (!grid->team) {
    return (whorl_errand){count, points, {0}};
  }
  const int split = grid->lattice.split;
  int *owners = whorl_allocate_host(grid->context, sizeof *owners * count);
  for (int64_t i = 0; i < count && owners; ++i) {
    int laps = 0;
    owners[i] =
        whorl_grid_owner(grid, cell_along(&grid->lattice, split, points[3 * i + point_axis[split]], &laps));
  }
  const whorl_route route = whorl_route_plan(grid->team, owners, count);
  return (whorl_errand){route.received, whorl_route_forward(&route, points, 3 * sizeof *points), route};
}

void *whorl_errand_room(const whorl_errand *errand, size_t bytes, void *values) {
  return errand->route.team ? whorl_allocate_host(errand->route.team->context, bytes * errand->count) : values;
}

void whorl_errand_answer(const whorl_errand *errand, void *room, size_t bytes, void *values) {
  if (errand->route.team) {
    whorl_route_back(&errand->route, room, bytes, values);
    free(room);
  }
}

void whorl_errand_end(whorl_errand *errand) {
  if (errand->route.team) {
    free((void *)errand->points);
    whorl_route_free(&errand->route);
  }
}
