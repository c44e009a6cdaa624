/* The lines that a caller receives. */
#include <whorl/lines.h>

#include <omp.h>
#include <stdlib.h>

#include "lines/errand.h"
#include "lines/trace.h"
#include "sets/sample.h"

void whorl_lines_allocate(whorl_context *context, whorl_lines *lines, bool with_swirl) {
  const size_t points = (size_t)lines->point_count, count = (size_t)lines->line_count;
  lines->points = whorl_allocate_host(context, 3 * points * sizeof *lines->points);
  lines->grid_points = whorl_allocate_host(context, 3 * points * sizeof *lines->grid_points);
  lines->swirl = with_swirl ? whorl_allocate_host(context, points * sizeof *lines->swirl) : NULL;
  lines->offsets = whorl_allocate_host(context, (count + 1) * sizeof *lines->offsets);
  lines->filament_id = whorl_allocate_host(context, count * sizeof *lines->filament_id);
  lines->circulation = whorl_allocate_host(context, count * sizeof *lines->circulation);
  lines->length = whorl_allocate_host(context, count * sizeof *lines->length);
  lines->closed = whorl_allocate_host(context, count);
  if (lines->offsets) {
    lines->offsets[0] = 0;
  }
}

void whorl_lines_free(whorl_lines *lines) {
  void *const arrays[] = {lines->points,      lines->grid_points, lines->swirl,  lines->offsets,
                          lines->filament_id, lines->circulation, lines->length, lines->closed};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; ++i) {
    free(arrays[i]);
  }
  *lines = (whorl_lines){0};
}

whorl_status whorl_lines_sample(const whorl_grid *grid, const whorl_lines *lines, const whorl_array *array,
                                void *values) {
  whorl_context *context = grid->context;
  whorl_grid_begin(grid);
  if (!whorl_check_host_array(context, array, 0, "sampled")) {
    return whorl_grid_end(grid);
  }
  const int *axes = grid->spec_axis;
  const size_t bytes = whorl_type_size(array->type) * (size_t)array->components;
  const whorl_engine host = whorl_host_engine(context, WHORL_DOUBLE);
  whorl_layout layout;
  const whorl_staged staged = whorl_grid_stage_nodes(grid, array, &layout);
  whorl_errand errand = whorl_errand_begin(grid, lines->grid_points, lines->point_count, axes);
  void *room = whorl_errand_room(&errand, bytes, values);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(whorl_line_threads(context));
  run_sample_array(host, &(sample_array_args){errand.count,
                                              grid->lattice,
                                              layout,
                                              errand.points,
                                              {axes[0], axes[1], axes[2]},
                                              staged.view,
                                              bytes,
                                              room});
  omp_set_num_threads(threads);
  whorl_errand_answer(&errand, room, bytes, values);
  whorl_errand_end(&errand);
  whorl_unstage(host, staged);
  return whorl_grid_end(grid);
}
