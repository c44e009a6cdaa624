/* Vortex lines: the preimages of points on the sphere. */
#include "clebsch/map.h"

#include <complex.h>
#include <stdlib.h>

#include "lines/trace.h"

enum { SMOOTHING_PASSES = 2 };

/* Fibonacci's lattice: each point stands for an equal area. */
static void sphere_point(int index, int count, double spin[3]) {
  const double z = 1 - (2.0 * index + 1) / count, longitude = WHORL_PI * (3 - sqrt(5)) * index;
  spin[0] = sqrt(1 - z * z) * cos(longitude);
  spin[1] = sqrt(1 - z * z) * sin(longitude);
  spin[2] = z;
}

/* The spin is that of the spinor p where p_1 psi_2 - p_2 psi_1 vanishes. */
static void mix_for_point(const whorl_clebsch *map, int index, int count, void *field) {
  double spin[3];
  double complex point[2];
  sphere_point(index, count, spin);
  whorl_spinor_of(spin, point);
  whorl_clebsch_mix(map, -point[1], point[0], field);
}

static double *spins_of_lines(whorl_context *context, const whorl_found *found, int count, int64_t lines) {
  double *spins = whorl_allocate_host(context, 3 * sizeof *spins * lines);
  for (int64_t index = 0, line = 0; index < count && spins; ++index) {
    for (; line < found[index].end_line; ++line) {
      sphere_point((int)index, count, spins + 3 * line);
    }
  }
  return spins;
}

/* Every point of the sphere has about as much line, so the first tells whether all will fit. A point
 * of a line takes 56 bytes, and up to three times that while it is drawn, or copied by the caller. */
static void check_room(whorl_context *context, double points) {
  const double mebibytes = 3 * 56 * points / 0x1p20;
  if (mebibytes > 256 && mebibytes > (double)whorl_host_memory() / 0x1p20) {
    whorl_fail(
        context, WHORL_INVALID_INPUT,
        "The lines would have about %.2g points and need %.0f MiB, more than the host has free. Lower the "
        "number of lines, or raise the strength.",
        points, mebibytes);
  }
}

whorl_status whorl_clebsch_trace(const whorl_clebsch *map, int count, whorl_clebsch_lines *result) {
  whorl_context *context = whorl_clebsch_context(map);
  const whorl_grid *grid = map->problem.flow->grid;
  whorl_grid_begin(grid);
  *result = (whorl_clebsch_lines){0};
  if (count < 0 || count > WHORL_MOST_CLEBSCH_LINES) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The number of lines is %d. Give one from 0 to %d.", count,
               WHORL_MOST_CLEBSCH_LINES);
    return whorl_grid_end(grid);
  }
  const whorl_discretisation *problem = &map->problem;
  void *field = whorl_allocate_reals(map->engine, 2 * map->level.lattice.count);
  const whorl_tracing tracing = {.grid = grid,
                                 .engine = map->engine,
                                 .level = &map->level,
                                 .ratio = {problem->ratio[0], problem->ratio[1], problem->ratio[2]},
                                 .psi = field,
                                 .velocity = problem->flow->velocity,
                                 .circulation = problem->strength / int_max(count, 1),
                                 .smoothing = SMOOTHING_PASSES};
  whorl_found *found = whorl_allocate_host(context, (size_t)count * sizeof *found);
  int traced = 0;
  for (; traced < count && whorl_poll(context, (double)traced / count); ++traced) {
    mix_for_point(map, traced, count, field);
    found[traced] = whorl_find_crossings(&tracing);
    if (traced == 0) {
      check_room(context, (double)found[0].count * count);
    }
  }
  whorl_release(map->engine, field);
  whorl_draw_lines(&tracing, whorl_take_crossings(&tracing, found, traced), found, traced, &result->lines);
  result->spin = spins_of_lines(context, found, count, result->lines.line_count);
  free(found);
  if (whorl_grid_end(grid) != WHORL_OK) {
    whorl_clebsch_lines_free(result);
  }
  return context->status;
}

void whorl_clebsch_lines_free(whorl_clebsch_lines *result) {
  whorl_lines_free(&result->lines);
  free(result->spin);
  result->spin = NULL;
}
