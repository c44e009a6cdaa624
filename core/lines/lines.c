/* The lines that a caller receives. */
#include <whorl/lines.h>

#include <stdlib.h>

#include "lines/trace.h"
#include "sets/sample.h"

void whorl_lines_allocate(whorl_context *context, whorl_lines *lines, bool with_swirl) {
  const size_t points = (size_t)lines->point_count, count = (size_t)lines->line_count;
  lines->points = whorl_allocate_host(context, 3 * points * sizeof *lines->points);
  lines->grid_points = whorl_allocate_host(context, 3 * (points + 1) * sizeof *lines->grid_points);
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
  whorl_begin(context);
  if (array->location != WHORL_ON_HOST && whorl_on_gpu(context)) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The sampled array is on the device. Pass it on the host.");
  }
  whorl_check_array(context, array, 0, "sampled");
  sample_array_args args = {.count = lines->point_count,
                            .lattice = grid->lattice,
                            .layout = grid->tuples,
                            .points = lines->grid_points,
                            .array = {array->data, (int)array->type, array->components},
                            .tuple_bytes = whorl_type_size(array->type) * (size_t)array->components,
                            .values = values};
  for (int axis = 0; axis < 3; ++axis) {
    args.point_axis[axis] = grid->spec_axis[axis];
  }
  run_sample_array(whorl_host_engine(context, WHORL_DOUBLE), &args);
  return whorl_end(context);
}
