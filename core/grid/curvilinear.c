/* The geometry of curvilinear grids: seams, periods, node positions and handedness. */
#include "grid/grid.h"

#include <stdlib.h>

#include "sets/curvilinear.h"

typedef struct {
  double shift[3];   /* the mean of last point - first point, over the lines along an axis */
  double closing[3]; /* the mean of the first and last edges */
  double spread;     /* the largest departure from that shift, in edge lengths */
  double gap;        /* the largest distance from first to last point, in edge lengths */
} axis_ends;

/* Compares the two end planes of an axis on at most 32 x 32 of its lines. */
static axis_ends compare_ends(const whorl_grid *grid, const whorl_grid_spec *spec, int axis) {
  int lines = 0;
  double(*sampled)[END_PLANES][3] = (double(*)[END_PLANES][3])whorl_sample_ends(
      grid->context, spec, WHORL_AT_POINTS, &spec->positions, grid->spec_axis[axis], 32, &lines);
  axis_ends ends = {{0}, {0}, 0, 0};
  for (int pass = 0; pass < 2; ++pass) {
    for (int line = 0; line < lines; ++line) {
      double(*x)[3] = sampled[line], shift[3], edge[3], departure[3];
      for (int c = 0; c < 3; ++c) {
        shift[c] = x[3][c] - x[0][c];
        edge[c] = (x[1][c] - x[0][c] + x[3][c] - x[2][c]) / 2;
        departure[c] = shift[c] - ends.shift[c];
      }
      const double length2 = dot3(edge, edge);
      if (pass == 0) {
        for (int c = 0; c < 3; ++c) {
          ends.shift[c] += departure[c] / (line + 1);
          ends.closing[c] += (edge[c] - ends.closing[c]) / (line + 1);
        }
      } else if (dot3(shift, shift) > 0) { /* a line collapsed to a point says nothing */
        ends.spread = fmax(ends.spread, sqrt(dot3(departure, departure) / length2));
        ends.gap = fmax(ends.gap, sqrt(dot3(shift, shift) / length2));
      }
    }
  }
  free(sampled);
  return ends;
}

/* Closes an axis whose ends meet, and finds the period of one that the caller declared periodic. */
static void join_ends(whorl_grid *grid, const whorl_grid_spec *spec, int axis) {
  whorl_lattice *lattice = &grid->lattice;
  if (grid->points.n[axis] < 4 && !lattice->wraps[axis]) {
    return;
  }
  const axis_ends ends = compare_ends(grid, spec, axis);
  const bool cells = grid->centering == WHORL_AT_CELLS, repeated = lattice->n[axis] < grid->tuples.n[axis];
  if (ends.gap < 0.05) {
    lattice->n[axis] = grid->cells.n[axis];
    lattice->wraps[axis] = true;
    *lattice = whorl_lattice_make(lattice->n, lattice->wraps);
  } else if (lattice->wraps[axis] && ends.spread < 0.05) {
    const int more_edges = cells ? -repeated : !repeated;
    for (int c = 0; c < 3; ++c) {
      grid->geometry.period[axis][c] = ends.shift[c] + more_edges * ends.closing[c];
    }
  } else if (lattice->wraps[axis] && ends.gap > 2) { /* else a ring that lacks only its closing cell */
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The ends of the periodic %c axis neither meet nor differ by one shift. Make it open.",
               "xyz"[grid->spec_axis[axis]]);
  }
}

void whorl_grid_join_ends(whorl_grid *grid, const whorl_grid_spec *spec) {
  for (int axis = 0; axis < 3; ++axis) {
    join_ends(grid, spec, axis);
  }
}

static void survey(whorl_grid *grid, whorl_engine engine) {
  double sums[SURVEY_TERMS];
  run_survey_cells(engine, &(survey_cells_args){grid->lattice, grid->geometry}, sums);
  if (grid->lattice.n[2] == 1) {
    for (int c = 0; c < 3; ++c) {
      grid->geometry.axes[2][c] = sums[SURVEY_NORMAL + c];
    }
    whorl_upward_normal(grid->geometry.axes[2]);
    run_survey_cells(engine, &(survey_cells_args){grid->lattice, grid->geometry}, sums);
  }
  const double right = sums[SURVEY_RIGHT_HANDED], left = sums[SURVEY_LEFT_HANDED];
  if (sums[SURVEY_NOT_FINITE] > 0) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT, "Some point coordinates are not finite. Repair the grid.");
  } else if (right + left == 0 && grid->lattice.n[1] > 1) {
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "Every cell of the grid is flat: it has zero spacing along an axis. Repair the grid.");
  } else if (fmin(right, left) > 0.02 * (right + left)) { /* real meshes have a few inverted corners */
    whorl_fail(grid->context, WHORL_INVALID_INPUT,
               "The grid's coordinates double back: %.0f of its %.0f cells are inside out. Repair the grid, or "
               "resample it to an image.",
               fmin(right, left), right + left);
  }
  grid->left_handed = left > right;
  for (int axis = 0; axis < 3; ++axis) {
    const double lines = (double)grid->lattice.total / grid->lattice.n[axis];
    grid->mean_spacing[axis] =
        sums[SURVEY_LENGTH + axis] / (lines * int_max(1, lattice_edges(&grid->lattice, axis)));
  }
}

void whorl_grid_set_curvilinear(whorl_grid *grid, const whorl_grid_spec *spec) {
  const whorl_engine engine = whorl_grid_engine(grid, WHORL_DOUBLE);
  if (!whorl_require_memory(grid->context,
                            24.0 * (double)grid->lattice.count +
                                whorl_stage_bytes(engine, &spec->positions, grid->points.count),
                            "The grid's geometry")) {
    return;
  }
  grid->geometry.nodes = grid->device_tables = whorl_allocate_reals(engine, 3 * grid->lattice.count);
  const whorl_staged positions = whorl_grid_stage(grid, engine, &spec->positions, WHORL_AT_POINTS);
  run_place_nodes(engine, &(place_nodes_args){grid->lattice, grid->points, positions.view,
                                              grid->centering == WHORL_AT_CELLS, grid->device_tables});
  whorl_unstage(engine, positions);
  whorl_share(engine, &grid->lattice, whorl_reals(engine, grid->device_tables, 3));
  survey(grid, engine);
}
