/* Looks at the two ends of an axis in a caller's array. */
#include "grid/grid.h"

#include <stdlib.h>

#include "team/boxes.h"

void whorl_probe(const whorl_piece *piece, const whorl_array *array, const int64_t at[3], double *values) {
  const whorl_patch patch = whorl_patch_of(piece, array->data, true);
  int64_t tuple = 0;
  bool held = true;
  for (int axis = 0; axis < 3; ++axis) {
    held &= at[axis] >= patch.box.low[axis] && at[axis] < patch.box.high[axis];
    tuple += (at[axis] - patch.origin[axis]) * patch.stride[axis];
  }
  for (int c = 0; c < array->components; ++c) {
    values[c] =
        held ? typed_load((typed_array){array->data, (int)array->type, array->components}, tuple, c) : 0;
  }
}

/* The bits of 0 are the least, so a rank that holds a value outvotes those that do not. */
void whorl_merge_probes(whorl_team *team, double *values, int64_t count) {
  whorl_take_largest(team, values, count);
}

double *whorl_sample_ends(whorl_context *context, const whorl_grid_spec *spec, whorl_centering centering,
                          const whorl_array *array, int axis, int most, int *lines) {
  whorl_grid_spec whole = *spec;
  whole.team = NULL;
  const whorl_piece all = whorl_piece_of(&whole, centering), own = whorl_piece_of(spec, centering);
  const int64_t *n = all.count, planes[END_PLANES] = {0, 1, n[axis] - 2, n[axis] - 1};
  const int p = next_axis(axis), q = previous_axis(axis);
  double *values = whorl_allocate_host(context, sizeof *values * most * most * END_PLANES * array->components),
         *next = values;
  int64_t at[3];
  *lines = 0;
  for (at[q] = 0; at[q] < n[q] && values; at[q] += (n[q] + most - 1) / most) {
    for (at[p] = 0; at[p] < n[p]; at[p] += (n[p] + most - 1) / most, ++*lines) {
      for (int plane = 0; plane < END_PLANES; ++plane, next += array->components) {
        at[axis] = planes[plane];
        whorl_probe(&own, array, at, next);
      }
    }
  }
  whorl_merge_probes(spec->team, values, (int64_t)*lines * END_PLANES * array->components);
  return values;
}

whorl_status whorl_ends_match(whorl_context *context, const whorl_grid_spec *spec, const whorl_array *arrays,
                              int array_count, int axis, bool *match) {
  whorl_begin_together(context, spec->team);
  if (axis < 0 || axis > 2) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The axis is %d. Give 0, 1 or 2.", axis);
  }
  const bool long_enough =
      whorl_check_shape(context, spec) && spec->points[axis] - (spec->centering == WHORL_AT_CELLS) >= 3;
  double across = 0, inside = 0;
  for (const whorl_array *array = arrays; array < arrays + array_count && long_enough; ++array) {
    int lines = 0; /* at most 64 x 64 of them tell */
    double *ends = whorl_check_host_array(context, array, 0, "compared")
                       ? whorl_sample_ends(context, spec, spec->centering, array, axis, 64, &lines)
                       : NULL;
    const ptrdiff_t plane = array->components;
    for (ptrdiff_t entry = 0; entry < lines * plane; ++entry) {
      const double *x = ends + entry / plane * END_PLANES * plane + entry % plane;
      const double change = fabs(x[plane] - x[0]) + fabs(x[2 * plane] - x[3 * plane]);
      if (is_finite(change)) {
        across += fabs(x[3 * plane] - x[0]);
        inside += change / 2;
      }
    }
    free(ends);
  }
  *match = whorl_end_together(context, spec->team) == WHORL_OK && long_enough && across <= 0.01 * inside;
  return context->status;
}
