/* A grid's shape: its axes, nodes and periodic ends. */
#include "grid/grid.h"

#include <stdlib.h>
#include <string.h>

#include "team/boxes.h"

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

bool whorl_check_shape(whorl_context *context, const whorl_grid_spec *spec) {
  const long long x = spec->points[0], y = spec->points[1], z = spec->points[2];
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
  } else if ((unsigned)spec->centering > WHORL_AT_CELLS) {
    whorl_fail(context, WHORL_INVALID_INPUT, "The centering %d is unknown. Use a whorl_centering.",
               (int)spec->centering);
  }
  return spec->team ? whorl_check_piece(context, &spec->piece, spec->points) : whorl_ok(context);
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

static void order_axes(whorl_grid *grid, const whorl_grid_spec *spec) {
  const int64_t *points = spec->points;
  int *order = grid->spec_axis, placed = 0, last = 0;
  for (int thin = 0; thin < 2; ++thin) {
    for (int axis = 0; axis < 3; ++axis) {
      if ((points[axis] - (spec->centering == WHORL_AT_CELLS) <= 1) == thin) {
        last = thin ? last : placed;
        order[placed++] = axis;
      }
    }
  }
  const int longest = last == 2 && points[order[1]] >= points[order[0]], moved = order[longest];
  /* Another order changes the noise, so a small grid keeps its own unless its slabs would be thinner than their
   * ghosts. */
  const int64_t planes = points[order[last]], ranks = whorl_team_size(grid->team);
  const bool large = points[0] * points[1] * points[2] > 1 << 18U;
  if (ranks > 1 && planes <= (large ? 4 : 1) * WHORL_GHOSTS * ranks && points[moved] > 2 * planes) {
    memmove(order + longest, order + longest + 1, sizeof *order * (last - longest));
    order[last] = moved;
  }
}

static void set_shape(whorl_grid *grid, const whorl_grid_spec *spec) {
  order_axes(grid, spec);
  grid->pieces[WHORL_AT_POINTS] = whorl_piece_of(spec, WHORL_AT_POINTS);
  grid->pieces[WHORL_AT_CELLS] = whorl_piece_of(spec, WHORL_AT_CELLS);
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

static void build(whorl_grid *grid, const whorl_grid_spec *spec) {
  set_shape(grid, spec);
  if (spec->positions.data && whorl_check_host_array(grid->context, &spec->positions, 3, "position")) {
    whorl_grid_join_ends(grid, spec);
  }
  if (grid->team && whorl_ok(grid->context)) {
    whorl_grid_share(grid);
  }
  if (whorl_grid_check_cover(grid, grid->centering)) {
    (spec->positions.data ? whorl_grid_set_curvilinear : whorl_grid_set_straight)(grid, spec);
  }
}

whorl_status whorl_grid_make(whorl_context *context, const whorl_grid_spec *spec, bool host_only,
                             whorl_grid **grid) {
  whorl_begin_together(context, spec->team);
  *grid = NULL;
  whorl_grid *made = whorl_check_shape(context, spec) ? whorl_allocate_host(context, sizeof *made) : NULL;
  if (made) {
    *made = (whorl_grid){.context = context, .team = spec->team, .host_only = host_only};
    build(made, spec);
  }
  if (whorl_end_together(context, spec->team) == WHORL_OK) {
    *grid = made;
  } else {
    whorl_grid_destroy(made);
  }
  return context->status;
}

whorl_status whorl_grid_create(whorl_context *context, const whorl_grid_spec *spec, whorl_grid **grid) {
  return whorl_grid_make(context, spec, false, grid);
}

void whorl_grid_destroy(whorl_grid *grid) {
  if (grid) {
    whorl_device_free(grid->context, grid->device_tables);
    free(grid->step[0]);
    free(grid);
  }
}

int64_t whorl_grid_tuples(const whorl_grid *grid) {
  const int64_t *count = grid->pieces[grid->centering].count;
  return count[0] * count[1] * count[2];
}
