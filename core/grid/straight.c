/* The geometry of uniform and rectilinear grids: one table of coordinates an axis. */
#include "grid/grid.h"

#include <stdlib.h>
#include <string.h>

static double point_coordinate(const whorl_grid_spec *spec, int axis, int i) {
  return spec->coordinates[axis] ? spec->coordinates[axis][i] : i * spec->spacing[axis];
}

static bool check_coordinates(whorl_context *context, const whorl_grid_spec *spec, int axis) {
  const char name = "xyz"[axis];
  for (int i = 0; i + 1 < spec->points[axis] && whorl_ok(context); ++i) {
    const double step = point_coordinate(spec, axis, i + 1) - point_coordinate(spec, axis, i);
    if (!is_finite(step)) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The %c coordinates are not finite at point %d. Repair the grid.", name, i);
    } else if (step == 0) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The grid has zero spacing along %c, between points %d and %d. Give it distinct coordinates.",
                 name, i, i + 1);
    } else if ((step > 0) != (point_coordinate(spec, axis, 1) > point_coordinate(spec, axis, 0))) {
      whorl_fail(context, WHORL_INVALID_INPUT,
                 "The %c coordinates double back at point %d. Sort them in ascending or descending order.",
                 name, i);
    }
  }
  return whorl_ok(context);
}

/* Fills one axis' tables; `x` has an entry before and after the n nodes. */
static void tabulate(whorl_grid *grid, const whorl_grid_spec *spec, int axis, double *x) {
  const int source = grid->spec_axis[axis], n = grid->lattice.n[axis], points = grid->points.n[axis];
  double *step = grid->step[axis], *width = grid->width[axis];
  if (points == 1) {
    x[-1] = x[0] = x[1] = spec->coordinates[source] ? spec->coordinates[source][0] : 0;
    step[0] = 0;
    width[0] = 1;
    return;
  }
  const bool cells = grid->centering == WHORL_AT_CELLS, wraps = grid->lattice.wraps[axis];
  for (int i = 0; i < n; ++i) {
    x[i] = (point_coordinate(spec, source, i) + point_coordinate(spec, source, i + cells)) / 2;
  }
  const double first = point_coordinate(spec, source, 1) - point_coordinate(spec, source, 0);
  const int end = int_min(n, points - 1);
  const double last = point_coordinate(spec, source, end) - point_coordinate(spec, source, end - 1);
  /* Points with no repeated end do not say how wide the closing cell is. */
  const double closing = cells || n == points ? (first + last) / 2 : last;
  x[-1] = x[0] - (wraps && !cells ? closing : first);
  x[n] = x[n - 1] + (wraps && !cells ? closing : last);
  for (int i = 0; i < n; ++i) {
    step[i] = i + 1 < n ? x[i + 1] - x[i] : wraps ? closing : 0;
  }
  for (int i = 0; i < n; ++i) {
    width[i] = cells ? fabs(point_coordinate(spec, source, i + 1) - point_coordinate(spec, source, i))
                     : fabs(step[i] + step[(i + n - 1) % n]) / 2;
  }
  for (int c = 0; c < 3; ++c) {
    grid->geometry.period[axis][c] = wraps ? (x[n - 1] + closing - x[0]) * grid->geometry.axes[axis][c] : 0;
  }
  const double *direction = grid->geometry.axes[axis];
  grid->mean_spacing[axis] = n > 1 ? fabs(x[n - 1] - x[0]) / (n - 1) * sqrt(dot3(direction, direction)) : 0;
}

static void set_axes(whorl_grid *grid, const whorl_grid_spec *spec) {
  const bool given = dot3(spec->axes[0], spec->axes[0]) + dot3(spec->axes[1], spec->axes[1]) +
                         dot3(spec->axes[2], spec->axes[2]) !=
                     0;
  for (int axis = 0; axis < 3; ++axis) {
    const int source = grid->spec_axis[axis];
    grid->geometry.origin[axis] = spec->origin[axis];
    for (int c = 0; c < 3; ++c) {
      grid->geometry.axes[axis][c] = given ? spec->axes[source][c] : c == source;
    }
  }
}

/* On one layer, folds the layer's coordinate into the origin and makes axes[2] the normal. */
static void orient(whorl_grid *grid, double *last_coordinates) {
  whorl_geometry *geometry = &grid->geometry;
  double normal[3];
  cross3(geometry->axes[0], geometry->axes[1], normal);
  if (grid->lattice.n[2] == 1) {
    for (int c = 0; c < 3; ++c) {
      geometry->origin[c] += last_coordinates[1] * geometry->axes[2][c];
      geometry->axes[2][c] = normal[c];
    }
    memset(last_coordinates, 0, 3 * sizeof *last_coordinates);
    whorl_upward_normal(geometry->axes[2]);
  }
  const double volume = dot3(normal, geometry->axes[2]);
  if (volume == 0 || !is_finite(volume + dot3(geometry->origin, geometry->origin))) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The grid's origin or direction matrix is singular or not finite. Repair the grid.");
  }
  grid->left_handed = volume < 0;
  for (int axis = 0; axis < 3; ++axis) {
    grid->left_handed ^= grid->step[axis][0] < 0;
  }
}

void whorl_grid_set_straight(whorl_grid *grid, const whorl_grid_spec *spec) {
  whorl_context *context = grid->context;
  for (int axis = 0; axis < 3; ++axis) {
    check_coordinates(context, spec, axis);
  }
  /* One block: the steps, the coordinates, then the widths, which stay on the host. */
  const int *n = grid->lattice.n;
  const size_t nodes = (size_t)n[0] + n[1] + n[2], starts[3] = {0, n[0], (size_t)n[0] + n[1]};
  double *tables = whorl_allocate_host(context, (3 * nodes + 6) * sizeof *tables);
  if (!tables) {
    return;
  }
  set_axes(grid, spec);
  size_t coordinate_starts[3];
  for (int axis = 0; axis < 3; ++axis) {
    coordinate_starts[axis] = nodes + starts[axis] + 2 * (size_t)axis;
    grid->step[axis] = tables + starts[axis];
    grid->width[axis] = tables + 2 * nodes + 6 + starts[axis];
    tabulate(grid, spec, axis, tables + coordinate_starts[axis] + 1);
  }
  orient(grid, tables + coordinate_starts[2]);
  if (grid->host_only) {
    return;
  }
  const double *device = grid->device_tables =
      whorl_allocate_copy(whorl_engine_of(context, WHORL_DOUBLE), tables, (2 * nodes + 6) * sizeof *tables);
  for (int axis = 0; axis < 3 && device; ++axis) {
    grid->geometry.step[axis] = device + starts[axis];
    grid->geometry.coordinate[axis] = device + coordinate_starts[axis];
  }
}
