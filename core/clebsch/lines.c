/* Vortex lines: the preimages of points on the sphere. */
#include "clebsch/map.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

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
static void trace_point(const whorl_clebsch *map, int index, int count, void *field, whorl_lines *lines) {
  const whorl_discretisation *problem = &map->problem;
  double spin[3];
  double complex point[2];
  sphere_point(index, count, spin);
  whorl_spinor_of(spin, point);
  whorl_clebsch_mix(map, -point[1], point[0], field);
  whorl_trace(&(whorl_tracing){.grid = problem->flow->grid,
                               .engine = map->engine,
                               .level = &map->level,
                               .ratio = {problem->ratio[0], problem->ratio[1], problem->ratio[2]},
                               .psi = field,
                               .velocity = problem->flow->velocity,
                               .circulation = problem->strength / count,
                               .smoothing = SMOOTHING_PASSES},
              lines, NULL);
}

static void append(whorl_lines *all, const whorl_lines *part) {
  const size_t bytes = (size_t)part->point_count * sizeof(double);
  memcpy(all->points + 3 * all->point_count, part->points, 3 * bytes);
  memcpy(all->grid_points + 3 * all->point_count, part->grid_points, 3 * bytes);
  memcpy(all->swirl + all->point_count, part->swirl, bytes);
  for (int64_t line = 0; line < part->line_count; ++line, ++all->line_count) {
    all->offsets[all->line_count + 1] = all->point_count + part->offsets[line + 1];
    all->filament_id[all->line_count] = all->filament_count + part->filament_id[line];
    all->circulation[all->line_count] = part->circulation[line];
    all->length[all->line_count] = part->length[line];
    all->closed[all->line_count] = part->closed[line];
  }
  all->point_count += part->point_count;
  all->filament_count += part->filament_count;
}

static void join(whorl_context *context, const whorl_lines *parts, int count, whorl_clebsch_lines *result) {
  whorl_lines *all = &result->lines;
  for (int index = 0; index < count; ++index) {
    all->point_count += parts[index].point_count;
    all->line_count += parts[index].line_count;
  }
  whorl_lines_allocate(context, all, true);
  result->spin = whorl_allocate_host(context, 3 * (size_t)all->line_count * sizeof *result->spin);
  all->point_count = all->line_count = 0;
  for (int index = 0; index < count && whorl_ok(context); ++index) {
    for (int64_t line = 0; line < parts[index].line_count; ++line) {
      sphere_point(index, count, result->spin + 3 * (all->line_count + line));
    }
    append(all, &parts[index]);
  }
}

/* Every point of the sphere has about as much line, so the first tells whether all will fit. A point
 * of a line takes 56 bytes, here twice and again in the caller's copy. */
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
  whorl_lines *parts = whorl_allocate_host(context, (size_t)count * sizeof *parts);
  void *field = whorl_allocate_reals(map->engine, 2 * map->level.lattice.count);
  int traced = 0;
  for (; traced < count && whorl_poll(context, (double)traced / count); ++traced) {
    trace_point(map, traced, count, field, &parts[traced]);
    if (traced == 0) {
      check_room(context, (double)parts[0].point_count * count);
    }
  }
  whorl_release(map->engine, field);
  join(context, parts, traced, result);
  for (int index = 0; index < traced; ++index) {
    whorl_lines_free(&parts[index]);
  }
  free(parts);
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
