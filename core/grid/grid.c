/* A grid's shape: its axes, nodes and periodic ends. */
#include "grid/grid.h"

#include <stdlib.h>

whorl_lattice whorl_lattice_make(const int n[3], const bool wraps[3]) {
  whorl_lattice lattice = {.count = (int64_t)n[0] * n[1] * n[2]};
  for (int axis = 0; axis < 3; ++axis) {
    lattice.n[axis] = n[axis];
    lattice.wraps[axis] = wraps && wraps[axis];
  }
  return lattice;
}

void whorl_upward_normal(double normal[3]) {
  double largest = 0;
  for (int c = 0; c < 3; ++c) {
    largest = fabs(normal[c]) > fabs(largest) ? normal[c] : largest;
  }
  const double length = copysign(hypot(hypot(normal[0], normal[1]), normal[2]), largest);
  for (int c = 0; c < 3 && length != 0; ++c) {
    normal[c] /= length;
  }
}

static bool check_size(whorl_context *context, const int64_t points[3]) {
  const long long x = points[0], y = points[1], z = points[2];
  if (x < 1 || y < 1 || z < 1) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The grid is empty (%lld x %lld x %lld points). Supply a grid with data.", x, y, z);
    return false;
  }
  const double plane = x <= 2 || y <= 2 ? (double)x * (double)y * (double)z : (double)x * (double)y;
  if (plane > 0x1p30 || z > 1 << 30U || (double)x * (double)y * (double)z > 0x1p48) {
    whorl_fail(context, WHORL_INVALID_INPUT,
               "The grid of %lld x %lld x %lld points is too large: a plane may hold 2^30. Use a part of it.",
               x, y, z);
  }
  return whorl_ok(context);
}

static whorl_layout layout_of(const whorl_grid *grid, const whorl_grid_spec *spec, whorl_centering centering) {
  whorl_layout layout = {.count = 1};
  for (int source = 0; source < 3; ++source) {
    const int n = int_max((int)spec->points[source] - (centering == WHORL_AT_CELLS), 1);
    for (int axis = 0; axis < 3; ++axis) {
      if (grid->spec_axis[axis] == source) {
        layout.n[axis] = n;
        layout.stride[axis] = layout.count;
      }
    }
    layout.count *= n;
  }
  return layout;
}

static void set_shape(whorl_grid *grid, const whorl_grid_spec *spec) {
  int placed = 0;
  for (int thin = 0; thin < 2; ++thin) {
    for (int axis = 0; axis < 3; ++axis) {
      if ((spec->points[axis] - (spec->centering == WHORL_AT_CELLS) <= 1) == thin) {
        grid->spec_axis[placed++] = axis;
      }
    }
  }
  grid->centering = spec->centering;
  grid->points = layout_of(grid, spec, WHORL_AT_POINTS);
  grid->cells = layout_of(grid, spec, WHORL_AT_CELLS);
  grid->tuples = layout_of(grid, spec, spec->centering);
  const int *tuples = grid->tuples.n;
  int nodes[3];
  bool wraps[3];
  for (int axis = 0; axis < 3; ++axis) {
    const whorl_wrap wrap = spec->wrap[grid->spec_axis[axis]];
    wraps[axis] = wrap != WHORL_OPEN && tuples[axis] > 1;
    nodes[axis] = tuples[axis] - (wraps[axis] && wrap == WHORL_PERIODIC_REPEATED);
    if (wraps[axis] && nodes[axis] < 3) {
      whorl_fail(grid->context, WHORL_INVALID_INPUT,
                 "The periodic %c axis has %d distinct nodes and needs 3. Make it open.",
                 "xyz"[grid->spec_axis[axis]], nodes[axis]);
    }
  }
  grid->lattice = whorl_lattice_make(nodes, wraps);
}

whorl_status whorl_grid_create(whorl_context *context, const whorl_grid_spec *spec, whorl_grid **grid) {
  whorl_begin(context);
  *grid = NULL;
  whorl_grid *made = check_size(context, spec->points) ? whorl_allocate_host(context, sizeof *made) : NULL;
  if (!made) {
    return whorl_end(context);
  }
  *made = (whorl_grid){.context = context};
  set_shape(made, spec);
  if (whorl_ok(context)) {
    (spec->positions.data ? whorl_grid_set_curvilinear : whorl_grid_set_straight)(made, spec);
  }
  if (whorl_ok(context)) {
    *grid = made;
  } else {
    whorl_grid_destroy(made);
  }
  return whorl_end(context);
}

void whorl_grid_destroy(whorl_grid *grid) {
  if (grid) {
    whorl_device_free(grid->context, grid->device_tables);
    free(grid->step[0]);
    free(grid);
  }
}

int64_t whorl_grid_tuples(const whorl_grid *grid) { return grid->tuples.count; }

bool whorl_ends_match(const whorl_array *arrays, int array_count, const int64_t tuples[3], int axis) {
  if (tuples[axis] < 3) {
    return false;
  }
  const int64_t strides[3] = {1, tuples[0], tuples[0] * tuples[1]};
  const int p = next_axis(axis), q = previous_axis(axis);
  const int64_t step = strides[axis], last = (tuples[axis] - 1) * step;
  double across = 0, inside = 0;
  for (int part = 0; part < array_count; ++part) {
    const typed_array array = {arrays[part].data, (int)arrays[part].type, arrays[part].components};
    /* At most 64 x 64 of the lines tell. */
    for (int64_t v = 0; v < tuples[q]; v += (tuples[q] + 63) / 64) {
      for (int64_t u = 0; u < tuples[p]; u += (tuples[p] + 63) / 64) {
        const int64_t first = u * strides[p] + v * strides[q];
        for (int c = 0; c < array.components; ++c) {
          const double low = typed_load(array, first, c), high = typed_load(array, first + last, c);
          const double change = fabs(typed_load(array, first + step, c) - low) +
                                fabs(typed_load(array, first + last - step, c) - high);
          if (is_finite(change)) {
            across += fabs(high - low);
            inside += change / 2;
          }
        }
      }
    }
  }
  return across <= 0.01 * inside;
}
